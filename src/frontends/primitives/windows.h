#pragma once

#include <array>

#include "frontends/primitives/builder.h"
#include "ops/window.h"

namespace nnferry::primitives {

// The values for height and for width. One value serves for both.
Result<std::array<int64_t, 2>> ReadPair(const Builder& b, Role role, int64_t fallback);

// The strides, dilations and padding of a convolution or pool.
Result<Window> ReadWindow(const Builder& b);

}  // namespace nnferry::primitives
