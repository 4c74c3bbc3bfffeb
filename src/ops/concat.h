#pragma once

#include "graph/op.h"

namespace nnferry {

// Joins the inputs' bytes along an axis, which may be negative. It does not requantise.
struct Concat final : Op {
  explicit Concat(int64_t axis) : axis(axis) {}

  std::string_view name() const override;
  Status Check(Types inputs, Types outputs) const override;
  Result<Shapes> InferShapes(Inputs inputs) const override;
  Status Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> scratch) const override;

  int64_t axis;
};

}  // namespace nnferry
