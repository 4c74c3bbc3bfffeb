#pragma once

// What Conv and TransposeConv share: an image [N, H, W, C] and a filter [O, KH, KW, C / groups].

#include "base/function_ref.h"
#include "ops/product.h"

namespace nnferry {

// Checks the ranks and channels, and gives the number of groups.
Result<int64_t> CountGroups(const Shape& image, const Shape& filter);

size_t ConvolutionScratchBytes(Inputs inputs);

// Calls add_taps(y, x, product) for each pixel of the output, with its image and the filter loaded.
void Convolve(Inputs inputs, const Output& output, Clamp clamp, std::span<std::byte> scratch,
              FunctionRef<void(int64_t, int64_t, Product&)> add_taps);

}  // namespace nnferry
