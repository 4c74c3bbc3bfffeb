// Products, pools, reductions, normalisations and detection.

#include "devices/nnrt/translate.h"
#include "ops/conv.h"
#include "ops/detection.h"
#include "ops/layer_norm.h"
#include "ops/mat_mul.h"
#include "ops/normalise.h"
#include "ops/operands.h"
#include "ops/pool.h"
#include "ops/reduce.h"
#include "ops/softmax.h"
#include "ops/top_k.h"
#include "ops/transpose_conv.h"

namespace nnferry::nnrt {
namespace {

Status CheckProduct(const Writer& w) {
  if (w.input(0).type.is_float32() == w.input(1).type.is_float32()) return {};
  return Unsupported("input 1 is {}, and NNRT does not quantise floats by their range",
                     w.input(1).type.ToString());
}

// NNRT's convolutions always take a bias. Zero bytes are 0 in both of its types.
Result<Operands> ProductOperands(Writer& w, int64_t channels) {
  NNF_TRY(CheckProduct(w));
  Operands operands = {w.In(0), w.In(1)};
  const TensorType type{operands[0].type.is_float32() ? DataType::kFloat32 : DataType::kInt32};
  operands.push_back(w.has_input(2) ? w.In(2)
                                    : w.Constant(type, {channels},
                                                 Buffer::CopyOf(std::vector<int32_t>(channels))));
  return operands;
}

// Height goes before width, and the padding is top, bottom, left, right.
Parameters WindowParameters(const Window& window, const Sweep& y, const Sweep& x) {
  Parameters parameters;
  parameters.Set(Role::kStrides, {y.stride, x.stride})
      .Set(Role::kDilations, {y.dilation, x.dilation});
  std::vector<int64_t> pads;
  for (const Sweep& sweep : {y, x}) {
    pads.insert(pads.end(), {sweep.pad_before, std::max<int64_t>(sweep.PadAfter(), 0)});
  }
  if (window.y.pad_same && window.x.pad_same) return parameters.Set(Role::kPadMode, {kPadSame});
  if (std::ranges::count(pads, 0) == 4) return parameters.Set(Role::kPadMode, {kPadValid});
  return parameters.Set(Role::kPadList, pads);
}

// Our filter [O, KH, KW, C / groups] is NNRT's too, also for a depthwise one.
Status WriteConv(Writer& w, const Conv& op) {
  const ConvGeometry g = NNF_TRY(op.Geometry(w.input_shape(0), w.input_shape(1)));
  const bool depthwise = g.groups > 1 && g.groups == g.input_channels;
  return w.Finish(depthwise ? OH_NN_OPS_DEPTHWISE_CONV2D_NATIVE : OH_NN_OPS_CONV2D,
                  WindowParameters(op.window, g.y, g.x).Set(Role::kGroups, {g.groups}),
                  NNF_TRY(ProductOperands(w, g.output_channels)), op.clamp);
}

// The output's size, which NNRT is not told, becomes a padding and an output padding.
Status WriteTransposeConv(Writer& w, const TransposeConv& op) {
  const ConvGeometry g = NNF_TRY(op.Geometry(w.inputs()));
  const auto beyond = [](const Sweep& sweep) { return std::max<int64_t>(-sweep.PadAfter(), 0); };
  return w.Finish(OH_NN_OPS_CONV2D_TRANSPOSE,
                  WindowParameters({}, g.y, g.x)
                      .Set(Role::kGroups, {1})
                      .Set(Role::kOutputPaddings, {beyond(g.y), beyond(g.x)}),
                  NNF_TRY(ProductOperands(w, g.output_channels)), op.clamp);
}

Status WriteFullConnection(Writer& w, const MatMul& op) {
  const Shape weights = w.input_shape(1);
  Operands operands = NNF_TRY(ProductOperands(w, weights[0]));
  const int64_t rows = operands[0].shape.elements() / weights[1];
  operands[0] = w.Reshape(operands[0], {rows, weights[1]});
  Parameters parameters;
  const Clamp rest = Writer::Fuse(op.clamp, parameters.Set(Role::kHasBias, {1}));
  const Operand result =
      w.Op(OH_NN_OPS_FULL_CONNECTION, parameters, operands, w.output().type, {rows, weights[0]});
  return w.Out(w.Limit(result, rest, result.type));
}

Status WriteMatMul(Writer& w, const MatMul& op) {
  if (op.transpose_b && !op.transpose_a && w.input_shape(1).rank() == 2)
    return WriteFullConnection(w, op);
  NNF_TRY(CheckProduct(w));
  if (w.input_shape(0).rank() < 2)
    return Unsupported("input 0 is {}, not a matrix", w.input_shape(0));
  Parameters parameters;
  parameters.Set(Role::kTransposeA, {op.transpose_a}).Set(Role::kTransposeB, {op.transpose_b});
  const Operands operands = {w.In(0), w.In(1)};
  if (!w.has_input(2)) return w.Finish(OH_NN_OPS_MATMUL, parameters, operands, op.clamp);
  if (!w.output().type.is_float32())
    return Unsupported("input 2 is a bias, which NNRT's quantised MATMUL lacks");
  return w.Finish(OH_NN_OPS_ADD, {}, {w.Op(OH_NN_OPS_MATMUL, parameters, operands), w.In(2)},
                  op.clamp);
}

Status WritePool(Writer& w, const Pool& op) {
  const bool is_max = op.kind == Pool::Kind::kMax;
  const Operand x = is_max ? NNF_TRY(w.InOfOutputType(0)) : w.In(0);
  const Sweep rows = NNF_TRY(Resolve(op.window.y, x.shape[1], op.height));
  const Sweep columns = NNF_TRY(Resolve(op.window.x, x.shape[2], op.width));
  return w.Finish(
      is_max ? OH_NN_OPS_MAX_POOL : OH_NN_OPS_AVG_POOL,
      WindowParameters(op.window, rows, columns).Set(Role::kKernel, {op.height, op.width}), {x},
      op.clamp);
}

Status WriteReduce(Writer& w, const Reduce& op) {
  constexpr OH_NN_OperationType kTypes[] = {OH_NN_OPS_REDUCE_SUM, OH_NN_OPS_REDUCE_MEAN,
                                            OH_NN_OPS_REDUCE_MAX, OH_NN_OPS_REDUCE_MIN,
                                            OH_NN_OPS_REDUCE_PROD};
  const uint32_t mask = NNF_TRY(Reduce::Axes(w.inputs()));
  std::vector<int64_t> axes;
  for (int axis = 0; axis < kMaxRank; ++axis) {
    if ((mask >> axis & 1) != 0) axes.push_back(axis);
  }
  // To NNRT, no axes would mean all.
  if (axes.empty()) return w.Out(w.Convert(w.In(0), w.output().type));
  const bool of_bools = w.input(0).type.data_type == DataType::kBool;
  if (of_bools && op.kind != Reduce::Kind::kMin)
    return Unsupported("input 0 is bool, and NNRT has no \"any\"");
  return w.Finish(of_bools ? OH_NN_OPS_REDUCE_ALL : kTypes[static_cast<size_t>(op.kind)],
                  Parameters().Set(Role::kKeepDims, {op.keep_dims}), {w.In(0), w.Ints(axes)});
}

Status WriteArgReduce(Writer& w, const ArgReduce& op) {
  if (op.kind != ArgReduce::Kind::kMax)
    return Unsupported("NNRT has no operation for {}", op.name());
  const int axis = NNF_TRY(ArgReduce::Axis(w.inputs()));
  const Operand indices = w.Op(OH_NN_OPS_ARG_MAX, Parameters().Set(Role::kAxis, {axis}), {w.In(0)},
                               {DataType::kInt32}, w.output_shape());
  return w.Out(w.Cast(indices, {w.output().type.data_type}));
}

Status WriteTopK(Writer& w, const TopK& /*op*/) {
  if (w.input(0).type != w.output().type)
    return Unsupported("input 0 and output 0 differ in their quantisation");
  const int64_t k = w.output_shape().back();
  return w.Finish(
      OH_NN_OPS_TOP_K,
      Parameters().Set(Role::kAxis, {w.output_shape().rank() - 1}).Set(Role::kDescending, {1}),
      {w.In(0), w.Ints({&k, 1})});
}

// NNRT's one parameter is the axis. Beta scales the input.
Status WriteSoftmax(Writer& w, const Softmax& op) {
  Operand x = w.In(0);
  const Parameters parameters = Parameters().Set(Role::kAxis, {x.shape.rank() - 1});
  if (op.beta == 1) return w.Finish(OH_NN_OPS_SOFTMAX, parameters, {x});
  const Operand beta = w.Constant({}, {1}, Buffer::CopyOf(std::span(&op.beta, 1)));
  x = w.Op(OH_NN_OPS_MUL, {}, {w.Convert(x, {}), beta}, {}, x.shape);
  return w.Out(w.Convert(w.Op(OH_NN_OPS_SOFTMAX, parameters, {x}, {}, x.shape), w.output().type));
}

Status WriteLayerNorm(Writer& w, const LayerNorm& op) {
  const int64_t channels = w.input_shape(0).back();
  const Operand rows = w.Reshape(w.In(0), {w.input_shape(0).elements() / channels, channels});
  const Operands operands = {rows, w.Reshape(w.In(1), {channels}), w.Reshape(w.In(2), {channels})};
  return w.Out(w.Op(OH_NN_OPS_LAYER_NORM,
                    Parameters().Set(Role::kAxis, {1}).SetFloats(Role::kEpsilon, {op.epsilon}),
                    operands, {}, rows.shape));
}

Status WriteLocalResponseNorm(Writer& w, const LocalResponseNorm& op) {
  Parameters parameters;
  parameters.Set(Role::kRadius, {op.radius}).SetFloats(Role::kBias, {op.bias});
  parameters.SetFloats(Role::kAlpha, {op.alpha}).SetFloats(Role::kBeta, {op.beta});
  return w.Finish(OH_NN_OPS_LRN, parameters, {w.In(0)});
}

Status WriteDetection(Writer& w, const DetectionPostProcess& op) {
  const DetectionPostProcess::Settings& s = op.settings;
  Parameters parameters;
  parameters.SetFloats(Role::kScale, {s.height_scale, s.width_scale, s.x_scale, s.y_scale})
      .SetFloats(Role::kIouThreshold, {s.iou_threshold})
      .SetFloats(Role::kScoreThreshold, {s.score_threshold})
      .Set(Role::kDetections, {s.max_detections})
      .Set(Role::kDetectionsPerClass, {s.detections_per_class})
      .Set(Role::kClassesPerDetection, {s.max_classes_per_detection})
      .Set(Role::kClasses, {s.classes})
      .Set(Role::kRegularNms, {s.regular_nms});
  return w.Finish(OH_NN_OPS_DETECTION_POST_PROCESS, parameters, {w.In(0), w.In(1), w.In(2)});
}

}  // namespace

std::optional<Status> WriteLayer(Writer& w) {
  return Dispatch(w, WriteConv, WriteTransposeConv, WriteMatMul, WritePool, WriteReduce,
                  WriteArgReduce, WriteTopK, WriteSoftmax, WriteLayerNorm, WriteLocalResponseNorm,
                  WriteDetection);
}

}  // namespace nnferry::nnrt
