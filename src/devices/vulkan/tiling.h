#pragma once

#include <cstdint>

#include "devices/vulkan/hardware.h"

namespace nnferry::vulkan {

// A batch of matrix products, whose depth is in units of 16 bytes.
struct ProductSize {
  int64_t matrices;
  int64_t rows;
  int64_t columns;
  int64_t units;
  int instructions;  // That multiply two units.
  int registers;     // That a sum takes.
};

// How shaders/gemm.glsl divides a product.
struct Tiling {
  int64_t rows() const { return int64_t{row_threads} * thread_rows; }
  int64_t columns() const { return int64_t{lanes} * 4 * thread_quads; }

  int row_threads;
  int lanes;
  int thread_rows;
  int thread_quads;
  int step_units = 1;
  int64_t split_units = 0;
  int64_t splits = 1;
  int64_t turns = 0;
  double seconds = 0;
};

// The fastest, by a model of the GPU.
Tiling ChooseTiling(const Hardware& hardware, const ProductSize& size);

}  // namespace nnferry::vulkan
