#include "devices/cpu/kernels/accumulator.h"
#include "devices/cpu/kernels/entry_points.h"
#include "devices/cpu/kernels/gemm_rows.h"
#include "devices/cpu/kernels/math.h"

namespace nnferry::cpu::NNFERRY_ISA {
namespace {

constexpr int64_t kPanelBytes = kPanelVectors * kVectorBytes;
constexpr int kTallest = kRegisters == 32 && kHasDot ? 6 : 4;
// One row outruns the processor's own prefetching.
constexpr int64_t kFetchAhead = 2048;

// A half of a byte is moved to its top, where it is a signed weight 16 times too large.
// A single row has sums for each half, so that neither waits for the other.
template <int kRows, int kSums>
HWY_INLINE void AddPair(Source input, int64_t at, const std::byte* packed,
                        Ints (&sums)[kSums][kPanelVectors]) {
  const Ints tops = hn::Set(kI32, static_cast<int32_t>(0xF0F0F0F0));
  NNFERRY_UNROLL
  for (int half = 0; half < 2; ++half) {
    decltype(DotWeights(tops)) weights[kPanelVectors];
    NNFERRY_UNROLL
    for (int v = 0; v < kPanelVectors; ++v) {
      const Ints both = LoadPacked<Ints>(packed, v);
      weights[v] = DotWeights((half == 0 ? hn::ShiftLeft<4>(both) : both) & tops);
    }
    NNFERRY_UNROLL
    for (int r = 0; r < kRows; ++r) {
      const auto step = DotInputs(
          hn::BitCast(kU8, BroadcastStep<Ints>(Row<std::byte>(input, r) + at + 4 * half)));
      Ints(&row)[kPanelVectors] = sums[kRows == 1 ? half : r];
      NNFERRY_UNROLL
      for (int v = 0; v < kPanelVectors; ++v) row[v] = Dot(row[v], step, weights[v]);
    }
  }
}

template <int kRows>
HWY_NOINLINE void Tile(const NibbleArgs& args, const std::byte* packed, int64_t row,
                       int64_t column) {
  const Source input{Row<std::byte>(args.input, row), args.input.pitch};
  Floats totals[kRows * kPanelVectors];
  NNFERRY_UNROLL
  for (Floats& total : totals) total = hn::Zero(kF32);
  for (int64_t block = 0, at = 0; block < args.blocks; ++block, packed += kPanelBytes) {
    constexpr int kSums = kRows == 1 ? 2 : kRows;
    Ints sums[kSums][kPanelVectors];
    NNFERRY_UNROLL
    for (int i = 0; i < kSums * kPanelVectors; ++i) {
      sums[i / kPanelVectors][i % kPanelVectors] = hn::Zero(kI32);
    }
    for (int64_t pair = 0; pair < args.pairs; ++pair, at += 8, packed += kPanelBytes) {
      NNFERRY_UNROLL
      for (int line = 0; kRows == 1 && line < kPanelBytes; line += 64) {
        __builtin_prefetch(packed + kFetchAhead + line);
      }
      AddPair<kRows>(input, at, packed, sums);
    }
    NNFERRY_UNROLL
    for (int v = 0; kRows == 1 && v < kPanelVectors; ++v) sums[0][v] = sums[0][v] + sums[1][v];
    NNFERRY_UNROLL
    for (int i = 0; i < kRows * kPanelVectors; ++i) {
      totals[i] = MultiplyAdd(hn::ConvertTo(kF32, sums[i / kPanelVectors][i % kPanelVectors]),
                              LoadPacked<Floats>(packed, i % kPanelVectors), totals[i]);
    }
  }
  NNFERRY_UNROLL
  for (int i = 0; i < kRows * kPanelVectors; ++i) {
    const int64_t r = row + i / kPanelVectors;
    const int64_t c = column + i % kPanelVectors * kLanes;
    if (c >= args.extent.columns) continue;
    const Floats sum = MultiplyAdd(Splat(args.row_terms[r]), hn::LoadU(kF32, args.column_terms + c),
                                   totals[i] * Splat(1.0F / 16));
    const Floats real = MultiplyAdd(sum, Splat(args.row_scales[r]), hn::LoadU(kF32, args.bias + c));
    StoreFirst(Limit(real, Splat(args.clamp.min), Splat(args.clamp.max)), kF32,
               Row<float>(args.output, r) + c, Least(kLanes, args.extent.columns - c));
  }
}

}  // namespace

void NibbleGemm(const NibbleArgs& args) {
  const std::byte* packed = args.weights;
  for (int64_t column = 0; column < args.extent.columns; column += kPanelColumns) {
    int64_t row = 0;
    for (; row + kTallest <= args.extent.rows; row += kTallest)
      Tile<kTallest>(args, packed, row, column);
    for (; row + 2 <= args.extent.rows; row += 2) Tile<2>(args, packed, row, column);
    if (row < args.extent.rows) Tile<1>(args, packed, row, column);
    packed += args.blocks * (args.pairs + 1) * kPanelBytes;
  }
}

}  // namespace nnferry::cpu::NNFERRY_ISA
