#pragma once

#include "graph/op.h"

namespace nnferry {

// The same real values in another type: Dequantize, then Quantize, between float32, float16 and
// quantised types. The input may be per channel.
struct Convert final : Op {
  std::string_view name() const override;
  Status Check(Types inputs, Types outputs) const override;
  Result<Shapes> InferShapes(Inputs inputs) const override;
  Status Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> scratch) const override;
};

// The same stored numbers in another type, as C casts them; quantisation is ignored. A float that
// does not fit an integer type saturates.
struct Cast final : Op {
  std::string_view name() const override;
  Status Check(Types inputs, Types outputs) const override;
  Result<Shapes> InferShapes(Inputs inputs) const override;
  Status Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> scratch) const override;
};

}  // namespace nnferry
