#pragma once

#include "graph/op.h"

namespace nnferry {

// (x - mean) / sqrt(variance + epsilon) * scale + offset along the last axis, in float32.
// Inputs: x [..., C], scale and offset with C elements each.
struct LayerNorm final : Op {
  explicit LayerNorm(float epsilon) : epsilon(epsilon) {}

  std::string_view name() const override;
  Status Check(Types inputs, Types outputs) const override;
  Result<Shapes> InferShapes(Inputs inputs) const override;
  Status Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> scratch) const override;

  float epsilon;
};

}  // namespace nnferry
