#pragma once

#include "ops/strided.h"

namespace nnferry {

// Cuts into `count` outputs of equal length. Inputs: values, and the axis, which may be negative.
struct Split final : Strided {
  explicit Split(int64_t count) : count(count) {}

  bool ShapeNeedsValueOf(size_t input) const override { return input == 1; }
  Result<StridedRead> Read(Inputs inputs, size_t output) const override;
  std::string_view name() const override;
  Status Check(Types inputs, Types outputs) const override;
  Result<Shapes> InferShapes(Inputs inputs) const override;

  int64_t count;
};

// One output for each of the `count` indices along an axis, which is dropped and may be negative.
struct Unpack final : Strided {
  Unpack(int64_t axis, int64_t count) : axis(axis), count(count) {}

  Result<StridedRead> Read(Inputs inputs, size_t output) const override;
  std::string_view name() const override;
  Status Check(Types inputs, Types outputs) const override;
  Result<Shapes> InferShapes(Inputs inputs) const override;

  int64_t axis;
  int64_t count;
};

}  // namespace nnferry
