#pragma once

#include "graph/op.h"

namespace nnferry {

// A copy of input 0, or an error if any of the bools in input 1 is false.
struct Require final : Op {
  std::string_view name() const override { return "Require"; }
  Status Check(Types inputs, Types outputs) const override;
  Result<Shapes> InferShapes(Inputs inputs) const override { return Shapes{inputs[0].shape}; }
  Status Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> scratch) const override;
};

}  // namespace nnferry
