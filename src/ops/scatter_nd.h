#pragma once

#include "graph/op.h"

namespace nnferry {

// The inverse of GatherNd: a tensor of zeros, to which slices are added. Inputs: indices whose last
// axis holds coordinates in the output's leading axes, the slices as float32 or plain integers, and
// the output's shape. An index out of range is an error.
struct ScatterNd final : Op {
  bool ShapeNeedsValueOf(size_t input) const override { return input == 2; }

  std::string_view name() const override { return "ScatterNd"; }
  Status Check(Types inputs, Types outputs) const override;
  Result<Shapes> InferShapes(Inputs inputs) const override;
  Status Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> scratch) const override;
};

}  // namespace nnferry
