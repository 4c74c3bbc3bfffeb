#include "ops/slicing.h"

#include <cstdlib>

namespace nnferry {

Slicing::Ends Slicing::ends() const {
  Ends ends;
  for (int axis = 0; axis < begin.rank(); ++axis) {
    ends.at.push_back(begin[axis] + (size[axis] - 1) * step[axis] + (step[axis] > 0 ? 1 : -1));
    if (ends.at.back() < 0) ends.open |= 1 << axis;
  }
  return ends;
}

std::optional<Slicing> AsSlicing(const StridedRead& read, const Shape& source) {
  const Shape strides = source.Strides();
  Slicing slicing;
  for (int axis = 0; axis < source.rank(); ++axis) {
    slicing.begin.push_back(read.offset / strides[axis] % source[axis]);
    slicing.size.push_back(1);
    slicing.step.push_back(1);
  }
  int axis = 0;
  for (int i = 0; i < read.shape.rank(); ++i) {
    if (read.shape[i] == 1) continue;
    while (axis < source.rank() && strides[axis] > std::abs(read.strides[i])) ++axis;
    if (axis == source.rank() || read.strides[i] % strides[axis] != 0) return std::nullopt;
    slicing.size[axis] = read.shape[i];
    slicing.step[axis] = read.strides[i] / strides[axis];
    const int64_t last = slicing.begin[axis] + (read.shape[i] - 1) * slicing.step[axis];
    if (last < 0 || last >= source[axis]) return std::nullopt;
    ++axis;
  }
  return slicing;
}

}  // namespace nnferry
