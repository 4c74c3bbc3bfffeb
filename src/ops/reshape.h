#pragma once

#include "graph/op.h"

namespace nnferry {

// Input 0's bytes under another shape. The operators of this family differ in their shape rules
// alone, so a device treats them as one.
struct Reshaping : Op {
  Status Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> scratch) const final;
};

// Inputs: values, and the new dimensions, of which one may be -1.
struct Reshape final : Reshaping {
  bool ShapeNeedsValueOf(size_t input) const override { return input == 1; }
  std::string_view name() const override;
  Status Check(Types inputs, Types outputs) const override;
  Result<Shapes> InferShapes(Inputs inputs) const override;
};

}  // namespace nnferry
