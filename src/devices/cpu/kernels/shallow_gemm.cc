#include "devices/cpu/kernels/entry_points.h"
#include "devices/cpu/kernels/epilogue.h"
#include "devices/cpu/kernels/gemm_rows.h"

// Quantised products of so few steps that a tile would spend much of its time starting and
// finishing. Here the weights stay in registers, and each few rows' epilogue overlaps the next's
// dot products.
namespace nnferry::cpu::NNFERRY_ISA {

#if defined(__AVX512VNNI__)
namespace {

template <int kSegments, int kSteps, int kVectors, bool kIsRectified>
HWY_NOINLINE HWY_FLATTEN void RunResident(const GemmArgs& args, int64_t column, int64_t begin,
                                          int64_t end) {
  // Four vectors of sums make one of bytes.
  constexpr int kRows = 4 / kVectors;
  constexpr int kAllSteps = kSegments * kSteps;
  Ints weights[kAllSteps * kVectors];
  NNFERRY_UNROLL
  for (int i = 0; i < kAllSteps * kVectors; ++i) {
    weights[i] = hn::Load(
        kI32, reinterpret_cast<const int32_t*>(args.weights) + column * kAllSteps + i * kLanes);
  }
  Ints bias[kVectors];
  Floats multipliers[kVectors];
  NNFERRY_UNROLL
  for (int v = 0; v < kVectors; ++v) {
    bias[v] = hn::LoadU(kI32, static_cast<const int32_t*>(args.bias) + column + v * kLanes);
    multipliers[v] = hn::LoadU(kF32, args.column_scales + column + v * kLanes);
  }
  int64_t segments[kSegments];
  NNFERRY_UNROLL
  for (int i = 0; i < kSegments; ++i)
    segments[i] = args.segment_offsets[i] - args.segment_offsets[0];

  // Copies, which no store can change.
  const Source input{args.input.data + args.segment_offsets[0], args.input.pitch};
  const int64_t output_pitch = args.output.pitch;
  const int32_t* row_offsets = args.row_offsets;
  const auto* row_terms = static_cast<const int32_t*>(args.row_terms);
  const int64_t columns = Least(kVectors * kLanes, args.extent.columns - column);
  const bool is_unbroken = columns == kVectors * kLanes && output_pitch == columns;
  const BytePacker packer(args.epilogue.output);

  const std::byte* dense = Row<std::byte>(input, begin);
  auto* to = Row<uint8_t>(args.output, begin) + column;
  for (int64_t first = begin; first < end; first = Opaque(first + kRows)) {
    Ints sums[4];
    NNFERRY_UNROLL
    for (int i = 0; i < 4; ++i) sums[i] = bias[i % kVectors];
    if (row_terms != nullptr) {
      NNFERRY_UNROLL
      for (int i = 0; i < 4; ++i) sums[i] += hn::Set(kI32, row_terms[first + i / kVectors]);
    }
    const std::byte* rows[kRows];
    NNFERRY_UNROLL
    for (int r = 0; r < kRows; ++r, dense = Opaque(dense + input.pitch)) {
      rows[r] = kSegments > 1 ? input.data + row_offsets[first + r] : dense;
    }
    NNFERRY_UNROLL
    for (int segment = 0; segment < kSegments; ++segment) {
      NNFERRY_UNROLL
      for (int r = 0; r < kRows; ++r) {
        const std::byte* from = segment == 0 ? rows[r] : Opaque(rows[r] + segments[segment]);
        NNFERRY_UNROLL
        for (int i = 0; i < kSteps * kVectors; ++i) {
          Ints& sum = sums[r * kVectors + i % kVectors];
          sum = Dot(sum, hn::BitCast(kU8, BroadcastStep<Ints>(from + i / kVectors * 4)),
                    weights[segment * kSteps * kVectors + i]);
        }
      }
    }
    const Bytes bytes =
        InOrder(RequantizeFour(kIsRectified ? Rounding::kRectified : Rounding::kPlain, packer, sums,
                               [&](int i) { return multipliers[i % kVectors]; }));
    if (kRows > 1 && is_unbroken) {
      hn::StoreU(bytes, kU8, to);
      to += kVectorBytes;
      continue;
    }
    NNFERRY_UNROLL
    for (int r = 0; r < kRows; ++r, to = Opaque(to + output_pitch)) {
      const auto piece = Piece<kRows>(bytes, r);
      StoreFirst(piece, hn::DFromV<decltype(piece)>(), to, columns);
    }
  }
}

template <int kSegments, int kSteps, int kVectors = kPanelVectors>
bool TryWidths(const GemmArgs& args, int64_t column) {
  constexpr int kMostWeights = 24;
  if constexpr (kSegments * kSteps * kVectors <= kMostWeights) {
    if (Least(kPanelColumns, args.extent.columns - column + kLanes - 1) / kLanes == kVectors) {
      const auto run = args.epilogue.rounding == Rounding::kRectified
                           ? RunResident<kSegments, kSteps, kVectors, true>
                           : RunResident<kSegments, kSteps, kVectors, false>;
      // The last few rows overlap those before.
      const int64_t rows = args.extent.rows;
      const int64_t rest = rows % (4 / kVectors);
      run(args, column, 0, rows - rest);
      if (rest > 0) run(args, column, rows - 4 / kVectors, rows);
      return true;
    }
  }
  if constexpr (kVectors > 1) return TryWidths<kSegments, kSteps, kVectors / 2>(args, column);
  return false;
}

template <int kSegments, int... kSteps>
bool TrySteps(const GemmArgs& args, int64_t column) {
  return args.segments == kSegments && (args.row_offsets != nullptr) == (kSegments > 1) &&
         ((args.steps == kSteps && TryWidths<kSegments, kSteps>(args, column)) || ...);
}

}  // namespace

bool ShallowGemm(const GemmArgs& args, int64_t column) {
  constexpr int64_t kLeastRows = 16;
  if (args.extent.rows < kLeastRows || args.column_terms != nullptr ||
      args.epilogue.rounding == Rounding::kSaturated) {
    return false;
  }
  // Up to 32 channels of one pixel, or a 3 by 3 window on up to four.
  return TrySteps<1, 1, 2, 3, 4, 5, 6, 7, 8>(args, column) || TrySteps<3, 1, 2, 3>(args, column);
}
#else
bool ShallowGemm(const GemmArgs& /*args*/, int64_t /*column*/) { return false; }
#endif

}  // namespace nnferry::cpu::NNFERRY_ISA
