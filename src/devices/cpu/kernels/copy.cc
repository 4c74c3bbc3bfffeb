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

// Between kPlanes rows and one run in which their elements alternate, as an image's colours do.
template <typename T, int kPlanes, bool kInterleave>
HWY_FLATTEN void Weave(Source input, Target output, int64_t count) {
  const hn::ScalableTag<T> tag;
  constexpr int64_t kStep = kVectorBytes / sizeof(T);
  for (int64_t next = 0; next < count; next += kStep) {
    // The last vector overlaps the one before.
    const int64_t at = Least(next, count - kStep);
    hn::Vec<decltype(tag)> v[4];
    if constexpr (kInterleave) {
      NNFERRY_UNROLL
      for (int i = 0; i < kPlanes; ++i) v[i] = hn::LoadU(tag, Row<T>(input, i) + at);
      T* to = Row<T>(output, 0) + at * kPlanes;
      if constexpr (kPlanes == 2) hn::StoreInterleaved2(v[0], v[1], tag, to);
      if constexpr (kPlanes == 3) hn::StoreInterleaved3(v[0], v[1], v[2], tag, to);
      if constexpr (kPlanes == 4) hn::StoreInterleaved4(v[0], v[1], v[2], v[3], tag, to);
    } else {
      const T* from = Row<T>(input, 0) + at * kPlanes;
      if constexpr (kPlanes == 2) hn::LoadInterleaved2(tag, from, v[0], v[1]);
      if constexpr (kPlanes == 3) hn::LoadInterleaved3(tag, from, v[0], v[1], v[2]);
      if constexpr (kPlanes == 4) hn::LoadInterleaved4(tag, from, v[0], v[1], v[2], v[3]);
      NNFERRY_UNROLL
      for (int i = 0; i < kPlanes; ++i) hn::StoreU(v[i], tag, Row<T>(output, i) + at);
    }
  }
}

template <typename T, int kPlanes = 4>
void TransposeAnyShape(Source input, Target output, Extent extent) {
  constexpr int64_t kSize = sizeof(T);
  const bool aligned = (reinterpret_cast<uintptr_t>(input.data) | input.pitch) % kSize == 0;
  if (aligned && extent.rows == kPlanes && output.pitch == kPlanes * kSize &&
      extent.columns * kSize >= kVectorBytes) {
    Weave<T, kPlanes, true>(input, output, extent.columns);
  } else if (aligned && extent.columns == kPlanes && input.pitch == kPlanes * kSize &&
             extent.rows * kSize >= kVectorBytes) {
    Weave<T, kPlanes, false>(input, output, extent.rows);
  } else if constexpr (kPlanes > 2) {
    TransposeAnyShape<T, kPlanes - 1>(input, output, extent);
  } else {
    TransposeElements<T>(input, output, extent);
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
  (element_bytes == 1 ? TransposeAnyShape<uint8_t> : TransposeAnyShape<int32_t>)(input, output,
                                                                                 extent);
}

}  // namespace nnferry::cpu::NNFERRY_ISA
