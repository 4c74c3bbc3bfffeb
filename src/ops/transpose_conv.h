#pragma once

#include "ops/conv.h"

namespace nnferry {

// The gradient of a Conv with respect to its image.
// Inputs: image [N, H, W, C], filter [O, KH, KW, C], optional bias [O], optional output shape [4].
// Types are as for Conv. Without an output shape, the output is (H - 1) * stride + KH high, less
// the padding. The window has no dilation.
struct TransposeConv final : Op {
  explicit TransposeConv(Window window, Clamp clamp = {}) : window(window), clamp(clamp) {}

  // The sweeps are those of the Conv that this one reverses: their `input` is this operator's
  // output, and image row i adds filter row t into output row y.Source(i, t).
  Result<ConvGeometry> Geometry(Inputs inputs) const;

  bool ShapeNeedsValueOf(size_t input) const override { return input == 3; }
  std::string_view name() const override;
  Status Check(Types inputs, Types outputs) const override;
  Result<Shapes> InferShapes(Inputs inputs) const override;
  size_t ScratchBytes(Inputs inputs) const override;
  Status Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> scratch) const override;

  Window window;
  Clamp clamp;
};

}  // namespace nnferry
