#pragma once

#include "ops/emitter.h"
#include "ops/window.h"

namespace nnferry {

// Convolutions of float32 volumes [N, D, H, W, C]. The taps along the depth are stacked as
// channels, which leaves one convolution of images.
struct Conv3d {
  // The filter is [KD, KH, KW, C, O], and the optional bias [O].
  TensorId Forward(const Emitter& e, TensorId volume, TensorId filter, TensorId bias) const;
  // The gradient of that, with the filter [KD, KH, KW, O, C] and the result's dimensions [5].
  TensorId Transposed(const Emitter& e, TensorId volume, TensorId filter, TensorId bias,
                      TensorId dims) const;

  WindowAxis depth;
  Window window;
  Clamp clamp;
};

}  // namespace nnferry
