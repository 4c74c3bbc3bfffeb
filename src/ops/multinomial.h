#pragma once

#include "graph/op.h"

namespace nnferry {

// Draws classes by the softmax of their logits. A logit that is not finite is never drawn.
// Inputs: logits, float32 [N, classes]; seeds, int32 [2]. Output: int32 [N, samples].
// Equal seeds give equal samples, but two zeros ask for new ones in each run.
struct Multinomial final : Op {
  explicit Multinomial(int64_t samples) : samples(samples) {}

  std::string_view name() const override { return "Multinomial"; }
  Status Check(Types inputs, Types outputs) const override;
  Result<Shapes> InferShapes(Inputs inputs) const override;
  size_t ScratchBytes(Inputs inputs) const override;
  Status Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> scratch) const override;

  int64_t samples;
};

}  // namespace nnferry
