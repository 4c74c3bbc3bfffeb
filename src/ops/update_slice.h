#pragma once

#include "graph/op.h"

namespace nnferry {

// A copy of the values with a block replaced. Inputs: values, the block, and its first index along
// each axis, which is moved as far as need be for the block to fit.
struct UpdateSlice final : Op {
  std::string_view name() const override { return "UpdateSlice"; }
  Status Check(Types inputs, Types outputs) const override;
  Result<Shapes> InferShapes(Inputs inputs) const override;
  Status Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> scratch) const override;
};

}  // namespace nnferry
