#include "ops/arithmetic.h"

namespace nnferry {

Quantizer::Quantizer(const TensorType& type, Clamp clamp)
    : inverse_scale(1 / type.scale()), zero_point(type.zero_point()) {
  const int32_t values = type.is_byte() ? 1 << 8 : 1 << 16;
  min = type.data_type == DataType::kUint8 || type.data_type == DataType::kUint16 ? 0 : -values / 2;
  max = min + values - 1;
  const int32_t least = Quantize(clamp.min);
  max = Quantize(clamp.max);
  min = least;
}

// The rounding is that of XNNPACK, which works in int8 and from the range's longer side.
DynamicRange::DynamicRange(float least, float greatest) {
  least = std::min(0.0F, least);
  greatest = std::max(0.0F, greatest);
  inverse_scale = least == greatest ? 1 : 255 / (greatest - least);
  scale = 1 / inverse_scale;
  const float low = least * inverse_scale;
  const float high = greatest * inverse_scale;
  const float zero = (low - 128) + (high + 127) > 0 ? -128 - low : 127 - high;
  zero_point = static_cast<int32_t>(std::rint(std::min(127.0F, std::max(-128.0F, zero)))) + 128;
}

}  // namespace nnferry
