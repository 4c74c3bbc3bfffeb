#pragma once

#include "graph/op.h"
#include "ops/arithmetic.h"

namespace nnferry {

// clamp(f(x)) for each element. A quantised one is Quantize(f(Dequantize(x))).
struct Unary final : Op {
  enum class Kind {
    kIdentity,  // With a clamp, the ReLU family.
    kAbs,
    kNegate,
    kSqrt,
    kRsqrt,
    kExp,
    kLogistic,
    kTanh,
    kGelu,
    kGeluTanh,
    kHardSwish,
    kSilu,
    kLeakyRelu,  // `alpha` is the slope below zero.
  };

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
