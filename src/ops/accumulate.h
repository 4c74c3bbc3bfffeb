#pragma once

#include "ops/reduce.h"

namespace nnferry {

// Running sums of float32 or plain integers. Inputs: values, and the axis.
struct CumulativeSum final : Op {
  CumulativeSum(bool exclusive, bool reverse) : exclusive(exclusive), reverse(reverse) {}

  std::string_view name() const override { return "CumulativeSum"; }
  Status Check(Types inputs, Types outputs) const override;
  Result<Shapes> InferShapes(Inputs inputs) const override { return Shapes{inputs[0].shape}; }
  Status Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> scratch) const override;

  bool exclusive;  // An element is left out of its own sum.
  bool reverse;
};

// Reduces the slices that have the same id, in float32 or plain integers. A negative id drops its
// slice. An empty segment holds 0, 1, or the type's least or greatest finite value. There is no
// mean. Inputs: values, ids with the shape of their leading axes, and the number of segments.
struct SegmentReduce final : Op {
  explicit SegmentReduce(Reduce::Kind kind) : kind(kind) {}

  bool ShapeNeedsValueOf(size_t input) const override { return input == 2; }
  std::string_view name() const override { return "SegmentReduce"; }
  Status Check(Types inputs, Types outputs) const override;
  Result<Shapes> InferShapes(Inputs inputs) const override;
  Status Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> scratch) const override;

  Reduce::Kind kind;
};

}  // namespace nnferry
