#include "devices/cpu/kernels/entry_points.h"
#include "devices/cpu/kernels/instructions.h"

namespace nnferry::cpu::NNFERRY_ISA {

void WideDepthwise(Source input, Source weights, Extent extent, int32_t* sums) {
  const hn::Rebind<int16_t, hn::ScalableTag<int32_t>> shorts;
  ForEachVector(extent.columns, [&](int64_t column, auto count) {
    Ints sum = hn::Zero(kI32);
    for (int64_t row = 0; row < extent.rows; ++row) {
      const Ints values =
          hn::PromoteTo(kI32, LoadFirst(shorts, Row<int16_t>(input, row) + column, count));
      sum = sum + values * hn::LoadU(kI32, Row<int32_t>(weights, row) + column);
    }
    hn::StoreU(sum, kI32, sums + column);
  });
}

// Doubles hold the sums exactly, so that they are rounded to float32 once.
void RequantizeWide(const WideSums& sums, Target output, Extent extent) {
  const hn::ScalableTag<double> doubles;
  const hn::Rebind<int32_t, hn::ScalableTag<double>> half_ints;
  const hn::Rebind<float, hn::ScalableTag<double>> half_floats;
  const hn::Rebind<int16_t, hn::ScalableTag<int32_t>> shorts;
  const Floats low = Splat(static_cast<float>(sums.output.min - sums.output.zero_point));
  const Floats high = Splat(static_cast<float>(sums.output.max - sums.output.zero_point));
  for (int64_t row = 0; row < extent.rows; ++row) {
    const auto half = [&](int64_t column) {
      auto total = hn::LoadU(doubles, sums.bias + column);
      for (int64_t part = row * sums.count; part < (row + 1) * sums.count; ++part) {
        total = total + hn::PromoteTo(
                            doubles, hn::LoadU(half_ints, Row<int32_t>(sums.parts, part) + column));
      }
      return hn::DemoteTo(half_floats, total);
    };
    ForEachVector(extent.columns, [&](int64_t column, auto count) {
      const Floats steps = hn::Combine(kF32, half(column + kLanes / 2), half(column)) *
                           hn::LoadU(kF32, sums.multipliers + column);
      const Ints stored =
          RoundToInts(hn::Min(high, hn::Max(low, steps))) + hn::Set(kI32, sums.output.zero_point);
      StoreFirst(hn::DemoteTo(shorts, stored), shorts, Row<int16_t>(output, row) + column, count);
    });
  }
}

}  // namespace nnferry::cpu::NNFERRY_ISA
