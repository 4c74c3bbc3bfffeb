#pragma once

#include "graph/op.h"

namespace nnferry {

// The k greatest entries of the last axis, from the greatest down. NaN is less than any number.
// Inputs: values, and k. Outputs: the entries, which are not requantised, and their indices as
// int32 or int64.
struct TopK final : Op {
  explicit TopK(bool later_first = false) : later_first(later_first) {}

  bool ShapeNeedsValueOf(size_t input) const override { return input == 1; }

  std::string_view name() const override { return "TopK"; }
  Status Check(Types inputs, Types outputs) const override;
  Result<Shapes> InferShapes(Inputs inputs) const override;
  size_t ScratchBytes(Inputs inputs) const override;
  Status Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> scratch) const override;

  bool later_first;  // Among equals.
};

}  // namespace nnferry
