#include "devices/cpu/kernels/entry_points.h"
#include "devices/cpu/kernels/gemm_rows.h"
#include "devices/cpu/kernels/scaling.h"

namespace nnferry::cpu::NNFERRY_ISA {
namespace {

constexpr hn::Full128<float> kFourFloats;
using FourFloats = hn::Vec<hn::Full128<float>>;

// The sums of four rows' second and fourth powers.
struct Moments {
  FourFloats second;
  FourFloats fourth;
};

// Copies rows from `first` on, times the steps' scales, and returns their moments.
HWY_INLINE Moments GatherFour(const GemmArgs& args, const float* step_scales, int64_t first,
                              Target copies) {
  const int64_t length = args.steps;
  const int64_t steps = args.segments * length;
  const std::byte* from[4];
  float* to[4];
  Floats squares[4];
  Floats fourths[4];
  NNFERRY_UNROLL
  for (int r = 0; r < 4; ++r) {
    from[r] = InputRow(args, Least(first + r, args.extent.rows - 1));
    to[r] = Row<float>(copies, first + r);
    squares[r] = fourths[r] = hn::Zero(kF32);
  }
  const int32_t* offset = args.segment_offsets;
  for (int64_t start = 0; start < steps; start += length) {
    const int64_t segment = *offset++;
    ForEachVector(length, [&](int64_t at, auto count) {
      const Floats scales = hn::LoadU(kF32, step_scales + start + at);
      NNFERRY_UNROLL
      for (int r = 0; r < 4; ++r) {
        const Floats value =
            LoadFirst(kF32, reinterpret_cast<const float*>(from[r] + segment) + at, count) * scales;
        const Floats square = value * value;
        squares[r] += square;
        fourths[r] = MultiplyAdd(square, square, fourths[r]);
        hn::StoreU(value, kF32, to[r] + start + at);
      }
    });
  }
  NNFERRY_UNROLL
  for (float* row : to) hn::StoreU(hn::Zero(kF32), kF32, row + steps);
  return {SumLanesOfFour(squares), SumLanesOfFour(fourths)};
}

// Sets the scales of rows from `first` on, and whether they suit the product.
HWY_INLINE void JudgeFour(const Moments& moments, int64_t steps, bool narrows, int64_t first,
                          const PreparedRows& prepared) {
  const auto set = [](float value) { return hn::Set(kFourFloats, value); };
  // Beyond these, fourth powers leave float32.
  const auto is_in_range = hn::And(moments.second > set(0x1p-44F), moments.second < set(0x1p60F));
  const auto is_spread =
      moments.second * moments.second >= moments.fourth * set(prepared.least_spread);
  prepared.is_unsuited[first / 4] = !hn::AllTrue(kFourFloats, hn::And(is_in_range, is_spread));
  const FourFloats scales = narrows
                                ? hn::Sqrt(moments.second) * set(1 / kNarrowedRowLength)
                                : RoughRoot(moments.second * set(1 / static_cast<float>(steps)));
  // The others are only kept from overflowing.
  const FourFloats otherwise = hn::IfThenElse(moments.second < set(1), set(1), set(0x1p30F));
  hn::StoreU(hn::IfThenElse(is_in_range, scales, otherwise), kFourFloats, prepared.scales + first);
}

// Finds the terms of rows from `first` on. Floats are divided by their row's scale on the way.
template <typename V>
HWY_INLINE void PairFour(int64_t steps, const int32_t* firsts, Target rows, int64_t first,
                         int64_t last, const PreparedRows& prepared) {
  using T = hn::TFromV<V>;
  constexpr bool kIsFloat = hwy::IsFloat<T>();
  const hn::DFromV<V> tag;
  T* row[4];
  V sums[4];
  [[maybe_unused]] Floats inverses[4];
  NNFERRY_UNROLL
  for (int r = 0; r < 4; ++r) {
    row[r] = Row<T>(rows, Least(first + r, last));
    sums[r] = hn::Zero(tag);
    if constexpr (kIsFloat) inverses[r] = InversePowerOfTwo(Splat(prepared.scales[first + r]));
  }
  for (int64_t at = 0; at < steps; at += kLanes) {
    const V is_first = hn::BitCast(tag, hn::Load(kI32, firsts + at));
    NNFERRY_UNROLL
    for (int r = 0; r < 4; ++r) {
      const V next = hn::LoadU(tag, row[r] + at + 1) & is_first;
      V value = hn::Load(tag, row[r] + at);
      if constexpr (kIsFloat) hn::Store(value *= inverses[r], tag, row[r] + at);
      sums[r] = AddProducts(sums[r], value, next);
    }
  }
  const hn::Full128<T> four;
  auto terms = hn::Neg(SumLanesOfFour(sums));
  if constexpr (kIsFloat) terms *= InversePowerOfTwo(hn::LoadU(four, prepared.scales + first));
  hn::StoreU(terms, four, static_cast<T*>(prepared.terms) + first);
}

// Rounds copied rows to int16, in place.
HWY_INLINE void NarrowFour(int64_t steps, int64_t first, const PreparedRows& prepared) {
  const hn::Rebind<int16_t, decltype(kI32)> shorts;
  HWY_ALIGN float inverses[4];
  hn::Store(hn::Set(kFourFloats, 1) / hn::LoadU(kFourFloats, prepared.scales + first), kFourFloats,
            inverses);
  for (int r = 0; r < 4; ++r) {
    std::byte* row = Row<std::byte>(prepared.copies, first + r);
    const Floats inverse = Splat(inverses[r]);
    for (int64_t at = 0; at < steps; at += kLanes) {
      const Floats value = hn::Load(kF32, reinterpret_cast<const float*>(row) + at) * inverse;
      const hn::Repartition<uint8_t, decltype(shorts)> bytes;
      hn::StoreU(hn::BitCast(bytes, hn::DemoteTo(shorts, RoundToInts(value))), bytes,
                 reinterpret_cast<uint8_t*>(row) + at * 2);
    }
  }
}

}  // namespace

HWY_FLATTEN void PrepareRows(const GemmArgs& given, const float* step_scales, const int32_t* firsts,
                             const PreparedRows& target) {
  // Copies, which no store can change.
  const GemmArgs args = given;
  const PreparedRows prepared = target;
  const int64_t steps = args.segments * args.steps;
  const int64_t rows = args.extent.rows;
  if (args.arithmetic == Arithmetic::kPairedShort) {
    const Target input{const_cast<std::byte*>(args.input.data), args.input.pitch};
    for (int64_t row = 0; row < rows; row += 4) {
      PairFour<Ints>(steps, firsts, input, row, rows - 1, prepared);
    }
    return;
  }
  // The second pass lags, so that it waits neither for the scales nor for the stores.
  const int64_t lag = steps > 16 * kLanes ? 4 : 8;
  const bool narrows = args.arithmetic == Arithmetic::kNarrowed;
  for (int64_t row = 0; row < rows + lag; row += 4) {
    if (row < rows)
      JudgeFour(GatherFour(args, step_scales, row, prepared.copies), steps, narrows, row, prepared);
    if (row < lag) continue;
    if (narrows) {
      NarrowFour(steps, row - lag, prepared);
    } else {
      PairFour<Floats>(steps, firsts, prepared.copies, row - lag, row, prepared);
    }
  }
}

}  // namespace nnferry::cpu::NNFERRY_ISA
