#pragma once

#include "graph/op.h"
#include "ops/arithmetic.h"
#include "ops/elementwise_kinds.h"

namespace nnferry {

// clamp(f(x)) for each element. A quantised one is Quantize(f(Dequantize(x))).
struct Unary final : Op {
  using Kind = UnaryKind;

  explicit Unary(Kind kind, Clamp clamp = {}, float alpha = 0)
      : kind(kind), clamp(clamp), alpha(alpha) {}

  std::string_view name() const override;
  Status Check(Types inputs, Types outputs) const override;
  Result<Shapes> InferShapes(Inputs inputs) const override;
  Status Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> scratch) const override;

  Kind kind;
  Clamp clamp;
  float alpha;
};

}  // namespace nnferry
