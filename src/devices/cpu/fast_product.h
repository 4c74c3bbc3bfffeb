#pragma once

#include "devices/cpu/context.h"

namespace nnferry::cpu {

// The products that outrun the multipliers' plain peak, for the price of a pass over their input.
//
// The paired kinds put the adders to work. By Winograd's identity, two steps take one
// multiplication:
//
//   x0 w0 + x1 w1 = (x0 + w1)(x1 + w0) - x0 x1 - w0 w1
//
// The last two terms are found once for each row and each column. int16 stays exact, if no input
// plus a weight overflows. kNarrowed rounds floats to int16, which is about as precise as float16.
//
// Either way, a float result's error follows the lengths of its whole row and column, where a plain
// product's follows its own terms. So steps, columns and rows are scaled until they are even, and a
// row must be spread over more values than any column has slight weights: then no result can miss
// most of it. (A row's spread is the square of its sum of squares, over its sum of fourth powers.)
// Other rows, such as one-hot ones, are multiplied plainly, and so are weights that few rows would
// suit.
class FastProduct {
 public:
  // Of the plain product.
  struct Size {
    int64_t rows;
    int64_t segments;
    int64_t steps;  // In each segment.
    int64_t columns;
  };

  // For kPairedFloat, kPairedShort or kNarrowed.
  FastProduct(const Context& context, Arithmetic arithmetic, const Size& size);

  // The share of the plain product's time that it takes, or 1 where it is of no use.
  static double RelativeCost(const Machine& machine, Arithmetic arithmetic, const Size& size);
  // The quickest for a float32 product, which may be kFloat.
  static Arithmetic ChooseForFloats(const Machine& machine, const Size& size);

  // Packed weights are a table, the plain panels, and for kNarrowed a second set of panels. Given
  // the plain ones, Rewrite fills the rest.
  int64_t table_bytes() const;
  int64_t packed_bytes() const;
  void Rewrite(std::byte* packed) const;
  // "paired ", "narrowed " or nothing.
  std::string_view Prefix(const std::byte* packed) const;

  // Does what Kernels::gemm would with the plain panels, for the columns from `first_column` on.
  // int16 rows must be aligned, and have four bytes after their last vector.
  int64_t ScratchBytes(int64_t rows) const;
  void Multiply(const GemmArgs& plain, const std::byte* packed, int64_t first_column,
                std::byte* scratch) const;

 private:
  bool CopiesRows() const { return arithmetic_ != Arithmetic::kPairedShort; }
  int64_t PackedSteps() const;
  int64_t PanelsOffset() const;
  WeightTable ArraysOf(const std::byte* packed) const;
  void HalvePanels(std::byte* panels) const;
  void MultiplyBlock(const GemmArgs& plain, GemmArgs& args, const bool* is_unsuited) const;

  const Kernels& kernels_;
  Arithmetic arithmetic_;
  Extent extent_;  // Steps by padded columns.
  int64_t row_bytes_;
  int64_t block_rows_;
  Storage firsts_;
};

}  // namespace nnferry::cpu
