#include "devices/cpu/kernels/entry_points.h"
#include "devices/cpu/kernels/epilogue.h"

#if defined(__x86_64__)
#include "devices/cpu/kernels/accumulator_x86.h"
#else
#include "devices/cpu/kernels/accumulator_arm.h"
#endif

namespace nnferry::cpu::NNFERRY_ISA {
namespace {

constexpr int64_t kPanelColumns = kPanelVectors * kLanes;

// Prefetches in each block of steps.
constexpr int kFetches = kPanelVectors / 2;

// The part of a product that one panel of weights serves.
struct Panel {
  HWY_INLINE Panel(const GemmArgs& args, int64_t column)
      : weights(args.weights + column * args.segments * args.steps * 4),
        column(column),
        columns(Least(kPanelColumns, args.extent.columns - column)) {}

  // Tiles fetch the next panel as they go, so that its first tile need not wait for memory. Each
  // takes a share by its rows, at up to a cache line in each prefetch.
  HWY_INLINE void ShareLookahead(const GemmArgs& args, int64_t first_row, int64_t block_rows) {
    const int64_t steps = args.segments * args.steps;
    const auto rows = static_cast<uint32_t>(args.extent.rows);
    const auto share = [&](int64_t some) {
      return static_cast<uint32_t>(some * kPanelColumns * 4 + rows - 1) / rows;
    };
    const bool is_last = column + columns == args.extent.columns;
    ahead = (is_last ? args.next_weights : weights + steps * kPanelColumns * 4);
    if (ahead == nullptr) {
      ahead = weights;
      return;
    }
    ahead += steps * share(first_row);
    ahead_step = Least(share(block_rows / kFetches), 64);
  }

  HWY_INLINE void Prefetch() {
    NNFERRY_UNROLL
    for (int i = 0; i < kFetches; ++i, ahead += ahead_step) __builtin_prefetch(ahead, 0, 2);
  }

  const std::byte* weights;
  int64_t column;
  int64_t columns;
  const std::byte* ahead = nullptr;
  int64_t ahead_step = 0;
};

// Smaller tiles have no loads to spare.
constexpr bool Prefetches(int rows, int vectors) { return rows > 2 && vectors > kPanelVectors / 2; }

template <Arithmetic kArithmetic>
using SumsOf = std::conditional_t<kArithmetic == Arithmetic::kFloat, Floats, Ints>;

// Eight sums are enough to hide the latency of two multipliers, and more rows would run out of
// address registers.
template <Arithmetic kArithmetic>
constexpr int TileRows(int vectors) {
  const int rows = kArithmetic == Arithmetic::kShort ? (kRegisters - vectors - 2) / vectors
                                                     : MostRows<SumsOf<kArithmetic>>(vectors);
  return rows < 8 ? rows : 8;
}

HWY_INLINE const std::byte* InputRow(const GemmArgs& args, int64_t row) {
  return args.input.data +
         (args.row_offsets != nullptr ? args.row_offsets[row] : row * args.input.pitch);
}

// kRows by kVectors sums, in registers.
template <Arithmetic kArithmetic, int kRows, int kVectors>
class Tile {
 public:
  using Steps =
      std::conditional_t<kArithmetic == Arithmetic::kShort, ShortAccumulator<kRows, kVectors>,
                         Accumulator<SumsOf<kArithmetic>, kRows, kVectors>>;
  static constexpr int kBlockSteps = Steps::kBlockSteps;

  HWY_INLINE Tile(const GemmArgs& args, Panel& panel, int64_t first_row)
      : args_(args), panel_(panel), first_row_(first_row) {}

  HWY_INLINE void Run() {
    Start();
    Accumulate();
    if constexpr (kArithmetic == Arithmetic::kQuantized) {
      StoreBytes();
    } else if constexpr (kArithmetic == Arithmetic::kDynamicRange) {
      Floats values[kCount];
      Rescale(values);
      StoreFloats(values);
    } else if constexpr (kArithmetic == Arithmetic::kShort) {
      StoreSums();
    } else {
      StoreFloats(sums_);
    }
  }

 private:
  static constexpr bool kIsFloat = kArithmetic == Arithmetic::kFloat;
  static constexpr int kCount = kRows * kVectors;
  using Sums = SumsOf<kArithmetic>;
  using Tag = hn::DFromV<Sums>;

  HWY_INLINE int64_t RowAt(int r) const { return first_row_ + r; }

  template <typename D>
  HWY_INLINE auto ByColumn(D tag, const void* array, int vector) const {
    return hn::LoadU(tag,
                     static_cast<const hn::TFromD<D>*>(array) + panel_.column + vector * kLanes);
  }

  HWY_INLINE void Start() {
    const bool has_bias = kArithmetic != Arithmetic::kDynamicRange && args_.bias != nullptr;
    NNFERRY_UNROLL
    for (int v = 0; v < kVectors; ++v) {
      const Sums bias = has_bias ? ByColumn(Tag(), args_.bias, v) : hn::Zero(Tag());
      NNFERRY_UNROLL
      for (int r = 0; r < kRows; ++r) sums_[r * kVectors + v] = bias;
    }
    if constexpr (!kIsFloat && kArithmetic != Arithmetic::kShort) {
      const auto row_term = [&](int i) {
        return hn::Set(kI32, args_.row_terms[RowAt(i / kVectors)]);
      };
      if (args_.column_terms != nullptr) {
        NNFERRY_UNROLL
        for (int i = 0; i < kCount; ++i) {
          sums_[i] += row_term(i) * ByColumn(kI32, args_.column_terms, i % kVectors);
        }
      } else if (args_.row_terms != nullptr) {
        NNFERRY_UNROLL
        for (int i = 0; i < kCount; ++i) sums_[i] += row_term(i);
      }
    }
  }

  HWY_INLINE void Accumulate() {
    const std::byte* rows[kRows];
    if (args_.row_offsets != nullptr) {
      NNFERRY_UNROLL
      for (int r = 0; r < kRows; ++r) rows[r] = args_.input.data + args_.row_offsets[RowAt(r)];
    } else {
      rows[0] = Row<std::byte>(args_.input, first_row_);
      NNFERRY_UNROLL
      for (int r = 1; r < kRows; ++r) rows[r] = rows[r - 1] + args_.input.pitch;
    }
    Steps accumulator(sums_);
    const std::byte* weights = panel_.weights;
    const int32_t* segment = args_.segment_offsets;
    const int32_t* const last_segment = segment + args_.segments;
    do {
      int64_t at = *segment;
      const int64_t end = at + args_.steps * 4;
      if constexpr (kBlockSteps > 1) {
        for (; at <= end - kBlockSteps * 4; at += kBlockSteps * 4) {
          if constexpr (Prefetches(kRows, kVectors)) panel_.Prefetch();
          accumulator.AddBlock(rows, at, weights);
          weights += kBlockSteps * kVectors * kVectorBytes;
        }
        if (at == end) continue;
      }
      do {
        if constexpr (kBlockSteps == 1 && Prefetches(kRows, kVectors)) panel_.Prefetch();
        accumulator.AddStep(rows, at, weights);
        weights += kVectors * kVectorBytes;
        at += 4;
      } while (at != end);
    } while (++segment != last_segment);
    accumulator.Finish();
  }

  HWY_INLINE void Rescale(Floats (&values)[kCount]) const {
    NNFERRY_UNROLL
    for (int i = 0; i < kCount; ++i) {
      const Floats scale = Splat(args_.row_scales[RowAt(i / kVectors)]) *
                           ByColumn(kF32, args_.column_scales, i % kVectors);
      values[i] = hn::ConvertTo(kF32, sums_[i]) * scale + ByColumn(kF32, args_.bias, i % kVectors);
    }
  }

  HWY_INLINE void StoreFloats(Floats (&values)[kCount]) const {
    const Epilogue& epilogue = args_.epilogue;
    const int64_t last_count = panel_.columns - (kVectors - 1) * kLanes;
    const auto is_last = [](int i) { return i % kVectors == kVectors - 1; };
    const auto column = [first = panel_.column](int i) { return first + i % kVectors * kLanes; };
    Activate(epilogue, values);
    if (epilogue.residual.data != nullptr) {
      NNFERRY_UNROLL
      for (int i = 0; i < kCount; ++i) {
        const float* from = Row<float>(epilogue.residual, RowAt(i / kVectors)) + column(i);
        values[i] =
            AddResidual(epilogue, values[i],
                        is_last(i) ? LoadFirst(kF32, from, last_count) : hn::LoadU(kF32, from));
      }
    }
    const Target output = args_.output;
    NNFERRY_UNROLL
    for (int i = 0; i < kCount; ++i) {
      float* to = Row<float>(output, RowAt(i / kVectors)) + column(i);
      if (is_last(i)) {
        StoreFirst(values[i], kF32, to, last_count);
      } else {
        hn::StoreU(values[i], kF32, to);
      }
    }
  }

  HWY_INLINE void StoreSums() const {
    const Target output{args_.output.data + panel_.column * 4, args_.output.pitch};
    NNFERRY_UNROLL
    for (int i = 0; i < kCount; ++i) {
      hn::StoreU(sums_[i], kI32, Row<int32_t>(output, RowAt(i / kVectors)) + i % kVectors * kLanes);
    }
  }

  // Four vectors of sums make one of bytes, so a narrow tile packs several rows at once.
  HWY_INLINE void StoreBytes() {
    constexpr int kPieces = 4 / kVectors;
    constexpr int kPieceVectors = 4 / kPieces;
    Requantize(args_.epilogue, sums_,
               [&](int i) { return ByColumn(kF32, args_.column_scales, i % kVectors); });
    const BytePacker packer(args_.epilogue.output);
    const Target output{args_.output.data + panel_.column, args_.output.pitch};
    const int64_t columns = panel_.columns;
    const bool is_unbroken = columns == kVectors * kLanes && output.pitch == columns;
    NNFERRY_UNROLL
    for (int first = 0; first < kRows; first += kPieces) {
      Ints four[4];
      NNFERRY_UNROLL
      for (int i = 0; i < 4; ++i) {
        four[i] = sums_[Least(first + i / kPieceVectors, kRows - 1) * kVectors +
                        Least(i % kPieceVectors, kVectors - 1)];
      }
      const Bytes bytes = InOrder(packer.Pack(four));
      if (kPieces > 1 && first + kPieces <= kRows && is_unbroken) {
        hn::StoreU(bytes, kU8, Row<uint8_t>(output, RowAt(first)));
        continue;
      }
      NNFERRY_UNROLL
      for (int r = first; r < first + kPieces; ++r) {
        if (r >= kRows) break;
        const auto piece = Piece<kPieces>(bytes, r - first);
        StoreFirst(piece, hn::DFromV<decltype(piece)>(), Row<uint8_t>(output, RowAt(r)), columns);
      }
    }
  }

  const GemmArgs& args_;
  Panel& panel_;
  int64_t first_row_;
  Sums sums_[kCount];
};

// Covers the rows from `row` to `end`, which is at least kRows. The last tile may overlap others.
template <Arithmetic kArithmetic, int kRows, int kVectors>
HWY_NOINLINE HWY_FLATTEN void RunTiles(const GemmArgs& args, int64_t column, int64_t row,
                                       int64_t end) {
  using OneTile = Tile<kArithmetic, kRows, kVectors>;
  Panel panel(args, column);
  if constexpr (Prefetches(kRows, kVectors)) {
    panel.ShareLookahead(args, row, kRows * OneTile::kBlockSteps);
  }
  for (; row < end; row += kRows) OneTile(args, panel, Least(row, end - kRows)).Run();
}

template <Arithmetic kArithmetic, int kVectors = kPanelVectors>
void RunPanel(const GemmArgs& args, int64_t column) {
  if constexpr (kVectors > 1) {
    if (args.extent.columns - column <= (kVectors - 1) * kLanes)
      return RunPanel<kArithmetic, kVectors - 1>(args, column);
  }
  constexpr int kTall = TileRows<kArithmetic>(kVectors);
  constexpr int kShort = kTall > 4 ? 4 : 2;
  const int64_t rows = args.extent.rows;
  int64_t done = 0;
  if (rows >= kTall) {
    done = rows % kTall > kShort ? rows : rows - rows % kTall;
    RunTiles<kArithmetic, kTall, kVectors>(args, column, 0, done);
  }
  if (rows >= kShort && rows - done > 1) {
    const int64_t end = (rows - done) % kShort == 1 ? rows - 1 : rows;
    RunTiles<kArithmetic, kShort, kVectors>(args, column, done, end);
    done = end;
  }
  if (done < rows) RunTiles<kArithmetic, 1, kVectors>(args, column, done, rows);
}

}  // namespace

void Gemm(const GemmArgs& args) {
  static constexpr decltype(&RunPanel<Arithmetic::kFloat>) kByArithmetic[] = {
      RunPanel<Arithmetic::kFloat>, RunPanel<Arithmetic::kQuantized>,
      RunPanel<Arithmetic::kDynamicRange>, RunPanel<Arithmetic::kShort>};
  const auto run = kByArithmetic[static_cast<int>(args.arithmetic)];
  for (int64_t column = 0; column < args.extent.columns; column += kPanelColumns) run(args, column);
}

HWY_FLATTEN void RowSums(const GemmArgs& args, int64_t length, int32_t factor, int32_t* sums) {
  const auto ones = DotWeights(hn::Set(kI32, 0x01010101));
  // Dot takes its offset off the zeros that fill a last vector too.
  const int64_t vectors = args.segments * ((length + kVectorBytes - 1) / kVectorBytes);
  const auto offsets =
      hn::Set(kFourInts, static_cast<int32_t>(vectors * kVectorBytes * kDotInputOffset));
  for (int64_t row = 0; row < args.extent.rows; row += 4) {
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
          partial[r] =
              Dot(partial[r], DotInputs(LoadFirst(kU8, rows[r] + start + at, bytes)), ones);
        }
      });
    }
    const auto totals = CombineLanesOfFour(partial, [](auto a, auto b) { return a + b; });
    StoreFirst((totals + offsets) * hn::Set(kFourInts, factor), kFourInts, sums + row, count);
  }
}

}  // namespace nnferry::cpu::NNFERRY_ISA
