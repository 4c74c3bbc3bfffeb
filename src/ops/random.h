#pragma once

#include "graph/op.h"

namespace nnferry {

// TensorFlow's random numbers, from Philox 4x32-10. The place in the stream is an operand, so that
// a variable can carry it from run to run.
// Inputs: the result's dimensions, and the place as one int64. Outputs: the result, the next place.
struct Random final : Op {
  // float32 in [0, 1), float32 with mean 0 and variance 1, or any int32.
  enum class Kind { kUniform, kNormal, kBits };

  Random(Kind kind, uint64_t key, uint64_t stream) : kind(kind), key(key), stream(stream) {}

  bool ShapeNeedsValueOf(size_t input) const override { return input == 0; }
  std::string_view name() const override { return "Random"; }
  Status Check(Types inputs, Types outputs) const override;
  Result<Shapes> InferShapes(Inputs inputs) const override;
  Status Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> scratch) const override;

  Kind kind;
  uint64_t key;
  uint64_t stream;
};

}  // namespace nnferry
