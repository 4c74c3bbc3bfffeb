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

}  // namespace

HWY_FLATTEN void BlendColumns(const std::byte* row, const ColumnBlend* columns, Extent extent,
                              int32_t zero_point, float* blended) {
  if (zero_point >= 0) {
    return BlendPixels<uint8_t>(row, columns, extent, blended, ByteReader({1, zero_point}));
  }
  BlendPixels<float>(row, columns, extent, blended,
                     [](const float* from, auto count) { return LoadFirst(kF32, from, count); });
}

HWY_FLATTEN void BlendRows(const float* first, const float* second, float weight,
                           int32_t zero_point, Target output, Extent extent) {
  const BytePacker packer({1, zero_point, 0, 255});
  for (int64_t x = 0; x < extent.rows; ++x, first += extent.columns, second += extent.columns) {
    const auto blend = [&](int64_t at, auto /*count*/) {
      return Blend(hn::LoadU(kF32, first + at), hn::LoadU(kF32, second + at), weight);
    };
    if (zero_point >= 0) {
      packer.StoreRow(Row<uint8_t>(output, x), extent.columns, blend);
    } else {
      ForEachVector(extent.columns, [&](int64_t at, auto count) {
        StoreFirst(blend(at, count), kF32, Row<float>(output, x) + at, count);
      });
    }
  }
}

}  // namespace nnferry::cpu::NNFERRY_ISA
