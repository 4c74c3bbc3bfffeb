#pragma once

#include "graph/op.h"

namespace nnferry {

// TensorFlow's choice among boxes of one class, from the best score down. A box is dropped if it
// overlaps a chosen one by the threshold or more. With a positive sigma, lesser overlaps multiply
// its score by exp(-overlap^2 / (2 sigma)). Corners may come in either order, and of equal scores
// the first is best.
//
// Inputs: boxes [N, 4], scores [N], then one element each: K, the most to choose, as int32; the
// overlap threshold; the score that a box must exceed; and sigma.
// Outputs: int32 indices [K] and their scores [K], both ending in zeros; and the int32 count.
struct NonMaxSuppression final : Op {
  bool ShapeNeedsValueOf(size_t input) const override { return input == 2; }

  std::string_view name() const override { return "NonMaxSuppression"; }
  Status Check(Types inputs, Types outputs) const override;
  Result<Shapes> InferShapes(Inputs inputs) const override;
  size_t ScratchBytes(Inputs inputs) const override;
  Status Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> scratch) const override;
};

}  // namespace nnferry
