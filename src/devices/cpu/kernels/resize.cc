#include "devices/cpu/kernels/bytes.h"
#include "devices/cpu/kernels/entry_points.h"

namespace nnferry::cpu::NNFERRY_ISA {
namespace {

// Without a fused multiply-add, as byte results must be the same everywhere.
HWY_INLINE Floats Blend(Floats first, Floats second, float weight) {
  return first + (second - first) * Splat(weight);
}

// A store past a pixel's end is overwritten by the next pixel.
template <typename T, typename Read>
HWY_INLINE void BlendPixels(const std::byte* row, const ColumnBlend* columns, Extent extent,
                            float* blended, const Read& read) {
  for (int64_t x = 0; x < extent.rows; ++x, blended += extent.columns) {
    const ColumnBlend column = columns[x];
    const auto* first = reinterpret_cast<const T*>(row + column.first);
    const auto* second = reinterpret_cast<const T*>(row + column.second);
    CoverWithVectors(extent.columns, [&](int64_t at, auto count) {
      hn::StoreU(Blend(read(first + at, count), read(second + at, count), column.weight), kF32,
                 blended + at);
    });
  }
}

// These two load each piece of the input once, for all the rows of the output.
HWY_INLINE void BlendBytes(const float* first, const float* second, const float* weights,
                           const BytePacker& packer, Target output, Extent extent) {
  ForEachVector<kVectorBytes>(extent.columns, [&](int64_t at, auto count) {
    Floats ends[2][4];
    NNFERRY_UNROLL
    for (int v = 0; v < 4; ++v) {
      ends[0][v] = hn::LoadU(kF32, first + at + v * kLanes);
      ends[1][v] = hn::LoadU(kF32, second + at + v * kLanes);
    }
    for (int64_t row = 0; row < extent.rows; ++row) {
      Ints four[4];
      NNFERRY_UNROLL
      for (int v = 0; v < 4; ++v)
        four[v] = RoundToInts(Blend(ends[0][v], ends[1][v], weights[row]));
      StoreFirst(InOrder(packer.Pack(four)), kU8, Row<uint8_t>(output, row) + at, count);
    }
  });
}

HWY_INLINE void BlendFloats(const float* first, const float* second, const float* weights,
                            Target output, Extent extent) {
  ForEachVector(extent.columns, [&](int64_t at, auto count) {
    const Floats upper = hn::LoadU(kF32, first + at);
    const Floats lower = hn::LoadU(kF32, second + at);
    for (int64_t row = 0; row < extent.rows; ++row) {
      StoreFirst(Blend(upper, lower, weights[row]), kF32, Row<float>(output, row) + at, count);
    }
  });
}

}  // namespace

HWY_FLATTEN void BlendColumns(const std::byte* row, const ColumnBlend* columns, Extent extent,
                              int32_t zero_point, float* blended) {
  if (zero_point >= 0) {
    return BlendPixels<uint8_t>(row, columns, extent, blended, ByteReader({1, zero_point}));
  }
  BlendPixels<float>(row, columns, extent, blended,
                     [](const float* from, auto count) { return LoadFirst(kF32, from, count); });
}

HWY_FLATTEN void BlendRows(const RowBlends& blends, Target output, Extent extent) {
  // Copies, which no store can change.
  auto [first, second, weights, rows, row_pitch, zero_point] = blends;
  const BytePacker packer({1, zero_point, 0, 255});
  for (int64_t x = 0; x < extent.rows; ++x, first += extent.columns, second += extent.columns) {
    const Target pixel{Row<std::byte>(output, x), row_pitch};
    if (zero_point >= 0) {
      BlendBytes(first, second, weights, packer, pixel, {rows, extent.columns});
    } else {
      BlendFloats(first, second, weights, pixel, {rows, extent.columns});
    }
  }
}

}  // namespace nnferry::cpu::NNFERRY_ISA
