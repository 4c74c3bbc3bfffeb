#pragma once

#include "graph/op.h"

namespace nnferry {

// NumPy's take along `axis`, for each entry of the first `batch_dims` axes, which both inputs
// share. Inputs: values, and int32 or int64 indices. An index out of range is an error.
struct Gather final : Op {
  Gather(int64_t axis, int64_t batch_dims) : axis(axis), batch_dims(batch_dims) {}

  std::string_view name() const override;
  Status Check(Types inputs, Types outputs) const override;
  Result<Shapes> InferShapes(Inputs inputs) const override;
  Status Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> scratch) const override;

  int64_t axis;
  int64_t batch_dims;
};

// Inputs: values, and indices whose last axis holds coordinates in the values' leading axes.
struct GatherNd final : Op {
  std::string_view name() const override;
  Status Check(Types inputs, Types outputs) const override;
  Result<Shapes> InferShapes(Inputs inputs) const override;
  Status Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> scratch) const override;
};

}  // namespace nnferry
