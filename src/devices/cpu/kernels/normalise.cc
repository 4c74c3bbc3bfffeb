#include "devices/cpu/kernels/entry_points.h"
#include "devices/cpu/kernels/math.h"

namespace nnferry::cpu::NNFERRY_ISA {
namespace {

// Zero in the lanes from `count` on.
template <typename Count>
HWY_INLINE Floats KeepFirst(Floats values, Count count) {
  return count == kLanes ? values : hn::IfThenElseZero(hn::FirstN(kF32, count), values);
}

// The sum of term(index, count) over a row, in every lane.
template <typename Term>
HWY_INLINE Floats SumOverRow(int64_t length, const Term& term) {
  Floats sums = hn::Zero(kF32);
  ForEachVector(length, [&](int64_t at, auto count) { sums += KeepFirst(term(at, count), count); });
  return hn::SumOfLanes(kF32, sums);
}

// The lanes from `count` on repeat the first value, which changes no extreme.
template <typename Count>
HWY_INLINE Floats LoadForExtremes(const float* from, Count count) {
  const Floats values = LoadFirst(kF32, from, count);
  return count == kLanes ? values : hn::IfThenElse(hn::FirstN(kF32, count), values, Splat(*from));
}

}  // namespace

HWY_FLATTEN void Softmax(float beta, Source input, Target output, Extent extent) {
  // A pass over a few rows at a time lets one row's reduction across lanes overlap the next row.
  constexpr int64_t kBlock = 8;
  const Floats factor = Splat(beta);
  Floats by_row[kBlock];
  for (int64_t first = 0; first < extent.rows; first += kBlock) {
    const int64_t rows = Least(kBlock, extent.rows - first);
    for (int64_t r = 0; r < rows; ++r) {
      const auto* from = Row<float>(input, first + r);
      Floats greatest = Splat(-kInfinity);
      ForEachVector(extent.columns, [&](int64_t at, auto count) {
        greatest = Larger(LoadForExtremes(from + at, count), greatest);
      });
      by_row[r] = hn::MaxOfLanes(kF32, greatest);
    }
    for (int64_t r = 0; r < rows; ++r) {
      const auto* from = Row<float>(input, first + r);
      auto* to = Row<float>(output, first + r);
      const Floats peak = by_row[r];
      by_row[r] = Splat(1.0F) / SumOverRow(extent.columns, [&](int64_t at, auto count) {
                    const Floats power =
                        ExpOfModerate((LoadFirst(kF32, from + at, count) - peak) * factor);
                    StoreFirst(power, kF32, to + at, count);
                    return power;
                  });
    }
    for (int64_t r = 0; r < rows; ++r) {
      auto* to = Row<float>(output, first + r);
      ForEachVector(extent.columns, [&](int64_t at, auto count) {
        StoreFirst(LoadFirst(kF32, to + at, count) * by_row[r], kF32, to + at, count);
      });
    }
  }
}

HWY_FLATTEN void LayerNorm(float epsilon, const float* scale, const float* offset, Source input,
                           Target output, Extent extent) {
  const Floats share = Splat(1.0F / static_cast<float>(extent.columns));
  for (int64_t row = 0; row < extent.rows; ++row) {
    const auto* from = Row<float>(input, row);
    auto* to = Row<float>(output, row);
    const auto load = [&](int64_t at, auto count) { return LoadFirst(kF32, from + at, count); };
    const Floats mean = SumOverRow(extent.columns, load) * share;
    const Floats variance = share * SumOverRow(extent.columns, [&](int64_t at, auto count) {
                              const Floats centred = load(at, count) - mean;
                              return centred * centred;
                            });
    const Floats gain = Splat(1.0F) / hn::Sqrt(variance + Splat(epsilon));
    ForEachVector(extent.columns, [&](int64_t at, auto count) {
      const Floats value =
          hn::MulAdd((load(at, count) - mean) * gain, LoadFirst(kF32, scale + at, count),
                     LoadFirst(kF32, offset + at, count));
      StoreFirst(value, kF32, to + at, count);
    });
  }
}

HWY_FLATTEN Bounds Range(const float* values, int64_t count) {
  Floats least = hn::Zero(kF32);
  Floats greatest = hn::Zero(kF32);
  ForEachVector(count, [&](int64_t at, auto lanes) {
    const Floats loaded = LoadFirst(kF32, values + at, lanes);
    least = Smaller(loaded, least);
    greatest = Larger(loaded, greatest);
  });
  return {hn::GetLane(hn::MinOfLanes(kF32, least)), hn::GetLane(hn::MaxOfLanes(kF32, greatest))};
}

}  // namespace nnferry::cpu::NNFERRY_ISA
