#pragma once

#include "graph/op.h"
#include "ops/arithmetic.h"

namespace nnferry {

// A dynamic-range product whose weights have a scale for each block of K / B inputs. Each block is
// summed exactly. Inputs: float32 rows [..., K], plain int8 weights [N, K], float32 scales [N, B],
// and an optional bias [N]. Output: [..., N].
struct BlockwiseMatMul final : Op {
  explicit BlockwiseMatMul(Clamp clamp) : clamp(clamp) {}

  std::string_view name() const override { return "BlockwiseMatMul"; }
  Status Check(Types inputs, Types outputs) const override;
  Result<Shapes> InferShapes(Inputs inputs) const override;
  size_t ScratchBytes(Inputs inputs) const override;
  Status Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> scratch) const override;

  Clamp clamp;
};

}  // namespace nnferry
