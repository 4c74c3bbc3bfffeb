#pragma once

#include <utility>
#include <vector>

#include "ops/emitter.h"

namespace nnferry {

// The coordinates of the true bools, in order, as int64 [count, rank].
TensorId TrueCoordinates(const Emitter& e, TensorId bools);

// The distinct values of a vector, in the order in which they first appear, and each element's
// place among them as int32 or int64.
struct Distinct {
  static Distinct Of(const Emitter& e, TensorId values, const TensorType& place_type);

  TensorId values;
  TensorId places;
};

// For each number, how many of the ascending boundaries are at or below it, as int32.
struct Bucketize final : Op {
  explicit Bucketize(std::vector<float> boundaries) : boundaries(std::move(boundaries)) {}

  std::string_view name() const override { return "Bucketize"; }
  Status Check(Types inputs, Types outputs) const override;
  Result<Shapes> InferShapes(Inputs inputs) const override { return Shapes{inputs[0].shape}; }
  Status Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> scratch) const override;

  std::vector<float> boundaries;
};

}  // namespace nnferry
