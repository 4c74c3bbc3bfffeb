#include "ops/normalise.h"

#include "ops/operands.h"
#include "ops/reduce.h"

namespace nnferry {
namespace {

TensorId Reduced(const Emitter& e, Reduce::Kind kind, TensorId x,
                 const std::vector<int32_t>& axes) {
  return e.Apply(Reduce(kind, /*keep_dims=*/true), {x, e.Ints(axes)}, {});
}

}  // namespace

TensorId LogSoftmax(const Emitter& e, TensorId x, int32_t axis) {
  const TensorId shifted =
      e.Zip(BinaryKind::kSubtract, x, Reduced(e, Reduce::Kind::kMax, x, {axis}));
  const TensorId sum = Reduced(e, Reduce::Kind::kSum, e.Map(UnaryKind::kExp, shifted), {axis});
  return e.Zip(BinaryKind::kSubtract, shifted, e.Map(UnaryKind::kLog, sum));
}

TensorId L2Normalise(const Emitter& e, TensorId x, const std::vector<int32_t>& axes,
                     float epsilon) {
  const TensorId sum = Reduced(e, Reduce::Kind::kSum, e.Zip(BinaryKind::kMultiply, x, x), axes);
  return e.Zip(BinaryKind::kDivide, x, e.Map(UnaryKind::kSqrt, sum, {.min = epsilon}));
}

TensorId Standardise(const Emitter& e, TensorId x, const std::vector<int32_t>& axes,
                     float epsilon) {
  const TensorId centred =
      e.Zip(BinaryKind::kSubtract, x, Reduced(e, Reduce::Kind::kMean, x, axes));
  const TensorId variance =
      Reduced(e, Reduce::Kind::kMean, e.Zip(BinaryKind::kMultiply, centred, centred), axes);
  const TensorId widened = e.Zip(BinaryKind::kAdd, variance, e.Float(epsilon));
  return e.Zip(BinaryKind::kMultiply, centred, e.Map(UnaryKind::kRsqrt, widened));
}

Status LocalResponseNorm::Check(Types inputs, Types outputs) const {
  NNF_TRY(CheckArity(inputs, outputs, {}));
  NNF_TRY(CheckSize("the radius", radius, 0));
  NNF_TRY(CheckType("the input", *inputs[0], types::kFloat32));
  return CheckType("the output", *outputs[0], types::kFloat32);
}

Result<Shapes> LocalResponseNorm::InferShapes(Inputs inputs) const {
  NNF_TRY(CheckRank("the input", inputs[0].shape, 1, kMaxRank));
  return Shapes{inputs[0].shape};
}

Status LocalResponseNorm::Evaluate(Inputs inputs, Outputs outputs,
                                   std::span<std::byte> /*scratch*/) const {
  const int64_t channels = inputs[0].shape.back();
  for (int64_t start = 0; start < inputs[0].shape.elements(); start += channels) {
    const float* row = inputs[0].as<float>() + start;
    for (int64_t i = 0; i < channels; ++i) {
      float sum = 0;
      for (int64_t j = std::max<int64_t>(0, i - radius); j < std::min(channels, i + radius + 1);
           ++j) {
        sum += row[j] * row[j];
      }
      outputs[0].as<float>()[start + i] = row[i] * std::pow(bias + alpha * sum, -beta);
    }
  }
  return {};
}

}  // namespace nnferry
