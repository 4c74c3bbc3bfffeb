#pragma once

#include "ops/emitter.h"

namespace nnferry {

// NumPy's rfft2 of the last two axes of a float32 tensor, which are cropped or padded with zeros to
// `lengths` [2]. Each length is a power of two. The result is complex64.
TensorId RealFourier(const Emitter& e, TensorId values, TensorId lengths);

}  // namespace nnferry
