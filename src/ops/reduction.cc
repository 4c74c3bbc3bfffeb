#include "ops/reduction.h"

#include <functional>
#include <limits>

namespace nnferry {
namespace {

using Kind = Reduce::Kind;

struct Group {
  const Input& input;
  int64_t offset;
  const Rows& rows;

  template <typename T, typename Total, typename Combine>
  Total Fold(Total total, Combine combine) const {
    rows.ForEach([&](int64_t, const Rows::Strides& at) {
      ForEachRun<T>(rows.length(), [&](int64_t start, std::span<T> values) {
        Load(input, {offset + at[0].From(start).offset, at[0].step}, values);
        for (const T value : values) total = combine(total, value);
      });
    });
    return total;
  }

  // NaN is passed over, as in LiteRT.
  template <typename T>
  T Extreme(Kind kind, T least, T greatest) const {
    if (kind == Kind::kMax) return Fold<T>(least, [](T a, T b) { return std::max(a, b); });
    return Fold<T>(greatest, [](T a, T b) { return std::min(a, b); });
  }
};

bool Adds(Kind kind) { return kind == Kind::kSum || kind == Kind::kMean; }

float ReduceFloats(Kind kind, const Group& group) {
  constexpr float kInfinity = std::numeric_limits<float>::infinity();
  if (kind == Kind::kProduct)
    return static_cast<float>(group.Fold<float>(1.0, std::multiplies<>()));
  if (!Adds(kind)) return group.Extreme(kind, -kInfinity, kInfinity);
  const double sum = group.Fold<float>(0.0, std::plus<>());
  const auto count = static_cast<double>(group.rows.elements());
  return static_cast<float>(kind == Kind::kMean ? sum / count : sum);
}

int64_t ReduceIntegers(Kind kind, const Group& group) {
  if (kind == Kind::kProduct) return group.Fold<int64_t>(int64_t{1}, WrappingMultiply);
  int64_t result = 0;
  if (Adds(kind)) {
    result = group.Fold<int64_t>(result, WrappingAdd);
    return kind == Kind::kMean ? result / std::max<int64_t>(group.rows.elements(), 1) : result;
  }
  int64_t least = 0;
  int64_t greatest = 0;
  VisitInteger(group.input.type->data_type, [&]<typename T>(T) {
    least = int64_t{std::numeric_limits<T>::min()};
    greatest = int64_t{std::numeric_limits<T>::max()};
  });
  return group.Extreme(kind, least, greatest);
}

int64_t ReduceQuantized(Kind kind, const Group& group, const TensorType& output, Clamp clamp) {
  const Quantizer quantizer(output, clamp);
  if (!Adds(kind)) {
    return std::clamp<int64_t>(ReduceIntegers(kind, group), quantizer.min, quantizer.max);
  }
  const TensorType& input = *group.input.type;
  const int64_t count = group.rows.elements();
  const int64_t sum = ReduceIntegers(Kind::kSum, group) - count * input.zero_point();
  const int64_t divisor = kind == Kind::kMean ? std::max<int64_t>(count, 1) : 1;
  // Requantize, for a sum that may be wider than int32.
  return quantizer.Round(static_cast<float>(sum) *
                         MeanMultiplier(input.scale(), output.scale(), divisor));
}

}  // namespace

void ReduceRows(Kind kind, const Input& input, int64_t offset, const Rows& rows,
                const Output& output, int64_t output_offset, Clamp clamp) {
  const Group group{input, offset, rows};
  if (input.type->is_float32()) {
    output.as<float>()[output_offset] = clamp(ReduceFloats(kind, group));
    return;
  }
  const int64_t stored = input.type->is_quantized()
                             ? ReduceQuantized(kind, group, *output.type, clamp)
                             : ReduceIntegers(kind, group);
  Store(std::span(&stored, 1), output, output_offset);
}

}  // namespace nnferry
