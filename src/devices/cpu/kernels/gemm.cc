#include "devices/cpu/kernels/entry_points.h"
#include "devices/cpu/kernels/gemm_tile.h"

#if NNFERRY_AVX512
#include "devices/cpu/kernels/accumulator_avx512.h"
#endif

namespace nnferry::cpu::NNFERRY_ISA {
namespace {

// Eight sums are enough to hide the latency of two multipliers, and more rows would run out of
// address registers.
template <Arithmetic kArithmetic>
constexpr int TileRows(int vectors) {
  const int rows = IsPaired(kArithmetic)    ? (kRegisters - 2 * vectors - 4) / vectors
                   : HasShorts(kArithmetic) ? (kRegisters - vectors - 2) / vectors
                                            : MostRows<SumsOf<kArithmetic>>(vectors);
  return rows < 8 ? rows : 8;
}

// Covers the rows from `row` to `end`, which is at least a tile's. The last may overlap others.
template <typename OneTile>
HWY_NOINLINE HWY_FLATTEN void RunTiles(const GemmArgs& args, int64_t column, int64_t row,
                                       int64_t end) {
  constexpr int kRows = OneTile::kHeight;
  Panel panel(args, column, OneTile::kWidth);
  if constexpr (OneTile::kFetches > 0) {
    panel.ShareLookahead(
        args, OneTile::kWidth, row,
        (kRows * OneTile::kBlockSteps + OneTile::kFetches - 1) / OneTile::kFetches);
  }
  for (; row < end; row += kRows) OneTile(*Opaque(&args), panel, Least(row, end - kRows)).Run();
}

template <Arithmetic kArithmetic, int kVectors>
HWY_INLINE void RunTallTiles(const GemmArgs& args, int64_t column, int64_t end) {
  constexpr int kRows = TileRows<kArithmetic>(kVectors);
#if NNFERRY_AVX512
  if constexpr (kArithmetic == Arithmetic::kFloat ||
                (kArithmetic == Arithmetic::kQuantized && kHasDot)) {
    using Sums = SumsOf<kArithmetic>;
    const bool is_half_full = args.extent.columns - column <= kVectors * kLanes - kLanes / 2;
    if constexpr (kVectors > 1) {
      using Shared =
          Tile<kArithmetic, kRows, kVectors, SharedTailAccumulator<Sums, kRows, kVectors>>;
      if (is_half_full) return RunTiles<Shared>(args, column, 0, end);
    } else {
      using Half = Tile<kArithmetic, kRows, 1, TwoStepAccumulator<Sums, kRows, true>>;
      using Full = Tile<kArithmetic, kRows, 1, TwoStepAccumulator<Sums, kRows, false>>;
      if (args.steps > 1)
        return (is_half_full ? RunTiles<Half> : RunTiles<Full>)(args, column, 0, end);
    }
  }
#endif
  RunTiles<Tile<kArithmetic, kRows, kVectors>>(args, column, 0, end);
}

template <Arithmetic kArithmetic, int kVectors>
HWY_INLINE void RunRows(const GemmArgs& args, int64_t column) {
  constexpr int kTall = TileRows<kArithmetic>(kVectors);
  constexpr int kShort = kTall > 4 ? 4 : 2;
  const int64_t rows = args.extent.rows;
  // One row left over, as from 7 by 7 pixels, would wait on its own few sums. Tiles that are one
  // row lower make it up, for the commonest panels.
  constexpr int kLower = kTall - 1;
  if constexpr (NNFERRY_AVX512 && kVectors == (kArithmetic == Arithmetic::kPairedFloat ? 2 : 4) &&
                kLower > kShort) {
    if (const int64_t tall = rows - kLower * kLower; tall >= 0 && tall % kTall == 0) {
      if (tall > 0) RunTallTiles<kArithmetic, kVectors>(args, column, tall);
      return RunTiles<Tile<kArithmetic, kLower, kVectors>>(args, column, tall, rows);
    }
  }
  int64_t done = rows >= kTall && rows % kTall > kShort ? rows : rows - rows % kTall;
  // Best of all, a few short tiles make up the rest exactly.
  NNFERRY_UNROLL
  for (int rest = 4 * kShort; rest >= 0; rest -= kShort) {
    if (rows >= rest && (rows - rest) % kTall == 0) done = rows - rest;
  }
  if (done > 0) RunTallTiles<kArithmetic, kVectors>(args, column, done);
  if (rows >= kShort && rows - done > 1) {
    const int64_t end = (rows - done) % kShort == 1 ? rows - 1 : rows;
    RunTiles<Tile<kArithmetic, kShort, kVectors>>(args, column, done, end);
    done = end;
  }
  if (done < rows) RunTiles<Tile<kArithmetic, 1, kVectors>>(args, column, done, rows);
}

template <Arithmetic kArithmetic, int kVectors = kPanelVectors>
void RunPanel(const GemmArgs& args, int64_t column) {
  if constexpr (kVectors > 1) {
    if (args.extent.columns - column <= (kVectors - 1) * kLanes)
      return RunPanel<kArithmetic, kVectors - 1>(args, column);
  }
  if constexpr (kArithmetic == Arithmetic::kPairedFloat && kVectors == 4) {
    RunPanel<kArithmetic, 2>(args, column);
    RunPanel<kArithmetic, 2>(args, column + 2 * kLanes);
  } else {
    RunRows<kArithmetic, kVectors>(args, column);
  }
}

// A single row takes so little time that the calls would show.
template <Arithmetic kArithmetic>
HWY_FLATTEN int64_t RunWholePanelsOfOneRow(const GemmArgs& args) {
  int64_t column = 0;
  for (; column + kPanelColumns <= args.extent.columns; column += kPanelColumns) {
    Panel panel(args, column, kPanelColumns);
    Tile<kArithmetic, 1, kPanelVectors>(args, panel, 0).Run();
  }
  return column;
}

template <Arithmetic kArithmetic>
void RunPanels(const GemmArgs& args) {
  int64_t column = 0;
  if constexpr (!IsPaired(kArithmetic)) {
    if (args.extent.rows == 1) column = RunWholePanelsOfOneRow<kArithmetic>(args);
  }
  for (; column < args.extent.columns; column += kPanelColumns) {
    if (kArithmetic != Arithmetic::kQuantized || !ShallowGemm(args, column))
      RunPanel<kArithmetic>(args, column);
  }
}

}  // namespace

void Gemm(const GemmArgs& args) {
  static constexpr decltype(&RunPanels<Arithmetic::kFloat>) kByArithmetic[] = {
      RunPanels<Arithmetic::kFloat>,        RunPanels<Arithmetic::kQuantized>,
      RunPanels<Arithmetic::kDynamicRange>, RunPanels<Arithmetic::kShort>,
      RunPanels<Arithmetic::kNarrowed>,     RunPanels<Arithmetic::kPairedFloat>,
      RunPanels<Arithmetic::kPairedShort>};
  kByArithmetic[static_cast<int>(args.arithmetic)](args);
}

}  // namespace nnferry::cpu::NNFERRY_ISA
