#pragma once

#include "devices/cpu/product.h"

namespace nnferry::cpu {

// Constant byte weights less their zero points, packed as int16 for Arithmetic::kShort.
class ShortMatrix {
 public:
  // `layout` has the tensor's own data.
  ShortMatrix(const Context& context, const Tensor& tensor, const Weights& layout, int64_t columns,
              int64_t depth);

  int64_t steps() const { return steps_; }  // Pairs of inputs, with the last one padded.
  int64_t panel_columns() const { return kernels_.panel_vectors * kernels_.vector_bytes / 4; }
  int64_t padded_columns() const { return padded_columns_; }

  // The int32 sums over these steps of int16 rows, for the panel that begins at `column`.
  void Multiply(Source input, int64_t rows, int64_t column, Interval steps, Target sums) const;

 private:
  int64_t WidthAt(int64_t column) const {
    return std::min(panel_columns(), padded_columns_ - column);
  }

  const Kernels& kernels_;
  int64_t padded_columns_;
  int64_t steps_;
  Buffer packed_;
};

}  // namespace nnferry::cpu
