#pragma once

#include <utility>
#include <vector>

#include "graph/op.h"

namespace nnferry {

// Input 0's bytes under another shape. The operators of this family differ in their shape rules
// alone, so a device treats them as one. Either side may be per channel; nothing is requantised.
struct Reshaping : Op {
  Status Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> scratch) const final;
};

// The same shape too. Specialising removes one whose two types are equal.
struct Alias final : Reshaping {
  // It refuses an input that does not match `declared`, where kAnyLength matches any.
  explicit Alias(std::optional<Shape> declared = {}) : declared(declared) {}

  std::string_view name() const override { return "Alias"; }
  Status Check(Types inputs, Types outputs) const override;
  Result<Shapes> InferShapes(Inputs inputs) const override;

  std::optional<Shape> declared;
};

// Inputs: values, and the new dimensions, of which one may be -1.
struct Reshape final : Reshaping {
  bool ShapeNeedsValueOf(size_t input) const override { return input == 1; }
  std::string_view name() const override;
  Status Check(Types inputs, Types outputs) const override;
  Result<Shapes> InferShapes(Inputs inputs) const override;
};

// Drops the given axes, which may be negative and must have length 1. With none, it drops every
// axis of length 1.
struct Squeeze final : Reshaping {
  explicit Squeeze(std::vector<int64_t> axes) : axes(std::move(axes)) {}

  std::string_view name() const override;
  Status Check(Types inputs, Types outputs) const override;
  Result<Shapes> InferShapes(Inputs inputs) const override;

  std::vector<int64_t> axes;
};

// Inputs: values, and the place of a new axis of length 1. A negative one counts from the end of
// the output.
struct ExpandDims final : Reshaping {
  bool ShapeNeedsValueOf(size_t input) const override { return input == 1; }
  std::string_view name() const override;
  Status Check(Types inputs, Types outputs) const override;
  Result<Shapes> InferShapes(Inputs inputs) const override;
};

// Reshapes to [-1, K], as a fully connected layer does. Inputs: values, and a tensor [..., K] of
// any type, whose data is not read.
struct Flatten final : Reshaping {
  std::string_view name() const override;
  Status Check(Types inputs, Types outputs) const override;
  Result<Shapes> InferShapes(Inputs inputs) const override;
};

}  // namespace nnferry
