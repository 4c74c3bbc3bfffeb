#include "devices/cpu/kernels/entry_points.h"
#include "devices/cpu/kernels/instructions.h"

namespace nnferry::cpu::NNFERRY_ISA {
namespace {

// Negated for a minimum, so that only maxima need be found.
HWY_INLINE Floats Sign(const ReduceArgs& args) {
  return Splat(args.reduction == Reduction::kMin ? -1.0F : 1.0F);
}

// The first greatest value that each lane has seen, and where. Any number beats NaN.
struct Leaders {
  Floats values;
  Ints indices = hn::Zero(kI32);

  HWY_INLINE void Consider(Floats candidates, Ints at) {
    const auto wins =
        hn::Or(candidates > values, hn::AndNot(hn::IsNaN(candidates), hn::IsNaN(values)));
    values = hn::IfThenElse(wins, candidates, values);
    indices = hn::IfThenElse(hn::RebindMask(kI32, wins), at, indices);
  }
};

// A byte above its inverted index makes a key whose maximum is the first greatest byte.
HWY_FLATTEN void LocateInByteRows(const ReduceArgs& args, Source input, Extent extent,
                                  int32_t* indices) {
  constexpr int kIndexBits = 23;
  constexpr int32_t kIndexMask = (1 << kIndexBits) - 1;
  const Ints first_keys =
      hn::Set(kI32, args.reduction == Reduction::kMin ? 0x7FFFFFFF : kIndexMask) -
      hn::Iota(kI32, 0);
  for (int64_t row = 0; row < extent.rows; row += 4) {
    const int64_t rows = Least(4, extent.rows - row);
    Ints best[4];
    NNFERRY_UNROLL
    for (Ints& keys : best) keys = hn::Zero(kI32);
    CoverWithVectors(extent.columns, [&](int64_t at, auto count) {
      const Ints base = hn::IfThenElseZero(hn::FirstN(kI32, count),
                                           first_keys - hn::Set(kI32, static_cast<int32_t>(at)));
      NNFERRY_UNROLL
      for (int r = 0; r < 4; ++r) {
        const Ints bytes = LoadWidened(Row<uint8_t>(input, row + Least(r, rows - 1)) + at, count);
        best[r] = hn::Max(best[r], hn::ShiftLeft<kIndexBits>(bytes) ^ base);
      }
    });
    const auto keys = CombineLanesOfFour(best, [](auto a, auto b) { return hn::Max(a, b); });
    StoreFirst(hn::AndNot(keys, hn::Set(kFourInts, kIndexMask)), kFourInts, indices + row, rows);
  }
}

}  // namespace

HWY_FLATTEN void LocateInColumns(const ReduceArgs& args, Source input, Extent extent,
                                 int32_t* indices) {
  const Floats sign = Sign(args);
  const bool quantized = args.quantized;
  CoverWithVectors(extent.columns, [&](int64_t column, auto count) {
    const auto load = [&](int64_t row) {
      return sign *
             (quantized ? hn::ConvertTo(kF32, LoadWidened(Row<uint8_t>(input, row) + column, count))
                        : LoadFirst(kF32, Row<float>(input, row) + column, count));
    };
    Leaders leaders{load(0)};
    for (int32_t row = 1; row < extent.rows; ++row) leaders.Consider(load(row), hn::Set(kI32, row));
    StoreFirst(leaders.indices, kI32, indices + column, count);
  });
}

HWY_FLATTEN void LocateInRows(const ReduceArgs& args, Source input, Extent extent,
                              int32_t* indices) {
  if (args.quantized) return LocateInByteRows(args, input, extent, indices);
  constexpr int32_t kNone = 0x7FFFFFFF;
  const Floats sign = Sign(args);
  for (int64_t row = 0; row < extent.rows; ++row) {
    const auto* from = Row<float>(input, row);
    Leaders leaders{Splat(*from) * sign};
    CoverWithVectors(extent.columns, [&](int64_t at, auto count) {
      leaders.Consider(
          hn::IfThenElse(hn::FirstN(kF32, count), LoadFirst(kF32, from + at, count) * sign,
                         Splat(__builtin_nanf(""))),
          hn::Iota(kI32, 0) + hn::Set(kI32, static_cast<int32_t>(at)));
    });
    const Floats greatest = GreatestLane(Larger(leaders.values, Splat(-kInfinity)));
    const Ints firsts = hn::IfThenElse(hn::RebindMask(kI32, leaders.values == greatest),
                                       leaders.indices, hn::Set(kI32, kNone));
    const int32_t index = hn::GetLane(hn::MinOfLanes(kI32, firsts));
    indices[row] = index == kNone ? 0 : index;
  }
}

}  // namespace nnferry::cpu::NNFERRY_ISA
