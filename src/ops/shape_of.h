#pragma once

#include "graph/op.h"

namespace nnferry {

// The input's dimensions, as int32 or int64. It is the one operator that does not read its input's
// data, so it becomes a constant as soon as shapes are known.
struct ShapeOf final : Op {
  std::string_view name() const override;
  Status Check(Types inputs, Types outputs) const override;
  Result<Shapes> InferShapes(Inputs inputs) const override;
  Status Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> scratch) const override;
};

}  // namespace nnferry
