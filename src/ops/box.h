#pragma once

#include <algorithm>

#include "graph/op.h"

namespace nnferry {

// Two corners, as four float32 of a tensor. Formats differ in whether x or y comes first, so they
// are just the first and second axis here.
struct Box {
  // Row `index` of a float32 tensor [..., 4].
  static Box At(const Input& boxes, int64_t index) {
    const float* row = boxes.as<float>() + 4 * index;
    return {{row[0], row[1]}, {row[2], row[3]}};
  }
  // Likewise, but refuses corners that are out of order or not numbers.
  static Result<Box> Checked(const Input& boxes, int64_t index) {
    const Box box = At(boxes, index);
    if (box.low[0] <= box.high[0] && box.low[1] <= box.high[1]) return box;
    return Invalid("box {} has the corners ({}, {}) and ({}, {}), which are out of order", index,
                   box.low[0], box.low[1], box.high[0], box.high[1]);
  }

  void WriteTo(const Output& boxes, int64_t index) const {
    std::copy_n(high, 2, std::copy_n(low, 2, boxes.as<float>() + 4 * index));
  }

  float length(int axis) const { return high[axis] - low[axis]; }
  float area() const { return length(0) * length(1); }

  float low[2];
  float high[2];
};

inline float IntersectionOverUnion(const Box& a, const Box& b) {
  const auto overlap = [&](int axis) {
    return std::min(a.high[axis], b.high[axis]) - std::max(a.low[axis], b.low[axis]);
  };
  if (std::min(overlap(0), overlap(1)) <= 0) return 0;
  const float intersection = overlap(0) * overlap(1);
  return intersection / (a.area() + b.area() - intersection);
}

// Which image of a batch a region belongs to: entry `region` of an int32 tensor.
inline Result<int64_t> ImageOfRegion(const Input& images, int64_t region, int64_t batch) {
  const int64_t image = images.as<int32_t>()[region];
  if (image >= 0 && image < batch) return image;
  return Invalid("region {} is in image {}, but there are {} images", region, image, batch);
}

}  // namespace nnferry
