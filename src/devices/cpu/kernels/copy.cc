#include "devices/cpu/kernels/entry_points.h"
#include "devices/cpu/kernels/vectors.h"

namespace nnferry::cpu::NNFERRY_ISA {

HWY_FLATTEN void Copy(Source input, const int32_t* row_offsets, Target output, Extent extent) {
  // Below this, calling memcpy costs more than it saves.
  constexpr int64_t kLongRow = 1024;
  const int64_t bytes = extent.columns;
  for (int64_t row = 0; row < extent.rows; ++row) {
    const auto* from = reinterpret_cast<const uint8_t*>(
        input.data + (row_offsets != nullptr ? row_offsets[row] : row * input.pitch));
    auto* to = Row<uint8_t>(output, row);
    if (bytes < kVectorBytes) {
      CopyFew(to, from, bytes);
    } else if (bytes < kLongRow) {
      const int64_t last = bytes - kVectorBytes;
      for (int64_t at = 0; at < last; at += kVectorBytes)
        hn::StoreU(hn::LoadU(kU8, from + at), kU8, to + at);
      hn::StoreU(hn::LoadU(kU8, from + last), kU8, to + last);
    } else {
      std::memcpy(to, from, bytes);
    }
  }
}

HWY_FLATTEN void Transpose(Source input, Target output, Extent extent) {
  constexpr int kBlocks = kLanes / 4;
  // Each output row is written in order, and each input line is used up while it is in cache.
  constexpr int64_t kBandRows = 64;
  for (int64_t band = 0; band < extent.rows; band += kBandRows) {
    const int64_t band_rows = Least(kBandRows, extent.rows - band);
    ForEachVector(extent.columns, [&](int64_t column, int64_t columns) {
      ForEachVector<4>(band_rows, [&](int64_t at, auto rows) {
        Ints block[4];
        NNFERRY_UNROLL for (int r = 0; r < 4; ++r) {
          // As bytes, since words of packed int8 weights need not be aligned.
          const auto* from = Row<uint8_t>(input, band + at + Least(r, rows - 1)) + column * 4;
          block[r] = hn::BitCast(kI32, LoadFirst(kU8, from, columns * 4));
        }
        TransposeBlocks(block);
        NNFERRY_UNROLL for (int c = 0; c < kLanes; ++c) {
          if (c >= columns) break;
          StoreFirst(Piece<kBlocks>(block[c % 4], c / 4), kFourInts,
                     Row<int32_t>(output, column + c) + band + at, rows);
        }
      });
    });
  }
}

}  // namespace nnferry::cpu::NNFERRY_ISA
