#include "frontends/tflite/rules.h"
#include "ops/blockwise_mat_mul.h"
#include "ops/conv_3d.h"
#include "ops/convert.h"
#include "ops/fourier.h"
#include "ops/mat_mul.h"
#include "ops/rearrange.h"
#include "ops/reshape.h"
#include "ops/transpose.h"
#include "ops/transpose_conv.h"

namespace nnferry::tflite {
namespace {

Status ReadDilations(OptionReader& options, Window& window) {
  window.x.dilation = NNF_TRY(options.Int(1));
  window.y.dilation = NNF_TRY(options.Int(1));
  return {};
}

// LiteRT applies a filter's scales to the output channels, whichever axis the model names.
TensorId WithChannelsAlong(Builder& b, TensorId filter, int axis) {
  if (!b[filter].type.is_per_channel()) return filter;
  Quantization quantization = b[filter].type.quantization;
  quantization.axis = axis;
  return b.Reinterpret(filter, quantization);
}

// LiteRT takes a bias of any shape that has one value for each channel.
TensorId AsVector(Builder& b, TensorId bias) {
  if (bias == kNoTensor || b.lowering.declared_shape(bias).rank() == 1) return bias;
  return b.Apply(Reshape(), {bias, b.Ints({-1})}, b[bias].type);
}

Status FinishConv(Builder& b, Window window, TensorId filter) {
  const Clamp activation = NNF_TRY(ReadActivation(b.options));
  NNF_TRY(ReadDilations(b.options, window));
  return b.Finish(Conv(window, activation), {b.inputs[0], filter, AsVector(b, b.inputs[2])});
}

Status LowerConv(Builder& b) {
  const Window window = NNF_TRY(ReadPaddingAndStrides(b.options));
  return FinishConv(b, window, WithChannelsAlong(b, b.inputs[1], 0));
}

Status LowerDepthwiseConv(Builder& b) {
  const Window window = NNF_TRY(ReadPaddingAndStrides(b.options));
  NNF_TRY(b.options.Int());  // The depth multiplier, which follows from the shapes.
  TensorId filter = WithChannelsAlong(b, b.inputs[1], 3);
  const std::optional<Shape> shape = b[filter].shape;
  if (shape && (shape->rank() != 4 || (*shape)[0] != 1)) {
    return Invalid("filter {} is not [1, height, width, channels]", *shape);
  }
  // So few products do not repay quantising a float image.
  if (b[b.inputs[0]].type.is_float32() && b[filter].type.data_type == DataType::kInt8) {
    filter = b.Apply(Convert(), {filter}, {});
  }
  TensorType transposed = b[filter].type;
  transposed.quantization.axis = 0;
  return FinishConv(b, window, b.Apply(Transpose(), {filter, b.Ints({3, 1, 2, 0})}, transposed));
}

Status LowerTransposeConv(Builder& b) {
  const Window window = NNF_TRY(ReadPaddingAndStrides(b.options));
  const Clamp activation = NNF_TRY(ReadActivation(b.options));
  const TensorId filter = WithChannelsAlong(b, b.inputs[1], 0);
  return b.Finish(TransposeConv(window, activation),
                  {b.inputs[2], filter, AsVector(b, b.inputs[3]), b.inputs[0]});
}

// The scales [N, B] of weights that are blockwise, or else few-bit ones on float32 rows.
TensorId BlockScales(Builder& b, TensorId weights) {
  const Declaration& declared = b.lowering.declared(b.inputs[1]);
  if (declared.block_scales != kNoTensor) return b.Converted(declared.block_scales);
  const TensorType type = b.type(weights);
  if (!declared.is_packed || !b[b.inputs[0]].type.is_float32() || !type.is_quantized() ||
      type.data_type != DataType::kInt8 || declared.shape.rank() != 2 ||
      !std::ranges::all_of(type.quantization.zero_points, std::logical_not())) {
    return kNoTensor;
  }
  const std::vector<float>& scales = type.quantization.scales;
  const TensorId given = b.graph.AddConstant({}, {std::ssize(scales), 1}, Buffer::CopyOf(scales));
  return BroadcastTo(b, given, b.Dims({declared.shape[0], 1}));
}

Status LowerFullyConnected(Builder& b) {
  const Clamp activation = NNF_TRY(ReadActivation(b.options));
  if (NNF_TRY(b.options.Enum()) != 0) return Unsupported("shuffled weights are not supported");
  const bool keep_dims = NNF_TRY(b.options.Bool());
  const TensorId weights = WithChannelsAlong(b, b.inputs[1], 0);
  TensorId rows = b.inputs[0];
  if (!keep_dims) rows = b.Apply(Flatten(), {rows, weights}, b[rows].type);
  const TensorId bias = AsVector(b, b.inputs[2]);
  if (const TensorId scales = BlockScales(b, weights); scales != kNoTensor) {
    return b.Finish(BlockwiseMatMul(activation), {rows, b.Reinterpret(weights, {}), scales, bias});
  }
  const bool is_hybrid = b[rows].type.is_float32();
  return b.Finish(MatMul(false, true, activation),
                  {rows, is_hybrid ? HybridWeights(b, weights) : weights, bias});
}

Status LowerBatchMatMul(Builder& b) {
  const bool transpose_a = NNF_TRY(b.options.Bool());
  const bool transpose_b = NNF_TRY(b.options.Bool());
  const int rank = b.lowering.declared_shape(b.inputs[1]).rank();
  const TensorId weights = WithChannelsAlong(b, b.inputs[1], rank - (transpose_b ? 2 : 1));
  return b.Finish(MatMul(transpose_a, transpose_b), {b.inputs[0], weights, kNoTensor});
}

// A file lists the depth first, and the host lists it last, with the activation after all else.
Result<Conv3d> ReadConv3d(OptionReader& options) {
  Conv3d conv;
  const bool pad_same = NNF_TRY(ReadPadSame(options));
  std::array axes = {&conv.window.x, &conv.window.y, &conv.depth};
  if (options.is_file()) std::rotate(axes.begin(), axes.end() - 1, axes.end());
  for (WindowAxis* axis : axes) *axis = {.stride = NNF_TRY(options.Int()), .pad_same = pad_same};
  if (options.is_file()) conv.clamp = NNF_TRY(ReadActivation(options));
  for (WindowAxis* axis : axes) axis->dilation = NNF_TRY(options.Int(1));
  if (!options.is_file()) conv.clamp = NNF_TRY(ReadActivation(options));
  return conv;
}

Status LowerConv3d(Builder& b) {
  NNF_TRY(CheckFloats(b, b.inputs));
  return Give(b, NNF_TRY(ReadConv3d(b.options)).Forward(b, b.inputs[0], b.inputs[1], b.inputs[2]));
}

Status LowerTransposeConv3d(Builder& b) {
  const auto& in = b.inputs;
  NNF_TRY(CheckFloats(b, std::span(in).subspan(1)));
  return Give(b, NNF_TRY(ReadConv3d(b.options)).Transposed(b, in[2], in[1], in[3], in[0]));
}

Status LowerFourier(Builder& b) {
  NNF_TRY(CheckFloats(b, std::span(b.inputs).first(1)));
  return Give(b, RealFourier(b, b.inputs[0], b.inputs[1]));
}

constexpr BuiltinRule kRules[] = {
    {Code::BATCH_MATMUL, {5, 2, 0, 101, LowerBatchMatMul}},
    {Code::CONV_2D, {8, 2, 1, 1, LowerConv}},
    {Code::CONV_3D, {1, 2, 1, 106, LowerConv3d}},
    {Code::CONV_3D_TRANSPOSE, {1, 3, 1, 106, LowerTransposeConv3d}},
    {Code::DEPTHWISE_CONV_2D, {7, 2, 1, 2, LowerDepthwiseConv}},
    {Code::FULLY_CONNECTED, {14, 2, 1, 8, LowerFullyConnected, Trait::kReadsBlocks}},
    {Code::RFFT2D, {1, 2, 0, 0, LowerFourier}},
    {Code::TRANSPOSE_CONV, {5, 3, 1, 49, LowerTransposeConv}},
};

}  // namespace

std::span<const BuiltinRule> ProductRules() { return kRules; }

}  // namespace nnferry::tflite
