#pragma once

#include "devices/cpu/context.h"

namespace nnferry::cpu {

constexpr int64_t WinogradPositions(int64_t tile_size) { return (tile_size + 2) * (tile_size + 2); }

// The steps in the product at each position: floats, or pairs of int16.
int64_t WinogradSteps(const Tensor& filter);

// Whether no input could take a quantised convolution's sums to kWinogradSumLimit.
bool WinogradIsExact(const Tensor& filter, const TensorType& input);

// A 3 by 3 filter, transformed, as the panels of one matrix product after another, each after
// `table_bytes` of room.
Storage TransformWinogradFilter(const Context& context, const Tensor& filter, int tile_size,
                                int64_t table_bytes);

}  // namespace nnferry::cpu
