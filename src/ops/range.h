#pragma once

#include "ops/emitter.h"

namespace nnferry {

// start, start + delta, ... for as long as they come before the limit. Inputs: start, limit and
// delta, one element each, of the output's type: float32, int32 or int64.
struct Range final : Op {
  bool ShapeNeedsValueOf(size_t /*input*/) const override { return true; }

  std::string_view name() const override { return "Range"; }
  Status Check(Types inputs, Types outputs) const override;
  Result<Shapes> InferShapes(Inputs inputs) const override;
  Status Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> scratch) const override;
};

// Adds an axis of length `depth` to the int32 indices, which holds `on` at the index and `off`
// elsewhere. An index outside [0, depth) gives `off` throughout. The last three tensors have one
// element each, and a negative axis counts from the end of the result.
TensorId OneHot(const Emitter& e, TensorId indices, TensorId depth, TensorId on, TensorId off,
                int64_t axis);

}  // namespace nnferry
