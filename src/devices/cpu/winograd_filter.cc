#include "devices/cpu/winograd_filter.h"

#include <algorithm>
#include <cstring>
#include <vector>

#include "base/integer_math.h"

namespace nnferry::cpu {
namespace {

constexpr int64_t kTaps = 9;

// One output channel's weights less their zero point, with each tap's padded to `pitch`.
void Widen(const Tensor& filter, int64_t channel, int64_t pitch, int16_t* to) {
  const int64_t depth = filter.shape->back();
  // An int8 weight and its zero point are read as their uint8 twins.
  const int flip = filter.type.data_type == DataType::kInt8 ? 128 : 0;
  const int zero_point = filter.type.zero_point(channel) + flip;
  const uint8_t* from = filter.data.as<uint8_t>().data() + channel * kTaps * depth;
  for (int64_t tap = 0; tap < kTaps; ++tap, from += depth, to += pitch) {
    for (int64_t i = 0; i < depth; ++i) to[i] = static_cast<int16_t>((from[i] ^ flip) - zero_point);
  }
}

}  // namespace

int64_t WinogradSteps(const Tensor& filter) {
  return filter.type.is_float32() ? filter.shape->back() : CeilDiv(filter.shape->back(), 2);
}

bool WinogradIsExact(const Tensor& filter, const TensorType& input) {
  const int64_t below = input.zero_point();
  const int64_t above = 255 - below;
  std::vector<int16_t> weights(kTaps * filter.shape->back());
  for (int64_t channel = 0; channel < (*filter.shape)[0]; ++channel) {
    Widen(filter, channel, filter.shape->back(), weights.data());
    int64_t positive = 0;
    int64_t all = 0;
    for (const int16_t weight : weights) {
      positive += std::max<int16_t>(weight, 0);
      all += weight;
    }
    const int64_t negative = positive - all;
    if (std::max(positive * above + negative * below, positive * below + negative * above) >=
        kWinogradSumLimit) {
      return false;
    }
  }
  return true;
}

// The transform mixes taps and leaves the rest alone, so it can work on packed panels.
Storage TransformWinogradFilter(const Context& context, const Tensor& filter, int tile_size,
                                int64_t table_bytes) {
  const Kernels& kernels = context.kernels;
  const bool quantized = !filter.type.is_float32();
  const int64_t channels = (*filter.shape)[0];
  const int64_t steps = WinogradSteps(filter);
  const int64_t panel_columns = kernels.panel_vectors * context.lanes();
  const int64_t column_bytes = kTaps * steps * 4;
  const int64_t position_bytes = table_bytes + steps * RoundUp(channels, context.lanes()) * 4;

  Storage transformed(WinogradPositions(tile_size) * position_bytes);
  const Storage panel(panel_columns * column_bytes);
  std::vector<int16_t> widened(quantized ? panel.size() / 2 : 0);
  for (int64_t first = 0; first < channels; first += panel_columns) {
    const int64_t columns = std::min(panel_columns, channels - first);
    const int64_t pitch = RoundUp(columns, context.lanes()) * 4;
    for (int64_t i = 0; quantized && i < columns; ++i) {
      Widen(filter, first + i, steps * 2, &widened[i * column_bytes / 2]);
    }
    if (pitch != columns * 4) std::memset(panel.data(), 0, panel.size());
    const std::byte* source = quantized ? reinterpret_cast<const std::byte*>(widened.data())
                                        : filter.data.data() + first * column_bytes;
    kernels.transpose(4, {source, column_bytes}, {panel.data(), pitch}, {columns, kTaps * steps});
    kernels.winograd_filter({.quantized = quantized, .tile_size = tile_size},
                            {panel.data(), steps * pitch}, steps * pitch,
                            {transformed.data() + table_bytes + first * steps * 4, position_bytes});
  }
  return transformed;
}

}  // namespace nnferry::cpu
