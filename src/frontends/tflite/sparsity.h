#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/buffer.h"
#include "graph/shape.h"

namespace nnferry::tflite {

// A sparse tensor is a tree with one level for each axis, then one for each axis of its blocks.
// The leaves, in order, are the stored values.
struct Sparsity {
  struct Level {
    static constexpr int32_t kDense = 0;
    static constexpr int32_t kCompressed = 1;

    int32_t format = kDense;
    int32_t dense_size = 0;
    // If compressed, the children of the p-th parent are indices[segments[p]:segments[p + 1]].
    std::vector<int32_t> segments;
    std::vector<int32_t> indices;
  };

  // The axis that each level walks. Number rank + k is the k-th axis of a block.
  std::vector<int32_t> traversal_order;
  // The tensor's axis that each axis of a block divides.
  std::vector<int32_t> block_map;
  std::vector<Level> levels;
};

// The dense tensor, with zero bytes wherever no value is stored.
Result<Buffer> Densify(const Sparsity& sparsity, const Shape& shape, size_t element_size,
                       std::span<const std::byte> values);

}  // namespace nnferry::tflite
