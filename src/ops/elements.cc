#include "ops/elements.h"

#include <fp16.h>

#include <limits>

namespace nnferry {
namespace {

// At -O2, GCC vectorises only loops of a known length whose pointers cannot alias.
constexpr int64_t kBlock = 16;

template <typename From, typename To, typename Function>
[[gnu::noinline]] void Map(const From* __restrict from, int64_t step, To* __restrict to,
                           int64_t count, Function function) {
  int64_t i = 0;
  for (; step == 1 && i + kBlock <= count; i += kBlock) {
    for (int64_t lane = 0; lane < kBlock; ++lane) to[i + lane] = function(from[i + lane]);
  }
  for (; i < count; ++i) to[i] = function(from[i * step]);
}

template <typename From, typename To, typename Function>
void Read(const Input& input, Stride at, std::span<To> values, Function function) {
  Map(input.as<From>() + at.offset, at.step, values.data(), std::ssize(values), function);
}

template <typename To, typename From, typename Function>
void Write(std::span<const From> values, const Output& output, int64_t offset, Function function) {
  Map(values.data(), 1, output.as<To>() + offset, std::ssize(values),
      [=](From value) { return static_cast<To>(function(value)); });
}

template <typename T>
T Saturate(float value) {
  using Limits = std::numeric_limits<T>;
  if (value >= static_cast<float>(Limits::max())) return Limits::max();
  if (value <= static_cast<float>(Limits::min())) return Limits::min();
  return std::isnan(value) ? T{0} : static_cast<T>(value);
}

// The types that reals and integers are stored to in the same way. False for the others.
template <typename From>
bool StoreNonInteger(std::span<const From> values, const Output& output, int64_t offset,
                     Clamp clamp) {
  const auto real = [=](From value) { return clamp(static_cast<float>(value)); };
  switch (output.type->data_type) {
    case DataType::kFloat32:
      Write<float>(values, output, offset, real);
      return true;
    case DataType::kFloat16:
      Write<uint16_t>(values, output, offset,
                      [=](From value) { return fp16_ieee_from_fp32_value(real(value)); });
      return true;
    case DataType::kBool:
      Write<uint8_t>(values, output, offset, [](From value) { return value != 0; });
      return true;
    default:
      return false;
  }
}

}  // namespace

void Load(const Input& input, Stride at, std::span<float> values, int64_t channel) {
  const TensorType& type = *input.type;
  if (type.is_float32()) return Read<float>(input, at, values, [](float value) { return value; });
  if (type.data_type == DataType::kFloat16) {
    return Read<uint16_t>(input, at, values,
                          [](uint16_t half) { return fp16_ieee_to_fp32_value(half); });
  }
  const float scale = type.is_quantized() ? type.scale(channel) : 1;
  const int32_t zero_point = type.is_quantized() ? type.zero_point(channel) : 0;
  VisitInteger(type.data_type, [&]<typename T>(T) {
    Read<T>(input, at, values, [=](T stored) {
      if constexpr (sizeof(T) < sizeof(int32_t)) {
        return Dequantize(stored, scale, zero_point);
      } else {
        return static_cast<float>(WrappingSubtract(stored, zero_point)) * scale;
      }
    });
  });
}

void Load(const Input& input, Stride at, std::span<int64_t> values) {
  if (input.type->data_type == DataType::kBool) {
    return Read<uint8_t>(input, at, values, [](uint8_t stored) { return stored != 0; });
  }
  VisitInteger(input.type->data_type, [&]<typename T>(T) {
    Read<T>(input, at, values, [](T stored) { return int64_t{stored}; });
  });
}

void Store(std::span<const float> values, const Output& output, int64_t offset, Clamp clamp) {
  if (StoreNonInteger(values, output, offset, clamp)) return;
  VisitInteger(output.type->data_type, [&]<typename T>(T) {
    if (output.type->is_quantized()) {
      const Quantizer quantizer(*output.type, clamp);
      Write<T>(values, output, offset, [=](float real) { return quantizer.Quantize(real); });
    } else {
      Write<T>(values, output, offset, [=](float real) { return Saturate<T>(clamp(real)); });
    }
  });
}

void Store(std::span<const int64_t> values, const Output& output, int64_t offset, Clamp clamp) {
  if (StoreNonInteger(values, output, offset, clamp)) return;
  VisitInteger(output.type->data_type, [&]<typename T>(T) {
    const T least = Saturate<T>(clamp.min);
    const T greatest = Saturate<T>(clamp.max);
    Write<T>(values, output, offset,
             [=](int64_t value) { return std::clamp(static_cast<T>(value), least, greatest); });
  });
}

}  // namespace nnferry
