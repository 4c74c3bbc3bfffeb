#include "devices/cpu/kernels/entry_points.h"
#include "devices/cpu/kernels/gemm_rows.h"
#include "devices/cpu/kernels/instructions.h"

namespace nnferry::cpu::NNFERRY_ISA {
namespace {

HWY_INLINE Ints AddBytes(Ints sums, Bytes bytes) {
  return Dot(sums, DotInputs(bytes), DotWeights(hn::Set(kI32, 0x01010101)));
}

// Each lane is the sum of the next kRun bytes.
template <int kRun>
HWY_INLINE Ints SumRuns(const uint8_t* from) {
  if constexpr (kRun == 4) {
    return AddBytes(hn::Zero(kI32), hn::LoadU(kU8, from));
  } else if constexpr (kRun % 3 == 0) {
    int32_t thirds[3 * kLanes];
    NNFERRY_UNROLL
    for (int i = 0; i < 3; ++i) {
      hn::StoreU(SumRuns<kRun / 3>(from + i * kRun / 3 * kLanes), kI32, thirds + i * kLanes);
    }
    Ints parts[3];
    hn::LoadInterleaved3(kI32, thirds, parts[0], parts[1], parts[2]);
    return parts[0] + parts[1] + parts[2];
  } else {
    const Ints low = SumRuns<kRun / 2>(from);
    const Ints high = SumRuns<kRun / 2>(from + kRun / 2 * kLanes);
    return hn::ConcatEven(kI32, high, low) + hn::ConcatOdd(kI32, high, low);
  }
}

// Short rows of the usual lengths that lie end to end share their vectors. Returns how many rows
// it has summed.
template <int kLength, int... kOthers>
HWY_INLINE int64_t SumDenseRowsOf(Source input, int64_t rows, int32_t factor, int32_t* sums) {
  if (input.pitch != kLength) {
    if constexpr (sizeof...(kOthers) > 0)
      return SumDenseRowsOf<kOthers...>(input, rows, factor, sums);
    return 0;
  }
  int64_t row = 0;
  for (; row + kLanes <= rows; row += kLanes) {
    const Ints totals =
        SumRuns<kLength>(Row<uint8_t>(input, row)) + hn::Set(kI32, kLength * kDotInputOffset);
    hn::StoreU(totals * hn::Set(kI32, factor), kI32, sums + row);
  }
  return row;
}

HWY_INLINE int64_t SumDenseRows(const GemmArgs& args, int64_t length, int32_t factor,
                                int32_t* sums) {
  if (args.segments != 1 || args.input.pitch != length) return 0;
  return SumDenseRowsOf<8, 16, 24, 32, 48, 64, 96>(args.input, args.extent.rows, factor, sums);
}

// The first bytes of every fourth row, each in a block of 16.
template <typename D>
HWY_INLINE hn::Vec<D> LoadBlocks(D tag, const uint8_t* from, const int32_t* offsets,
                                 int64_t length) {
  if constexpr (hn::MaxLanes(D()) == 16) {
    return LoadFirst(tag, from + *offsets, length);
  } else {
    const hn::Half<D> half;
    return hn::Combine(tag, LoadBlocks(half, from, offsets + hn::MaxLanes(D()) / 8, length),
                       LoadBlocks(half, from, offsets, length));
  }
}

// Likewise for windows whose segments are short, as on an image's colours.
HWY_INLINE int64_t SumShortSegments(const GemmArgs& args, int64_t length, int32_t factor,
                                    int32_t* sums) {
  if (length > 16) return 0;
  const Ints offset = hn::Set(kI32, static_cast<int32_t>(args.segments * 16 * kDotInputOffset));
  int64_t row = 0;
  for (; row + kLanes <= args.extent.rows; row += kLanes) {
    Ints four[4];
    NNFERRY_UNROLL
    for (Ints& partial : four) partial = hn::Zero(kI32);
    for (int64_t segment = 0; segment < args.segments; ++segment) {
      const auto* from = Row<uint8_t>(args.input, 0) + args.segment_offsets[segment];
      NNFERRY_UNROLL
      for (int i = 0; i < 4; ++i)
        four[i] = AddBytes(four[i], LoadBlocks(kU8, from, args.row_offsets + row + i, length));
    }
    TransposeBlocks(four);
    hn::StoreU((four[0] + four[1] + four[2] + four[3] + offset) * hn::Set(kI32, factor), kI32,
               sums + row);
  }
  return row;
}

}  // namespace

HWY_FLATTEN void RowSums(const GemmArgs& args, int64_t length, int32_t factor, int32_t* sums) {
  // Dot takes its offset off the zeros that fill a last vector too.
  const int64_t vectors = args.segments * ((length + kVectorBytes - 1) / kVectorBytes);
  const auto offsets =
      hn::Set(kFourInts, static_cast<int32_t>(vectors * kVectorBytes * kDotInputOffset));
  const int64_t done = args.row_offsets == nullptr ? SumDenseRows(args, length, factor, sums)
                                                   : SumShortSegments(args, length, factor, sums);
  for (int64_t row = done; row < args.extent.rows; row += 4) {
    const int64_t count = Least(4, args.extent.rows - row);
    const uint8_t* rows[4];
    Ints partial[4];
    NNFERRY_UNROLL
    for (int r = 0; r < 4; ++r) {
      rows[r] = reinterpret_cast<const uint8_t*>(InputRow(args, row + Least(r, count - 1)));
      partial[r] = hn::Zero(kI32);
    }
    for (int64_t segment = 0; segment < args.segments; ++segment) {
      const int64_t start = args.segment_offsets[segment];
      ForEachVector<kVectorBytes>(length, [&](int64_t at, auto bytes) {
        NNFERRY_UNROLL
        for (int r = 0; r < 4; ++r) {
          partial[r] = AddBytes(partial[r], LoadFirst(kU8, rows[r] + start + at, bytes));
        }
      });
    }
    const auto totals = SumLanesOfFour(partial);
    StoreFirst((totals + offsets) * hn::Set(kFourInts, factor), kFourInts, sums + row, count);
  }
}

}  // namespace nnferry::cpu::NNFERRY_ISA
