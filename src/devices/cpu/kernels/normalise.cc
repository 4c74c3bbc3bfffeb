#include "devices/cpu/kernels/bytes.h"
#include "devices/cpu/kernels/entry_points.h"
#include "devices/cpu/kernels/math.h"

namespace nnferry::cpu::NNFERRY_ISA {
namespace {

// Zero in the lanes from `count` on.
template <typename Count>
HWY_INLINE Floats KeepFirst(Floats values, Count count) {
  return count == kLanes ? values : hn::IfThenElseZero(hn::FirstN(kF32, count), values);
}

// Combines term(index, count) over a row into four totals, whose latencies overlap, and then those.
template <typename Term, typename Combine>
HWY_INLINE Floats Fold(int64_t length, Floats start, const Term& term, const Combine& combine) {
  Floats totals[4] = {start, start, start, start};
  int64_t at = 0;
  for (; at + 4 * kLanes <= length; at += 4 * kLanes) {
    NNFERRY_UNROLL
    for (int i = 0; i < 4; ++i)
      totals[i] = combine(term(at + i * kLanes, Whole<kLanes>()), totals[i]);
  }
  for (; at < length; at += kLanes)
    totals[0] = combine(term(at, Least(kLanes, length - at)), totals[0]);
  return combine(combine(totals[0], totals[1]), combine(totals[2], totals[3]));
}

// The sum of term(index, count) over a row, in every lane.
template <typename Term>
HWY_INLINE Floats SumOverRow(int64_t length, const Term& term) {
  const auto kept = [&](int64_t at, auto count) { return KeepFirst(term(at, count), count); };
  return hn::SumOfLanes(
      kF32, Fold(length, hn::Zero(kF32), kept, [](Floats a, Floats b) { return a + b; }));
}

// The lanes from `count` on repeat the first value, which changes no extreme.
template <typename Count>
HWY_INLINE Floats LoadForExtremes(const float* from, Count count) {
  const Floats values = LoadFirst(kF32, from, count);
  return count == kLanes ? values : hn::IfThenElse(hn::FirstN(kF32, count), values, Splat(*from));
}

// Each pass over a row ends in a slow reduction across lanes. Making a pass over several rows
// before the next lets those overlap. A pass(row, a, b) may read and set two values for its row.
template <typename... Passes>
HWY_INLINE void InPasses(int64_t rows, const Passes&... passes) {
  constexpr int64_t kBlock = 8;
  Floats values[kBlock][2];
  for (int64_t first = 0; first < rows; first += kBlock) {
    const int64_t count = Least(kBlock, rows - first);
    const auto run = [&](const auto& pass) {
      for (int64_t r = 0; r < count; ++r) pass(first + r, values[r][0], values[r][1]);
    };
    (run(passes), ...);
  }
}

}  // namespace

HWY_FLATTEN void Softmax(float beta, Source input, Target output, Extent extent) {
  const int64_t length = extent.columns;
  const auto find_peak = [&](int64_t row, Floats& peak, Floats& /*share*/) {
    const auto load = [&](int64_t at, auto count) {
      return LoadForExtremes(Row<float>(input, row) + at, count);
    };
    peak = GreatestLane(Fold(length, Splat(-kInfinity), load, Larger));
  };
  const auto exponentiate = [&](int64_t row, Floats peak, Floats& share) {
    Floats sum = hn::Zero(kF32);
    MapFloats(Row<float>(input, row), Row<float>(output, row), length, [&](Floats x, auto count) {
      const Floats power = ExpOfModerate((x - peak) * Splat(beta));
      sum += KeepFirst(power, count);
      return power;
    });
    share = Splat(1.0F) / hn::SumOfLanes(kF32, sum);
  };
  const auto divide = [&](int64_t row, Floats /*peak*/, Floats share) {
    auto* powers = Row<float>(output, row);
    MapFloats(powers, powers, length, [&](Floats power, auto /*count*/) { return power * share; });
  };
  InPasses(extent.rows, find_peak, exponentiate, divide);
}

HWY_FLATTEN void SoftmaxBytes(const int32_t* exponentials, const ByteOutput& bytes, Source input,
                              Target output, Extent extent, int32_t* scratch) {
  const BytePacker packer(bytes);
  for (int64_t row = 0; row < extent.rows; ++row) {
    const auto* from = Row<uint8_t>(input, row);
    Bytes greatest = hn::Zero(kU8);
    ForEachVector<kVectorBytes>(extent.columns, [&](int64_t at, auto count) {
      greatest = hn::Max(greatest, LoadFirst(kU8, from + at, count));
    });
    // Scalar loads are as quick as a gather, and on some processors much quicker.
    const int32_t* by_value = exponentials + hn::GetLane(GreatestByte(greatest));
    int64_t sum = 0;
    _Pragma("GCC unroll 4")
    for (int64_t i = 0; i < extent.columns; ++i) sum += scratch[i] = *(by_value - from[i]);
    const Floats multiplier = Splat(bytes.inverse_scale / static_cast<float>(sum));
    packer.StoreRow(Row<uint8_t>(output, row), extent.columns, [&](int64_t at, auto count) {
      return hn::ConvertTo(kF32, LoadFirst(kI32, scratch + at, count)) * multiplier;
    });
  }
}

HWY_FLATTEN void LayerNorm(float epsilon, const float* scale, const float* offset, Source input,
                           Target output, Extent extent) {
  const int64_t length = extent.columns;
  const Floats share = Splat(1.0F / static_cast<float>(length));
  const auto load = [&](int64_t row, int64_t at, auto count) {
    return LoadFirst(kF32, Row<float>(input, row) + at, count);
  };
  const auto find_mean = [&](int64_t row, Floats& mean, Floats& /*gain*/) {
    mean = share * SumOverRow(length, [&](int64_t at, auto count) { return load(row, at, count); });
  };
  const auto find_gain = [&](int64_t row, Floats mean, Floats& gain) {
    const Floats squares = SumOverRow(length, [&](int64_t at, auto count) {
      const Floats centred = load(row, at, count) - mean;
      return centred * centred;
    });
    gain = Splat(1.0F) / hn::Sqrt(hn::MulAdd(squares, share, Splat(epsilon)));
  };
  const auto normalise = [&](int64_t row, Floats mean, Floats gain) {
    ForEachVector(length, [&](int64_t at, auto count) {
      const Floats value =
          hn::MulAdd((load(row, at, count) - mean) * gain, LoadFirst(kF32, scale + at, count),
                     LoadFirst(kF32, offset + at, count));
      StoreFirst(value, kF32, Row<float>(output, row) + at, count);
    });
  };
  InPasses(extent.rows, find_mean, find_gain, normalise);
}

HWY_FLATTEN void Range(Source input, Extent extent, Bounds* bounds) {
  const auto larger = [](auto a, auto b) { return hn::Max(a, b); };
  for (int64_t row = 0; row < extent.rows; row += 2) {
    // Each row's least, negated, and its greatest. As integers, their bits have the same order.
    Ints ends[4];
    NNFERRY_UNROLL
    for (int r = 0; r < 2; ++r) {
      const float* from = Row<float>(input, row + r);
      const int64_t length = row + r < extent.rows ? extent.columns : 0;
      const auto load = [&](int64_t at, auto count) { return LoadFirst(kF32, from + at, count); };
      ends[2 * r] = hn::BitCast(kI32, hn::Abs(Fold(length, hn::Zero(kF32), load, Smaller)));
      ends[2 * r + 1] = hn::BitCast(kI32, hn::Abs(Fold(length, hn::Zero(kF32), load, Larger)));
    }
    float four[4];
    const hn::Full128<float> tag;
    hn::StoreU(hn::BitCast(tag, CombineLanesOfFour(ends, larger)), tag, four);
    bounds[row] = {-four[0], four[1]};
    if (row + 1 < extent.rows) bounds[row + 1] = {-four[2], four[3]};
  }
}

}  // namespace nnferry::cpu::NNFERRY_ISA
