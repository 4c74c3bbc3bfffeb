#pragma once

#include "graph/op.h"
#include "ops/arithmetic.h"

namespace nnferry {

// Inputs: a [..., M, K], b [..., K, N], optional bias [N]. Leading axes broadcast. A transposed
// operand has its last two axes swapped, so a fully connected layer has `transpose_b`. If a is [K],
// which cannot be transposed, and b has rank 2, the output is [N].
//
// Types are as for Conv, with b as the filter; per channel, its axis is that of N. In a
// dynamic-range product each of the M rows has its own DynamicRange. Without a bias or a clamp, all
// may also be plain int32.
struct MatMul final : Op {
  MatMul(bool transpose_a, bool transpose_b, Clamp clamp = {})
      : transpose_a(transpose_a), transpose_b(transpose_b), clamp(clamp) {}

  std::string_view name() const override;
  Status Check(Types inputs, Types outputs) const override;
  Result<Shapes> InferShapes(Inputs inputs) const override;
  size_t ScratchBytes(Inputs inputs) const override;
  Status Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> scratch) const override;

  bool transpose_a;
  bool transpose_b;
  Clamp clamp;
};

}  // namespace nnferry
