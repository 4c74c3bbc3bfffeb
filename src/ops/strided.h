#pragma once

#include "graph/op.h"

namespace nnferry {

// Element (i, j, ...) of `shape` is at offset + i * strides[0] + j * strides[1] + ..., in elements.
struct StridedRead {
  int64_t offset = 0;
  Shape shape;
  Shape strides;  // May be zero or negative.
};

// Each output is a regular walk over input 0, of any type. A device treats the family as one.
// Either side may be per channel; nothing is requantised.
struct Strided : Op {
  // The walk that yields this output's elements in order. Its shape may differ from the output's.
  // It needs the values that the shape rule needs.
  virtual Result<StridedRead> Read(Inputs inputs, size_t output) const = 0;

  Status Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> scratch) const final;

 protected:
  // For a Check: the inputs after the first are int32 or int64.
  static Status CheckOperands(Types inputs, Types outputs, size_t input_count, size_t output_count);
};

// A walk that is fixed, for rewrites of specialised graphs. The output has the walk's shape.
struct Walk final : Strided {
  explicit Walk(const StridedRead& read) : read(read) {}

  Result<StridedRead> Read(Inputs inputs, size_t output) const override;
  std::string_view name() const override;
  Status Check(Types inputs, Types outputs) const override;
  Result<Shapes> InferShapes(Inputs inputs) const override;

  StridedRead read;
};

}  // namespace nnferry
