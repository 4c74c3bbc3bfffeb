#include "frontends/mindspore/variants.h"

#include <numeric>

#include "frontends/primitives/rules.h"
#include "ops/operands.h"
#include "ops/shape_of.h"

namespace nnferry::mindspore {
namespace {

using nnrt::Role;
using primitives::RuleOf;

Status LowerAs(OH_NN_OperationType type, const Builder& b, std::vector<TensorId> inputs,
               const nnrt::Parameters& given) {
  return RuleOf(type)({{b.graph, b.label, std::move(inputs), b.outputs}, given});
}

Status LowerAs(OH_NN_OperationType type, const Builder& b, std::vector<TensorId> inputs) {
  return LowerAs(type, b, std::move(inputs), b.given);
}

// The channel counts are more reliable than the stated number of groups, which may be 0.
Status ConvolveKnownShapes(const Builder& b) {
  NNF_TRY(CheckRank("the image", b.input_shape(0), 4));
  NNF_TRY(CheckRank("the filter", b.input_shape(1), 4));
  const int64_t groups = b.input_shape(0)[3] / std::max<int64_t>(b.input_shape(1)[3], 1);
  return LowerAs(OH_NN_OPS_CONV2D, b, b.inputs,
                 nnrt::Parameters(b.given).Set(Role::kGroups, {groups}));
}

// The filter is [in, height, width, out], or for one channel to a group [in, height, width, 1].
Status TransposeKnownShapes(const Builder& b) {
  const Shape filter = b.input_shape(1);
  NNF_TRY(CheckRank("the filter", filter, 4));
  const int64_t stated = b.given.Int(Role::kGroups);
  const int64_t groups = stated == 0 ? filter[0] : stated;
  std::vector<TensorId> inputs = b.inputs;
  if (groups == 1) {
    inputs[1] = b.Transposed(inputs[1], {3, 1, 2, 0});
  } else if (groups != filter[0] || filter[3] != 1) {
    return Unsupported("{} groups are supported only if each has one channel", groups);
  }
  return LowerAs(OH_NN_OPS_CONV2D_TRANSPOSE, b, inputs,
                 nnrt::Parameters(b.given).Set(Role::kGroups, {groups}));
}

Status NormaliseAllAxes(const Builder& b) {
  std::vector<int64_t> axes(b.input_shape(0).rank());
  std::iota(axes.begin(), axes.end(), 0);
  return LowerAs(OH_NN_OPS_L2_NORMALIZE, b, b.inputs,
                 nnrt::Parameters(b.given).Set(Role::kAxis, axes));
}

// The outputs are [steps, directions, batch, units], as in ONNX.
Status RecurKnownShapes(const Builder& b) {
  NNF_TRY(CheckRank("the input", b.input_shape(0), 3));
  NNF_TRY(CheckRank("the recurrent filter", b.input_shape(2), 3));
  Builder joined = b;
  joined.outputs[0] = b.graph.Add({});
  NNF_TRY(RuleOf(OH_NN_OPS_LSTM)(joined));
  const Shape parted{b.input_shape(0)[0], b.input_shape(0)[1], -1, b.input_shape(2)[2]};
  return b.Give(b.Transposed(b.Reshaped(joined.outputs[0], parted), {0, 2, 1, 3}));
}

}  // namespace

Status LowerActivation(const Builder& b) {
  enum Kind {
    kNone,
    kRelu,
    kSigmoid,
    kRelu6,
    kElu,
    kLeakyRelu,
    kAbs,
    kSoftplus = 9,
    kTanh,
    kHardSwish = 12,
    kHardSigmoid,
    kLinear = 15,
    kHardTanh,
    kSwish = 18,
    kGelu
  };
  constexpr std::pair<Kind, OH_NN_OperationType> kShared[] = {
      {kRelu, OH_NN_OPS_RELU},        {kSigmoid, OH_NN_OPS_SIGMOID},
      {kRelu6, OH_NN_OPS_RELU6},      {kLeakyRelu, OH_NN_OPS_LEAKY_RELU},
      {kAbs, OH_NN_OPS_ABS},          {kTanh, OH_NN_OPS_TANH},
      {kHardSwish, OH_NN_OPS_HSWISH}, {kHardSigmoid, OH_NN_OPS_HARD_SIGMOID},
      {kHardTanh, OH_NN_OPS_CLIP},    {kSwish, OH_NN_OPS_SWISH},
      {kGelu, OH_NN_OPS_GELU}};
  const int64_t kind = b.given.Int(Role::kMode);
  for (const auto& [shared, type] : kShared) {
    if (shared == kind) return RuleOf(type)(b);
  }
  if (kind == kNone || kind == kLinear) return b.Give(b.inputs[0]);
  if (kind == kElu) return LowerElu(b);
  if (kind == kSoftplus) return primitives::LowerUnary(b, UnaryKind::kSoftplus);
  return Unsupported("activation {} is not supported", kind);
}

Status LowerElu(const Builder& b) { return primitives::LowerUnary(b, UnaryKind::kElu); }
Status LowerFloorDiv(const Builder& b) {
  return primitives::LowerBinary(b, BinaryKind::kFloorDivide);
}
Status LowerFloorMod(const Builder& b) { return primitives::LowerBinary(b, BinaryKind::kFloorMod); }
Status LowerArgMin(const Builder& b) {
  return primitives::LowerArgReduce(b, ArgReduce::Kind::kMin);
}

Status LowerReduce(const Builder& b) {
  enum Mode { kSumOfSquares = 5, kSumOfMagnitudes };
  constexpr OH_NN_OperationType kModes[] = {
      OH_NN_OPS_REDUCE_MEAN, OH_NN_OPS_REDUCE_MAX, OH_NN_OPS_REDUCE_MIN,
      OH_NN_OPS_REDUCE_PROD, OH_NN_OPS_REDUCE_SUM, OH_NN_OPS_REDUCE_SUM,
      OH_NN_OPS_REDUCE_SUM,  OH_NN_OPS_REDUCE_ALL, OH_NN_OPS_REDUCE_L2};
  const int64_t mode = b.given.Int(Role::kMode);
  if (mode < 0 || mode >= std::ssize(kModes)) return Invalid("{} is not a mode", mode);
  std::vector<TensorId> inputs = b.inputs;
  if (mode == kSumOfSquares || mode == kSumOfMagnitudes) {
    const TensorId x = b.Real(inputs[0]);
    inputs[0] =
        mode == kSumOfSquares ? b.Zip(BinaryKind::kMultiply, x, x) : b.Map(UnaryKind::kAbs, x);
  }
  // Reducing to the end is Caffe's operator, which alone has a coefficient, and keeps no axis.
  nnrt::Parameters given = b.given;
  if (given.Flag(Role::kToEnd)) {
    given.Set(Role::kKeepDims, {0});
  } else {
    given.SetFloats(Role::kCoefficient, {});
  }
  return LowerAs(kModes[mode], b, inputs, given);
}

Status LowerResize(const Builder& b) {
  const int64_t method = b.given.Int(Role::kMode);
  if (method == 0) return primitives::LowerResize(b, Resize::Kind::kBilinear);
  if (method == 1) return primitives::LowerResize(b, Resize::Kind::kNearest);
  return Unsupported("method {} is not supported, only linear and nearest", method);
}

Status LowerConv(const Builder& b) { return b.WithShapes(&ConvolveKnownShapes); }
Status LowerTransposeConv(const Builder& b) { return b.WithShapes(&TransposeKnownShapes); }

Status LowerLstm(const Builder& b) { return b.WithShapes(&RecurKnownShapes); }

// It has the mean and the variance alone.
Status LowerBatchNorm(const Builder& b) {
  return LowerAs(OH_NN_OPS_BATCH_NORM, b,
                 {b.inputs[0], b.Float(1), b.Float(0), b.inputs[1], b.inputs[2]});
}

Status LowerL2Normalise(const Builder& b) {
  return b.given.Has(Role::kAxis) ? RuleOf(OH_NN_OPS_L2_NORMALIZE)(b)
                                  : b.WithShapes(&NormaliseAllAxes);
}

// The second input is a tensor of the wanted shape, as in Caffe.
Status LowerCrop(const Builder& b) {
  return LowerAs(OH_NN_OPS_CROP, b,
                 {b.inputs[0], b.Apply(ShapeOf(), {b.inputs[1]}, {DataType::kInt32})});
}

Status LowerSparseToDense(const Builder& b) {
  return LowerAs(OH_NN_OPS_SPARSE_TO_DENSE, b,
                 {b.inputs[0], b.inputs[2], b.inputs[1], b.inputs[3]});
}

}  // namespace nnferry::mindspore
