#pragma once

// The integer arithmetic of every device. All of it is float32 without fused multiply-adds, works
// on (stored - zero point), and rounds half to even before it adds a zero point. An int8 tensor
// and its uint8 twin, with values and zero point 128 higher, therefore give the same results.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

#include "graph/tensor.h"

namespace nnferry {

// The range of real values that an operator's result is limited to: ReLU is {0, infinity}.
struct Clamp {
  float min = -std::numeric_limits<float>::infinity();
  float max = std::numeric_limits<float>::infinity();

  // NaN stays NaN.
  float operator()(float value) const { return std::min(std::max(value, min), max); }
  bool operator==(const Clamp&) const = default;
};

inline float Dequantize(int32_t stored, float scale, int32_t zero_point) {
  return static_cast<float>(stored - zero_point) * scale;
}

// Produces the stored values of a quantised tensor of 8 or 16 bits.
struct Quantizer {
  // `min` and `max` are what Quantize gives for the ends of `clamp`, within the type's range.
  explicit Quantizer(const TensorType& type, Clamp clamp = {});

  // From a value in units of the scale. NaN becomes `min`.
  int32_t Round(float steps) const {
    const auto low = static_cast<float>(min - zero_point);
    const auto high = static_cast<float>(max - zero_point);
    return static_cast<int32_t>(std::rint(std::min(high, std::max(low, steps)))) + zero_point;
  }
  int32_t Quantize(float real) const { return Round(real * inverse_scale); }
  // From an exact sum, and one of the multipliers below.
  int32_t Requantize(int32_t sum, float multiplier) const {
    return Round(static_cast<float>(sum) * multiplier);
  }

  float inverse_scale;
  int32_t zero_point;
  int32_t min;
  int32_t max;
};

// For a sum of products, with its bias. The sum wraps around as int32.
inline float ProductMultiplier(float a_scale, float b_scale, float output_scale) {
  return a_scale * b_scale / output_scale;
}

// For the mean of `count` values; a plain sum has the count 1.
inline float MeanMultiplier(float input_scale, float output_scale, int64_t count) {
  return input_scale / (output_scale * static_cast<float>(count));
}

// A product of float32 activations and int8 weights is "dynamic-range": the activations are first
// quantised to uint8 by the range that they have in this run. The result is
// float(sum) * (scale * weight scale) + bias.
struct DynamicRange {
  // From the least and greatest value. The range is widened to hold zero.
  DynamicRange(float least, float greatest);

  int32_t Quantize(float real) const {
    const auto low = static_cast<float>(-zero_point);
    const float steps = std::min(low + 255, std::max(low, real * inverse_scale));
    return static_cast<int32_t>(std::rint(steps)) + zero_point;
  }

  float scale;
  float inverse_scale;
  int32_t zero_point;
};

}  // namespace nnferry
