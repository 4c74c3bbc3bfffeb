#pragma once

#include "graph/op.h"
#include "ops/arithmetic.h"
#include "ops/elementwise_kinds.h"

namespace nnferry {

// clamp(f(a, b)) for each pair of elements, with NumPy's broadcasting. The operands are float32,
// plain integers, or quantised: Quantize(f(Dequantize(a), Dequantize(b))).
struct Binary final : Op {
  using Kind = BinaryKind;

  explicit Binary(Kind kind, Clamp clamp = {}) : kind(kind), clamp(clamp) {}

  std::string_view name() const override;
  Status Check(Types inputs, Types outputs) const override;
  Result<Shapes> InferShapes(Inputs inputs) const override;
  Status Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> scratch) const override;

  Kind kind;
  Clamp clamp;
};

}  // namespace nnferry
