#pragma once

#include "graph/op.h"

namespace nnferry {

// Inputs: values, and the axes to reduce, which may repeat or be negative. A quantised sum or mean
// is Requantize(sum, MeanMultiplier). A quantised maximum or minimum keeps the input's type. A mean
// of plain integers is rounded towards zero. Of bools, the maximum is "any" and the minimum "all".
// A product is not quantised.
struct Reduce final : Op {
  enum class Kind { kSum, kMean, kMax, kMin, kProduct };

  Reduce(Kind kind, bool keep_dims) : kind(kind), keep_dims(keep_dims) {}

  // Bit n is set if axis n is reduced.
  static Result<uint32_t> Axes(Inputs inputs);

  bool ShapeNeedsValueOf(size_t input) const override { return input == 1; }
  std::string_view name() const override;
  Status Check(Types inputs, Types outputs) const override;
  Result<Shapes> InferShapes(Inputs inputs) const override;
  Status Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> scratch) const override;

  Kind kind;
  bool keep_dims;
};

// The index, int32 or int64, of the first greatest or least value along an axis, which is dropped.
// Inputs: values, and the axis.
struct ArgReduce final : Op {
  enum class Kind { kMax, kMin };

  explicit ArgReduce(Kind kind) : kind(kind) {}

  static Result<int> Axis(Inputs inputs);

  bool ShapeNeedsValueOf(size_t input) const override { return input == 1; }
  std::string_view name() const override;
  Status Check(Types inputs, Types outputs) const override;
  Result<Shapes> InferShapes(Inputs inputs) const override;
  Status Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> scratch) const override;

  Kind kind;
};

}  // namespace nnferry
