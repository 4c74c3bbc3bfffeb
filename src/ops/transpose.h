#pragma once

#include "ops/strided.h"

namespace nnferry {

// Inputs: values, and for each output axis the input axis that it is, which may be negative.
struct Transpose final : Strided {
  bool ShapeNeedsValueOf(size_t input) const override { return input == 1; }
  Result<StridedRead> Read(Inputs inputs, size_t output) const override;
  std::string_view name() const override;
  Status Check(Types inputs, Types outputs) const override;
  Result<Shapes> InferShapes(Inputs inputs) const override;
};

// [N, H, W, B * B * C] to [N, H * B, W * B, C], where B is `block`.
struct DepthToSpace final : Strided {
  explicit DepthToSpace(int64_t block) : block(block) {}

  Result<StridedRead> Read(Inputs inputs, size_t output) const override;
  std::string_view name() const override;
  Status Check(Types inputs, Types outputs) const override;
  Result<Shapes> InferShapes(Inputs inputs) const override;

  int64_t block;
};

// The inverse of DepthToSpace.
struct SpaceToDepth final : Strided {
  explicit SpaceToDepth(int64_t block) : block(block) {}

  Result<StridedRead> Read(Inputs inputs, size_t output) const override;
  std::string_view name() const override;
  Status Check(Types inputs, Types outputs) const override;
  Result<Shapes> InferShapes(Inputs inputs) const override;

  int64_t block;
};

}  // namespace nnferry
