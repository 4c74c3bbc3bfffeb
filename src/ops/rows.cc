#include "ops/rows.h"

#include <cstring>

namespace nnferry {

Rows::Rows(const Shape& shape, std::initializer_list<Shape> strides) {
  if (shape.elements() == 0) return;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (shape[axis] == 1) continue;
    Axis next{.length = shape[axis]};
    std::transform(strides.begin(), strides.end(), next.steps.begin(),
                   [axis](const Shape& steps) { return steps[axis]; });
    Append(next);
  }
  if (rank_ > 0) {
    const Axis& row = axes_[--rank_];
    length_ = row.length;
    for (size_t n = 0; n < kMaxTensors; ++n) first_[n].step = row.steps[n];
  }
  count_ = shape.elements() / length_;
}

void Rows::Append(const Axis& axis) {
  bool even = rank_ > 0;
  for (size_t n = 0; even && n < kMaxTensors; ++n) {
    even = axes_[rank_ - 1].steps[n] == axis.steps[n] * axis.length;
  }
  if (even) {
    axes_[rank_ - 1] = {axes_[rank_ - 1].length * axis.length, axis.steps};
  } else {
    axes_[rank_++] = axis;
  }
}

void CopyStrided(const Shape& shape, int64_t element_size, const std::byte* from,
                 const Shape& from_strides, std::byte* to, const Shape& to_strides) {
  const Rows rows(shape, {from_strides, to_strides});
  VisitSize(element_size, [&](auto size) {
    rows.ForEach([from, to, size, length = rows.length()](int64_t, const Rows::Strides& at) {
      const std::byte* source = from + at[0].offset * size;
      std::byte* target = to + at[1].offset * size;
      const int64_t source_step = at[0].step * size;
      const int64_t target_step = at[1].step * size;
      if (source_step == size && target_step == size) {
        std::memcpy(target, source, length * size);
        return;
      }
      for (int64_t i = 0; i < length; ++i) {
        std::memcpy(target + i * target_step, source + i * source_step, size);
      }
    });
  });
}

}  // namespace nnferry
