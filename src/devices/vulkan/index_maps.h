#pragma once

#include "devices/vulkan/shaders/interface.h"
#include "ops/strided.h"
#include "ops/window.h"

namespace nnferry::vulkan {

// The size is from 1 to 2^30.
Axis AxisOf(int64_t size, int64_t stride = 0);

// With as few axes as it can have.
IndexMap MapOf(const StridedRead& read);

// How the map's quads are read, if their indices are multiples of 4.
int AccessOf(const IndexMap& map);

// Refuses a sweep whose positions do not fit in 32 bits.
Result<Slide> SlideOf(const Sweep& sweep);

}  // namespace nnferry::vulkan
