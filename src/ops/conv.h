#pragma once

#include "graph/op.h"
#include "ops/arithmetic.h"
#include "ops/window.h"

namespace nnferry {

struct ConvGeometry {
  int64_t batch = 1;
  Sweep y;
  Sweep x;
  int64_t groups = 1;
  int64_t input_channels = 0;   // Of all groups.
  int64_t output_channels = 0;  // Of all groups.
};

// Inputs: image [N, H, W, C], filter [O, KH, KW, C / groups], optional bias [O]. The number of
// groups follows from the two channel counts, so a depthwise filter is [O, KH, KW, 1].
//
// Types, as for every product:
// - float32 throughout;
// - quantised: int8 or uint8 image, filter and output, in any mix, and an int32 bias. The filter
//   may be per channel along O, and may have any zero points;
// - wide: quantised, with a 16-bit image or output. The filter may have 16 bits too, and the bias
//   64. The sum is exact in int64;
// - dynamic-range: float32 but for an int8 filter with zero points of 0. Each of the N images has
//   its own DynamicRange.
struct Conv final : Op {
  explicit Conv(Window window, Clamp clamp = {}) : window(window), clamp(clamp) {}

  Result<ConvGeometry> Geometry(const Shape& image, const Shape& filter) const;

  std::string_view name() const override;
  Status Check(Types inputs, Types outputs) const override;
  Result<Shapes> InferShapes(Inputs inputs) const override;
  size_t ScratchBytes(Inputs inputs) const override;
  Status Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> scratch) const override;

  Window window;
  Clamp clamp;
};

}  // namespace nnferry
