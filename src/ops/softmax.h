#pragma once

#include <array>

#include "graph/op.h"
#include "ops/arithmetic.h"

namespace nnferry {

// softmax(beta * x) along the last axis, in float32 or quantised. 16 bits are computed in float32.
struct Softmax final : Op {
  explicit Softmax(float beta) : beta(beta) {}

  std::string_view name() const override;
  Status Check(Types inputs, Types outputs) const override;
  Result<Shapes> InferShapes(Inputs inputs) const override;
  size_t ScratchBytes(Inputs inputs) const override;
  Status Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> scratch) const override;

  float beta;
};

// The quantised form. Its exponentials are fixed-point, so that their sum is exact in any order.
class QuantizedSoftmax {
 public:
  QuantizedSoftmax(float beta, const TensorType& input, const TensorType& output);

  void Run(const void* input, void* output, int64_t rows, int64_t columns) const;

  const std::array<int32_t, 256>& exponentials() const { return exponentials_; }

 private:
  // Indexed by the distance below the row's greatest value.
  std::array<int32_t, 256> exponentials_{};
  Quantizer quantizer_;
  bool signed_input_;
};

}  // namespace nnferry
