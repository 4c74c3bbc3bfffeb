#pragma once

#include "ops/emitter.h"

namespace nnferry {

// Normalisations of float32 tensors, composed of reductions and arithmetic.

// x - log(sum(exp(x))) along an axis.
TensorId LogSoftmax(const Emitter& e, TensorId x, int32_t axis);
// x / max(sqrt(sum(x * x)), epsilon) along the axes.
TensorId L2Normalise(const Emitter& e, TensorId x, const std::vector<int32_t>& axes, float epsilon);
// (x - mean) / sqrt(variance + epsilon) along the axes: {1, 2} is an instance norm in NHWC.
TensorId Standardise(const Emitter& e, TensorId x, const std::vector<int32_t>& axes, float epsilon);

// x / (bias + alpha * sum(x * x)) ^ beta in float32. The sum is over the entries of the last axis
// that are at most `radius` away.
struct LocalResponseNorm final : Op {
  LocalResponseNorm(int64_t radius, float bias, float alpha, float beta)
      : radius(radius), bias(bias), alpha(alpha), beta(beta) {}

  std::string_view name() const override { return "LocalResponseNorm"; }
  Status Check(Types inputs, Types outputs) const override;
  Result<Shapes> InferShapes(Inputs inputs) const override;
  Status Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> scratch) const override;

  int64_t radius;
  float bias;
  float alpha;
  float beta;
};

}  // namespace nnferry
