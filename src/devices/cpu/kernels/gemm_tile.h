#pragma once

#include "devices/cpu/kernels/epilogue.h"
#include "devices/cpu/kernels/gemm_rows.h"

#if defined(__x86_64__)
#include "devices/cpu/kernels/accumulator_x86.h"
#else
#include "devices/cpu/kernels/accumulator_arm.h"
#endif

namespace nnferry::cpu::NNFERRY_ISA {

// The part of a product that one panel of weights serves.
struct Panel {
  HWY_INLINE Panel(const GemmArgs& args, int64_t column, int64_t width)
      : weights(args.weights + column * args.segments * args.steps * 4),
        column(column),
        columns(Least(width, args.extent.columns - column)) {}

  // Tiles fetch the next panel as they go, so that its first tile need not wait for memory. Each
  // takes a share by its rows, at up to a cache line in each prefetch.
  HWY_INLINE void ShareLookahead(const GemmArgs& args, int64_t width, int64_t first_row,
                                 int64_t rows_per_fetch) {
    const int64_t steps = args.segments * args.steps;
    const auto rows = static_cast<uint32_t>(args.extent.rows);
    const auto share = [&](int64_t some) {
      return static_cast<uint32_t>(some * width * 4 + rows - 1) / rows;
    };
    const bool is_last = column + columns == args.extent.columns;
    ahead = (is_last ? args.next_weights : weights + steps * width * 4);
    if (ahead == nullptr) {
      ahead = weights;
      return;
    }
    ahead += steps * share(first_row);
    ahead_step = Least(share(rows_per_fetch), 64);
  }

  template <int kFetches>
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

constexpr bool IsPaired(Arithmetic arithmetic) { return arithmetic >= Arithmetic::kPairedFloat; }

constexpr bool HasShorts(Arithmetic arithmetic) {
  return arithmetic == Arithmetic::kShort || arithmetic == Arithmetic::kNarrowed;
}

template <Arithmetic kArithmetic>
using SumsOf =
    std::conditional_t<kArithmetic == Arithmetic::kFloat || kArithmetic == Arithmetic::kPairedFloat,
                       Floats, Ints>;

template <Arithmetic kArithmetic, int kRows, int kVectors, typename Sums = SumsOf<kArithmetic>>
using AccumulatorOf = std::conditional_t<
    IsPaired(kArithmetic), PairingAccumulator<Sums, kRows, kVectors>,
    std::conditional_t<HasShorts(kArithmetic), WordAccumulator<Sums, kRows, kVectors>,
                       Accumulator<Sums, kRows, kVectors>>>;

// kRows by kVectors sums, in registers.
template <Arithmetic kArithmetic, int kRows, int kVectors,
          typename Steps = AccumulatorOf<kArithmetic, kRows, kVectors>>
class Tile {
 public:
  static constexpr int kHeight = kRows;
  static constexpr int64_t kWidth = kVectors * kLanes;
  static constexpr int kBlockSteps = Steps::kBlockSteps;
  // Prefetches in each block of steps. Small tiles have no loads to spare.
  static constexpr int kFetches = kRows <= 2                     ? 0
                                  : IsPaired(kArithmetic)        ? kVectors
                                  : kVectors > kPanelVectors / 2 ? kPanelVectors / 2
                                                                 : 0;

  HWY_INLINE Tile(const GemmArgs& args, Panel& panel, int64_t first_row)
      : args_(args), panel_(panel), first_row_(first_row) {}

  HWY_INLINE void Run() {
    Start();
    Accumulate();
    first_row_ = Opaque(first_row_);
    if constexpr (kArithmetic == Arithmetic::kQuantized) {
      StoreBytes();
    } else if constexpr (kIsRescaled) {
      Floats values[kCount];
      Rescale(values);
      StoreFloats(values);
    } else if constexpr (kArithmetic == Arithmetic::kFloat) {
      StoreFloats(sums_);
    } else {
      StoreSums();
    }
  }

 private:
  static constexpr bool kIsRescaled = kArithmetic == Arithmetic::kDynamicRange ||
                                      kArithmetic == Arithmetic::kNarrowed ||
                                      kArithmetic == Arithmetic::kPairedFloat;
  static constexpr int kCount = kRows * kVectors;
  using Sums = SumsOf<kArithmetic>;
  using Tag = hn::DFromV<Sums>;

  template <typename D>
  HWY_INLINE auto ByColumn(D tag, const void* array, int vector) const {
    return hn::LoadU(tag,
                     static_cast<const hn::TFromD<D>*>(array) + panel_.column + vector * kLanes);
  }

  template <typename V>
  HWY_INLINE V ByRow(const void* array, int row) const {
    return BroadcastStep<V>(static_cast<const std::byte*>(array) + first_row_ * 4 + row * 4);
  }

  // Calls body(row of the tile, where its first column lies).
  template <typename T, typename Rows, typename Body>
  HWY_INLINE void ForEachRow(const Rows rows, const Body& body) const {
    auto* at = rows.data + first_row_ * rows.pitch + panel_.column * sizeof(T);
    NNFERRY_UNROLL
    for (int r = 0; r < kRows; ++r) {
      if (r > 0) at = Opaque(at + rows.pitch);
      body(r, reinterpret_cast<T*>(at));
    }
  }

  HWY_INLINE void Start() {
    const bool has_bias = !kIsRescaled && !IsPaired(kArithmetic) && args_.bias != nullptr;
    NNFERRY_UNROLL
    for (int v = 0; v < kVectors; ++v) {
      const Sums bias = has_bias ? ByColumn(Tag(), args_.bias, v) : hn::Zero(Tag());
      NNFERRY_UNROLL
      for (int r = 0; r < kRows; ++r) sums_[r * kVectors + v] = bias;
    }
    if constexpr (kArithmetic != Arithmetic::kFloat && !HasShorts(kArithmetic)) {
      const auto row_term = [&](int i) { return ByRow<Sums>(args_.row_terms, i / kVectors); };
      if (args_.column_terms != nullptr) {
        NNFERRY_UNROLL
        for (int i = 0; i < kCount; ++i) {
          const Sums column_term = ByColumn(Tag(), args_.column_terms, i % kVectors);
          sums_[i] = IsPaired(kArithmetic) ? row_term(i) + column_term
                                           : sums_[i] + row_term(i) * column_term;
        }
      } else if (!IsPaired(kArithmetic) && args_.row_terms != nullptr) {
        NNFERRY_UNROLL
        for (int i = 0; i < kCount; ++i) sums_[i] += row_term(i);
      }
    }
  }

  HWY_INLINE void Accumulate() {
    const std::byte* rows[kRows];
    if (args_.row_offsets != nullptr) {
      const int32_t* offsets = Opaque(args_.row_offsets + first_row_);
      NNFERRY_UNROLL
      for (int r = 0; r < kRows; ++r) rows[r] = args_.input.data + offsets[r];
    } else {
      rows[0] = Row<std::byte>(args_.input, first_row_);
      NNFERRY_UNROLL
      for (int r = 1; r < kRows; ++r) rows[r] = Opaque(rows[r - 1] + args_.input.pitch);
    }
    Steps accumulator(sums_);
    const std::byte* weights = panel_.weights;
    const int32_t* segment = args_.segment_offsets;
    const int32_t* const last_segment = segment + args_.segments;
    do {
      int64_t at = *segment;
      const int64_t end = at + args_.steps * 4;
      if constexpr (kBlockSteps > 1) {
        const bool has_blocks = !IsPaired(kArithmetic) || args_.column_terms != nullptr;
        for (; has_blocks && at <= end - kBlockSteps * 4; at += kBlockSteps * 4) {
          panel_.Prefetch<kFetches>();
          accumulator.AddBlock(rows, at, weights);
          weights += kBlockSteps * kVectors * kVectorBytes;
        }
        if (at == end) continue;
      }
      do {
        if constexpr (kBlockSteps == 1) panel_.Prefetch<kFetches>();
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
      const Floats scale = ByRow<Floats>(args_.row_scales, i / kVectors) *
                           ByColumn(kF32, args_.column_scales, i % kVectors);
      const Floats bias = ByColumn(kF32, args_.bias, i % kVectors);
      if constexpr (IsPaired(kArithmetic)) {
        values[i] = hn::MulAdd(sums_[i], scale, bias);
      } else {
        values[i] = hn::MulAdd(hn::ConvertTo(kF32, sums_[i]), scale, bias);
      }
    }
  }

  HWY_INLINE void StoreFloats(Floats (&values)[kCount]) const {
    const Epilogue& epilogue = args_.epilogue;
    constexpr int kLast = kVectors - 1;
    const int64_t last_count = panel_.columns - kLast * kLanes;
    Activate(epilogue, values);
    if (epilogue.residual.data != nullptr) {
      ForEachRow<const float>(epilogue.residual, [&](int r, const float* from) {
        NNFERRY_UNROLL
        for (int v = 0; v < kVectors; ++v, from += kLanes) {
          values[r * kVectors + v] +=
              v == kLast ? LoadFirst(kF32, from, last_count) : hn::LoadU(kF32, from);
        }
      });
      Clamp(epilogue.residual_clamp, values);
    }
    ForEachRow<float>(args_.output, [&](int r, float* to) {
      NNFERRY_UNROLL
      for (int v = 0; v < kLast; ++v) hn::StoreU(values[r * kVectors + v], kF32, to + v * kLanes);
      if constexpr (requires { requires Steps::kIsHalfFull; }) {
        // A wider store would reach into more cache lines, whatever its mask.
        StoreFirst(Piece<2>(values[r * kVectors + kLast], 0), hn::Half<hn::DFromV<Floats>>(),
                   to + kLast * kLanes, last_count);
      } else {
        StoreFirst(values[r * kVectors + kLast], kF32, to + kLast * kLanes, last_count);
      }
    });
  }

  HWY_INLINE void StoreSums() const {
    ForEachRow<int32_t>(args_.output, [&](int r, int32_t* to) {
      NNFERRY_UNROLL
      for (int v = 0; v < kVectors; ++v) hn::StoreU(sums_[r * kVectors + v], kI32, to + v * kLanes);
    });
  }

  // Four vectors of sums make one of bytes, so a narrow tile packs several rows at once.
  HWY_INLINE void StoreBytes() {
    constexpr int kPieces = 4 / kVectors;
    constexpr int kPieceVectors = 4 / kPieces;
    constexpr int kPacks = (kRows + kPieces - 1) / kPieces;
    Bytes bytes[kPacks];
    Requantize(
        args_.epilogue.rounding, BytePacker(args_.epilogue.output), sums_,
        [&](int i) { return ByColumn(kF32, args_.column_scales, i % kVectors); },
        [&](const auto& pack) {
          NNFERRY_UNROLL
          for (int p = 0; p < kPacks; ++p) {
            Ints four[4];
            NNFERRY_UNROLL
            for (int i = 0; i < 4; ++i) {
              four[i] = sums_[Least(p * kPieces + i / kPieceVectors, kRows - 1) * kVectors +
                              Least(i % kPieceVectors, kVectors - 1)];
            }
            bytes[p] = InOrder(pack(four));
          }
        });
    const int64_t columns = panel_.columns;
    if (kPieces > 1 && kRows % kPieces == 0 && columns == kWidth && args_.output.pitch == kWidth) {
      auto* to = Row<uint8_t>(args_.output, first_row_);
      NNFERRY_UNROLL
      for (int p = 0; p < kPacks; ++p) hn::StoreU(bytes[p], kU8, to + p * kVectorBytes);
      return;
    }
    ForEachRow<uint8_t>(args_.output, [&](int r, uint8_t* to) {
      const auto piece = Piece<kPieces>(bytes[r / kPieces], r % kPieces);
      StoreFirst(piece, hn::DFromV<decltype(piece)>(), to, columns);
    });
  }

  const GemmArgs& args_;
  Panel& panel_;
  int64_t first_row_;
  Sums sums_[kCount];
};

}  // namespace nnferry::cpu::NNFERRY_ISA
