#pragma once

#include "graph/op.h"
#include "ops/arithmetic.h"
#include "ops/window.h"

namespace nnferry {

// Input: image [N, H, W, C], float32 or quantised. Padding takes no part: an average divides
// by the number of pixels inside the image, and every window holds at least one. There is no
// dilation. A quantised average is Requantize(sum, MeanMultiplier). A quantised maximum is the
// greatest stored value, limited to the output Quantizer's range.
struct Pool final : Op {
  enum class Kind { kAverage, kMax };

  Pool(Kind kind, int64_t height, int64_t width, Window window, Clamp clamp = {})
      : kind(kind), height(height), width(width), window(window), clamp(clamp) {}

  std::string_view name() const override;
  Status Check(Types inputs, Types outputs) const override;
  Result<Shapes> InferShapes(Inputs inputs) const override;
  Status Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> scratch) const override;

  Kind kind;
  int64_t height;
  int64_t width;
  Window window;
  Clamp clamp;
};

}  // namespace nnferry
