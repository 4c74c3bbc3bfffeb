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
template <typename Key>
class Keys {
 public:
  using Tag = hn::ScalableTag<Key>;
  using Vector = hn::Vec<Tag>;
  static constexpr int64_t kCount = hn::MaxLanes(Tag());
  static constexpr int kIndexBits = 8 * sizeof(Key) - 9;
  static constexpr Key kIndexMask = (1 << kIndexBits) - 1;

  // For a minimum, the byte is inverted too.
  HWY_INLINE explicit Keys(const ReduceArgs& args)
      : inversion_(hn::Set(
            Tag(), args.reduction == Reduction::kMin ? hwy::LimitsMax<Key>() : kIndexMask)) {}

  // The keys of zero bytes.
  HWY_INLINE Vector Bases(Vector indices) const { return inversion_ - indices; }
  template <typename Count>
  static HWY_INLINE Vector Load(const uint8_t* from, Count count, Vector bases) {
    const Vector bytes = hn::PromoteTo(Tag(), LoadFirst(hn::Rebind<uint8_t, Tag>(), from, count));
    return hn::ShiftLeft<kIndexBits>(bytes) ^ bases;
  }

 private:
  Vector inversion_;
};

template <typename Key>
HWY_FLATTEN void LocateInByteRows(const ReduceArgs& args, Source input, Extent extent,
                                  int32_t* indices) {
  const Keys<Key> keys(args);
  const typename Keys<Key>::Tag tag;
  const auto greater = [](auto a, auto b) {
    const hn::DFromV<decltype(a)> ints;
    const hn::Repartition<Key, decltype(ints)> as_keys;
    return hn::BitCast(ints, hn::Max(hn::BitCast(as_keys, a), hn::BitCast(as_keys, b)));
  };
  for (int64_t row = 0; row < extent.rows; row += 4) {
    const int64_t rows = Least(4, extent.rows - row);
    Ints best[4];
    NNFERRY_UNROLL
    for (Ints& row_best : best) row_best = hn::Zero(kI32);
    CoverWithVectors<Keys<Key>::kCount>(extent.columns, [&](int64_t at, auto count) {
      const auto bases =
          hn::IfThenElseZero(hn::FirstN(tag, count),
                             keys.Bases(hn::Iota(tag, 0) + hn::Set(tag, static_cast<Key>(at))));
      NNFERRY_UNROLL
      for (int r = 0; r < 4; ++r) {
        const uint8_t* from = Row<uint8_t>(input, row + Least(r, rows - 1)) + at;
        best[r] = greater(best[r], hn::BitCast(kI32, Keys<Key>::Load(from, count, bases)));
      }
    });
    auto found = CombineLanesOfFour(best, greater);
    if constexpr (sizeof(Key) == 2) found = greater(found, hn::ShiftRight<16>(found));
    StoreFirst(hn::AndNot(found, hn::Set(kFourInts, Keys<Key>::kIndexMask)), kFourInts,
               indices + row, rows);
  }
}

HWY_FLATTEN void LocateInByteColumns(const ReduceArgs& args, Source input, Extent extent,
                                     int32_t* indices) {
  const Keys<int32_t> keys(args);
  CoverWithVectors(extent.columns, [&](int64_t column, auto count) {
    Ints best = hn::Zero(kI32);
    Ints bases = keys.Bases(hn::Zero(kI32));
    for (int64_t row = 0; row < extent.rows; ++row, bases -= hn::Set(kI32, 1)) {
      best = hn::Max(best, Keys<int32_t>::Load(Row<uint8_t>(input, row) + column, count, bases));
    }
    StoreFirst(hn::AndNot(best, hn::Set(kI32, Keys<int32_t>::kIndexMask)), kI32, indices + column,
               count);
  });
}

}  // namespace

HWY_FLATTEN void LocateInColumns(const ReduceArgs& args, Source input, Extent extent,
                                 int32_t* indices) {
  if (args.quantized) return LocateInByteColumns(args, input, extent, indices);
  const Floats sign = Sign(args);
  CoverWithVectors(extent.columns, [&](int64_t column, auto count) {
    const auto load = [&](int64_t row) {
      return sign * LoadFirst(kF32, Row<float>(input, row) + column, count);
    };
    Leaders leaders{load(0)};
    for (int32_t row = 1; row < extent.rows; ++row) leaders.Consider(load(row), hn::Set(kI32, row));
    StoreFirst(leaders.indices, kI32, indices + column, count);
  });
}

HWY_FLATTEN void LocateInRows(const ReduceArgs& args, Source input, Extent extent,
                              int32_t* indices) {
  if (args.quantized) {
    const bool is_short = extent.columns <= Keys<int16_t>::kIndexMask;
    return (is_short ? LocateInByteRows<int16_t> : LocateInByteRows<int32_t>)(args, input, extent,
                                                                              indices);
  }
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
