#include "devices/vulkan/index_maps.h"

#include <bit>

#include "passes/simplify.h"

namespace nnferry::vulkan {

static_assert(kMostAxes == kMaxRank);

// Granlund and Montgomery's multiplier, less the 2^32 that the shader adds back.
Axis AxisOf(int64_t size, int64_t stride) {
  const auto divisor = static_cast<uint64_t>(size);
  const auto shift = static_cast<int>(std::bit_width(divisor - 1));
  const uint64_t magic = (((uint64_t{1} << shift) - divisor) << 32) / divisor + 1;
  return {static_cast<int>(size), static_cast<int>(magic), shift, static_cast<int>(stride)};
}

IndexMap MapOf(const StridedRead& read) {
  const StridedRead merged = MergeAxes(read);
  IndexMap map{.rank = merged.shape.rank(), .offset = static_cast<int>(merged.offset)};
  for (int axis = 0; axis < map.rank; ++axis) {
    map.axes[map.rank - 1 - axis] = AxisOf(merged.shape[axis], merged.strides[axis]);
  }
  return map;
}

int AccessOf(const IndexMap& map) {
  const Axis& inner = map.axes[0];
  if (map.rank > 1 && inner.size % 4 != 0) return kEachAccess;
  if (inner.stride == 0) return kSameAccess;
  bool is_aligned = inner.stride == 1 && map.offset % 4 == 0;
  for (int axis = 1; axis < map.rank; ++axis) is_aligned &= map.axes[axis].stride % 4 == 0;
  return is_aligned ? kQuadAccess : kEachAccess;
}

Result<Slide> SlideOf(const Sweep& sweep) {
  constexpr int64_t kMostSpan = int64_t{1} << 30;
  if (sweep.Span(sweep.output) > kMostSpan) {
    return Unsupported("the windows span {} pixels, which is more than {}",
                       sweep.Span(sweep.output), kMostSpan);
  }
  return Slide{.outputs = AxisOf(sweep.output),
               .inputs = static_cast<int>(sweep.input),
               .taps = static_cast<int>(sweep.taps),
               .stride = static_cast<int>(sweep.stride),
               .dilation = static_cast<int>(sweep.dilation),
               .pad_before = static_cast<int>(sweep.pad_before)};
}

}  // namespace nnferry::vulkan
