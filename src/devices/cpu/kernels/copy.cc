#include "devices/cpu/kernels/entry_points.h"
#include "devices/cpu/kernels/vectors.h"

namespace nnferry::cpu::NNFERRY_ISA {

namespace {

template <typename CopyRow>
HWY_INLINE void CopyRows(Source input, const int32_t* row_offsets, Target output, int64_t rows,
                         const CopyRow& copy) {
  if (row_offsets != nullptr) {
    for (int64_t row = 0; row < rows; ++row)
      copy(Row<std::byte>(output, row), input.data + row_offsets[row]);
  } else {
    _Pragma("GCC unroll 4")
    for (int64_t row = 0; row < rows; ++row)
      copy(Row<std::byte>(output, row), Row<std::byte>(input, row));
  }
}

// Moves pieces of the largest size that fits in a row. The last may overlap the one before.
template <int64_t kPiece = kVectorBytes>
HWY_INLINE void CopyInPieces(Source input, const int32_t* row_offsets, Target output,
                             Extent extent) {
  const int64_t last = extent.columns - kPiece;
  if constexpr (kPiece > 1) {
    if (last < 0) return CopyInPieces<kPiece / 2>(input, row_offsets, output, extent);
  }
  const auto move = [](std::byte* to, const std::byte* from) {
    const hn::FixedTag<uint8_t, kPiece> tag;
    hn::StoreU(hn::LoadU(tag, reinterpret_cast<const uint8_t*>(from)), tag,
               reinterpret_cast<uint8_t*>(to));
  };
  if (last == 0) return CopyRows(input, row_offsets, output, extent.rows, move);
  CopyRows(input, row_offsets, output, extent.rows, [&](std::byte* to, const std::byte* from) {
    move(to, from);
    for (int64_t at = kPiece; kPiece == kVectorBytes && at < last; at += kPiece)
      move(to + at, from + at);
    move(to + last, from + last);
  });
}

// Transposes blocks of four vectors of words. A word is one float, or the bytes of four rows.
template <typename T>
HWY_FLATTEN void TransposeElements(Source input, Target output, Extent extent) {
  constexpr int kWordRows = 4 / sizeof(T);
  const hn::Full128<T> piece;
  // Each output row is written in order, and each input line is used up while it is in cache.
  constexpr int64_t kBandRows = 64;
  for (int64_t band = 0; band < extent.rows; band += kBandRows) {
    ForEachVector(extent.columns, [&](int64_t column, int64_t columns) {
      ForEachVector<4 * kWordRows>(
          Least(kBandRows, extent.rows - band), [&](int64_t at, auto rows) {
            const auto load = [&](int r) {
              // As bytes, since words of packed int8 weights need not be aligned.
              const auto* from =
                  Row<uint8_t>(input, band + at + Least(r, rows - 1)) + column * sizeof(T);
              return kWordRows == 1 ? hn::BitCast(kI32, LoadFirst(kU8, from, columns * 4))
                                    : LoadWidened(from, columns);
            };
            Ints block[4];
            NNFERRY_UNROLL
            for (int word = 0; word < 4; ++word) {
              block[word] = load(word * kWordRows);
              if constexpr (kWordRows == 4) {
                block[word] |= hn::ShiftLeft<8>(load(word * 4 + 1)) |
                               hn::ShiftLeft<16>(load(word * 4 + 2)) |
                               hn::ShiftLeft<24>(load(word * 4 + 3));
              }
            }
            TransposeBlocks(block);
            NNFERRY_UNROLL
            for (int c = 0; c < kLanes; ++c) {
              if (c >= columns) break;
              StoreFirst(hn::BitCast(piece, Piece<kLanes / 4>(block[c % 4], c / 4)), piece,
                         Row<T>(output, column + c) + band + at, rows);
            }
          });
    });
  }
}

}  // namespace

HWY_FLATTEN void Copy(Source input, const int32_t* row_offsets, Target output, Extent extent) {
  // Below this, calling memcpy costs more than it saves.
  constexpr int64_t kLongRow = 1024;
  if (extent.columns >= kLongRow) {
    CopyRows(input, row_offsets, output, extent.rows,
             [&](std::byte* to, const std::byte* from) { std::memcpy(to, from, extent.columns); });
  } else if (extent.columns > 0) {
    CopyInPieces(input, row_offsets, output, extent);
  }
}

void Transpose(int64_t element_bytes, Source input, Target output, Extent extent) {
  (element_bytes == 1 ? TransposeElements<uint8_t> : TransposeElements<int32_t>)(input, output,
                                                                                 extent);
}

}  // namespace nnferry::cpu::NNFERRY_ISA
