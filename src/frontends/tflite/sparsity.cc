#include "frontends/tflite/sparsity.h"

#include <algorithm>
#include <numeric>

namespace nnferry::tflite {
namespace {

// How the indices of one level move through the dense tensor.
struct Step {
  int64_t extent;
  int64_t stride;
};

Status CheckOrder(const Sparsity& sparsity, int rank) {
  const auto& [order, block_map, levels] = sparsity;
  if (std::ssize(block_map) > rank || order.size() != rank + block_map.size() ||
      levels.size() != order.size()) {
    return Invalid("{} sparse levels do not fit rank {}", levels.size(), rank);
  }
  std::vector<int32_t> axes(order.size());
  std::iota(axes.begin(), axes.end(), 0);
  if (!std::is_permutation(order.begin(), order.end(), axes.begin())) {
    return Invalid("its sparse traversal order is not a permutation");
  }
  return {};
}

// One Step for each number in the traversal order.
Result<std::vector<Step>> StepsOf(const Sparsity& sparsity, const Shape& shape) {
  const Shape strides = shape.Strides();
  const auto& order = sparsity.traversal_order;
  std::vector<Step> steps;
  steps.reserve(order.size());
  for (int axis = 0; axis < shape.rank(); ++axis) steps.push_back({shape[axis], strides[axis]});
  for (const int32_t axis : sparsity.block_map) {
    const auto level = std::find(order.begin(), order.end(), std::ssize(steps)) - order.begin();
    const int64_t block = sparsity.levels[level].dense_size;
    if (axis < 0 || axis >= shape.rank() || block < 1 || steps[axis].extent % block != 0) {
      return Invalid("sparse blocks of {} do not divide axis {} of {}", block, axis, shape);
    }
    const Step whole = steps[axis];
    steps[axis] = {whole.extent / block, whole.stride * block};
    steps.push_back({block, whole.stride});
  }
  return steps;
}

// The number of children that `parents` nodes have on this level.
Result<int64_t> CountChildren(const Sparsity::Level& level, int64_t extent, int64_t parents) {
  if (level.format == Sparsity::Level::kDense) {
    if (level.dense_size != extent) {
      return Invalid("a sparse level has size {}, not {}", level.dense_size, extent);
    }
    return parents * extent;
  }
  if (level.format != Sparsity::Level::kCompressed) {
    return Unsupported("sparse format {} is not supported", level.format);
  }
  const auto& segments = level.segments;
  if (std::ssize(segments) != parents + 1 || segments.front() != 0 ||
      segments.back() != std::ssize(level.indices) || segments.back() > parents * extent ||
      !std::is_sorted(segments.begin(), segments.end())) {
    return Invalid("its sparse segments do not cut {} indices into {} rows", level.indices.size(),
                   parents);
  }
  for (const int32_t index : level.indices) {
    if (index < 0 || index >= extent) {
      return Invalid("sparse index {} is outside [0, {})", index, extent);
    }
  }
  return std::ssize(level.indices);
}

// Copies the leaves of a checked tree to their places.
struct Scatter {
  void Visit(size_t depth, int64_t position, int64_t offset) const {
    if (depth == sparsity.levels.size()) {
      std::memcpy(dense + offset * element_size, values + position * element_size, element_size);
      return;
    }
    const Sparsity::Level& level = sparsity.levels[depth];
    const auto [extent, stride] = steps[sparsity.traversal_order[depth]];
    if (level.format == Sparsity::Level::kDense) {
      for (int64_t i = 0; i < extent; ++i) {
        Visit(depth + 1, position * extent + i, offset + i * stride);
      }
      return;
    }
    for (int64_t i = level.segments[position]; i < level.segments[position + 1]; ++i) {
      Visit(depth + 1, i, offset + level.indices[i] * stride);
    }
  }

  const Sparsity& sparsity;
  std::span<const Step> steps;
  size_t element_size;
  const std::byte* values;
  std::byte* dense;
};

}  // namespace

Result<Buffer> Densify(const Sparsity& sparsity, const Shape& shape, size_t element_size,
                       std::span<const std::byte> values) {
  if (shape.elements() == 0) return Buffer::Copy({});
  NNF_TRY(CheckOrder(sparsity, shape.rank()));
  const std::vector<Step> steps = NNF_TRY(StepsOf(sparsity, shape));
  int64_t leaves = 1;
  for (size_t depth = 0; depth < steps.size(); ++depth) {
    const int64_t extent = steps[sparsity.traversal_order[depth]].extent;
    leaves = NNF_TRY(CountChildren(sparsity.levels[depth], extent, leaves));
  }
  if (values.size() < leaves * element_size) {
    return Invalid("{} sparse values do not fit in {} bytes", leaves, values.size());
  }
  Storage dense(shape.elements() * element_size);
  std::memset(dense.data(), 0, dense.size());
  Scatter{sparsity, steps, element_size, values.data(), dense.data()}.Visit(0, 0, 0);
  return Buffer(std::move(dense));
}

}  // namespace nnferry::tflite
