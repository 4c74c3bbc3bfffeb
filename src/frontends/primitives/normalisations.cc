// Normalisations, scalings and softmaxes.

#include <cmath>
#include <numeric>

#include "frontends/primitives/rules.h"
#include "ops/binary.h"
#include "ops/layer_norm.h"
#include "ops/normalise.h"
#include "ops/operands.h"
#include "ops/rearrange.h"
#include "ops/softmax.h"

namespace nnferry::primitives {
namespace {

// [first, last)
std::vector<int32_t> Axes(int first, int last) {
  std::vector<int32_t> axes(last - first);
  std::iota(axes.begin(), axes.end(), first);
  return axes;
}

// clamp(x * scale + offset). The offset may be omitted.
Status GiveScaled(const Builder& b, TensorId x, TensorId scale, TensorId offset, Clamp clamp = {}) {
  if (offset == kNoTensor) return b.Give(Binary(BinaryKind::kMultiply, clamp), {x, scale}, {});
  return b.Give(Binary(BinaryKind::kAdd, clamp), {b.Zip(BinaryKind::kMultiply, x, scale), offset},
                {});
}

Status LowerBatchNorm(const Builder& b) {
  const TensorId epsilon = b.Float(b.given.Float(Role::kEpsilon, 1e-4F));
  const TensorId variance = b.Zip(BinaryKind::kAdd, b.Real(b.inputs[4]), epsilon);
  const TensorId scale =
      b.Zip(BinaryKind::kDivide, b.Real(b.inputs[1]), b.Map(UnaryKind::kSqrt, variance));
  // Folding the mean into the offset would cancel badly where it is far above the deviation.
  const TensorId centred = b.Zip(BinaryKind::kSubtract, b.Real(b.inputs[0]), b.Real(b.inputs[3]));
  return GiveScaled(b, centred, scale, b.Real(b.inputs[2]));
}

Status LowerScale(const Builder& b) {
  const auto aligned = [&](TensorId id) -> Result<TensorId> {
    if (id == kNoTensor || !b.given.Has(Role::kAxis)) return b.Real(id);
    return b.AlignedAt(id, b.given.Int(Role::kAxis), b.input_shape(0).rank());
  };
  return GiveScaled(b, b.Real(b.inputs[0]), NNF_TRY(aligned(b.inputs[1])),
                    NNF_TRY(aligned(b.input(2))), NNF_TRY(b.Activation()));
}

// The channels are axis 1 or the last. Where only one of those has their number, it is that one.
Status LowerInstanceNorm(const Builder& b) {
  const Shape x = b.input_shape(0);
  NNF_TRY(CheckRank("the input", x, 3, kMaxRank));
  NNF_TRY(CheckRank("the scale", b.input_shape(1), 1));
  const int last = x.rank() - 1;
  int channels = b.given.Int(Role::kAxis, 1) == 1 ? 1 : last;
  if (x[channels] != b.input_shape(1)[0]) channels = channels == 1 ? last : 1;
  NNF_TRY(CheckElements("the scale", b.input_shape(1), x[channels]));
  const TensorId standard =
      Standardise(b, b.Real(b.inputs[0]), channels == 1 ? Axes(2, x.rank()) : Axes(1, last),
                  b.given.Float(Role::kEpsilon));
  return GiveScaled(b, standard, NNF_TRY(b.AlignedAt(b.inputs[1], channels, x.rank())),
                    NNF_TRY(b.AlignedAt(b.inputs[2], channels, x.rank())));
}

Status LowerLayerNorm(const Builder& b) {
  const Shape shape = b.input_shape(0);
  const int axis = NNF_TRY(ResolveAxis(b.given.Int(Role::kAxis, 1), shape.rank()));
  const float epsilon = b.given.Float(Role::kEpsilon, 1e-7F);
  const TensorId x = b.Real(b.inputs[0]);
  const Shape inner = Part(shape, axis, shape.rank());
  if (b.input(2) != kNoTensor && b.input_shape(1) == inner && b.input_shape(2) == inner) {
    const TensorId rows = b.Reshaped(x, {shape.Product(0, axis), inner.elements()});
    const auto flat = [&](TensorId id) { return b.Reshaped(b.Real(id), {inner.elements()}); };
    return b.Give(b.Reshaped(
        b.Apply(LayerNorm(epsilon), {rows, flat(b.inputs[1]), flat(b.inputs[2])}, {}), shape));
  }
  const TensorId standard = Standardise(b, x, Axes(axis, shape.rank()), epsilon);
  if (b.input(1) == kNoTensor) return b.Give(standard);
  return GiveScaled(b, standard, b.Real(b.inputs[1]), b.Real(b.input(2)));
}

// x / sqrt(max(sum(x * x), epsilon))
Status LowerL2Normalise(const Builder& b) {
  std::vector<int32_t> axes;
  for (const int64_t axis : b.given.Ints(Role::kAxis)) {
    axes.push_back(NNF_TRY(ResolveAxis(axis, b.input_shape(0).rank())));
  }
  if (axes.empty()) axes = {0};
  const float floor = std::sqrt(std::max(b.given.Float(Role::kEpsilon, 1e-6F), 0.0F));
  return b.Give(
      b.Clamped(L2Normalise(b, b.Real(b.inputs[0]), axes, floor), NNF_TRY(b.Activation())));
}

Status LowerLrn(const Builder& b) {
  const LocalResponseNorm op(b.given.Int(Role::kRadius), b.given.Float(Role::kBias),
                             b.given.Float(Role::kAlpha), b.given.Float(Role::kBeta));
  return b.Give(op, {b.Real(b.inputs[0])}, {});
}

Status LowerSoftmax(const Builder& b) {
  const bool quantized =
      b.type(b.inputs[0]).is_quantized_byte() && b.output_type().is_quantized_byte();
  const TensorType type = quantized ? b.output_type() : TensorType();
  const auto softmax = [type](const Emitter& e, TensorId x) {
    return e.Apply(Softmax(1), {x}, type);
  };
  return b.Give(AlongAxis(b, quantized ? b.inputs[0] : b.Real(b.inputs[0]),
                          b.given.Int(Role::kAxis, -1), type, softmax));
}

Status LowerLogSoftmax(const Builder& b) {
  const int axis = NNF_TRY(ResolveAxis(b.given.Int(Role::kAxis), b.input_shape(0).rank()));
  return b.Give(LogSoftmax(b, b.Real(b.inputs[0]), axis));
}

}  // namespace

std::span<const Rule> NormalisationRules() {
  static constexpr Rule kRules[] = {
      {OH_NN_OPS_BATCH_NORM, &LowerBatchNorm},
      {OH_NN_OPS_INSTANCE_NORM, &WithShapes<LowerInstanceNorm>},
      {OH_NN_OPS_L2_NORMALIZE, &WithShapes<LowerL2Normalise>},
      {OH_NN_OPS_LAYER_NORM, &WithShapes<LowerLayerNorm>},
      {OH_NN_OPS_LOG_SOFTMAX, &WithShapes<LowerLogSoftmax>},
      {OH_NN_OPS_LRN, &LowerLrn},
      {OH_NN_OPS_SCALE, &WithShapes<LowerScale>},
      {OH_NN_OPS_SOFTMAX, &LowerSoftmax},
  };
  return kRules;
}

}  // namespace nnferry::primitives
