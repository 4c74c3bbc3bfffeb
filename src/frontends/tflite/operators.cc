#include "frontends/tflite/operators.h"

#include <algorithm>
#include <limits>

#include "format_generated.h"
#include "frontends/tflite/custom_operators.h"
#include "ops/binary.h"
#include "ops/compare.h"
#include "ops/concat.h"
#include "ops/conv.h"
#include "ops/convert.h"
#include "ops/gather.h"
#include "ops/mat_mul.h"
#include "ops/pad.h"
#include "ops/pool.h"
#include "ops/reduce.h"
#include "ops/reshape.h"
#include "ops/resize.h"
#include "ops/select.h"
#include "ops/shape_of.h"
#include "ops/slice.h"
#include "ops/softmax.h"
#include "ops/split.h"
#include "ops/transpose.h"
#include "ops/transpose_conv.h"
#include "ops/unary.h"

namespace nnferry::tflite {
namespace {

using format::Code;

constexpr Clamp kRelu{0, std::numeric_limits<float>::infinity()};
constexpr Clamp kRelu6{0, 6};
constexpr Clamp kReluN1To1{-1, 1};
constexpr Clamp kRelu0To1{0, 1};

// Options that several operators share.

// The format also has TANH and SIGN_BIT here, which LiteRT's kernels ignore or refuse.
Result<Clamp> ReadActivation(OptionReader& options) {
  constexpr Clamp kActivations[] = {{}, kRelu, kReluN1To1, kRelu6};
  const int32_t code = NNF_TRY(options.Enum());
  if (code < 0 || code >= std::ssize(kActivations)) {
    return Unsupported("fused activation {} is not supported", code);
  }
  return kActivations[code];
}

Result<Window> ReadPaddingAndStrides(OptionReader& options) {
  const int32_t padding = NNF_TRY(options.Padding());
  if (padding != 0 && padding != 1) return Invalid("padding {} is not valid", padding);
  Window window;
  window.y.pad_same = window.x.pad_same = padding == 0;
  window.x.stride = NNF_TRY(options.Int());
  window.y.stride = NNF_TRY(options.Int());
  return window;
}

Status ReadDilations(OptionReader& options, Window& window) {
  window.x.dilation = NNF_TRY(options.Int(1));
  window.y.dilation = NNF_TRY(options.Int(1));
  return {};
}

// Products.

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

Status LowerFullyConnected(Builder& b) {
  const Clamp activation = NNF_TRY(ReadActivation(b.options));
  if (NNF_TRY(b.options.Enum()) != 0) return Unsupported("shuffled weights are not supported");
  const bool keep_dims = NNF_TRY(b.options.Bool());
  const TensorId weights = WithChannelsAlong(b, b.inputs[1], 0);
  TensorId rows = b.inputs[0];
  if (!keep_dims) rows = b.Apply(Flatten(), {rows, weights}, b[rows].type);
  return b.Finish(MatMul(false, true, activation), {rows, weights, AsVector(b, b.inputs[2])});
}

Status LowerBatchMatMul(Builder& b) {
  const bool transpose_a = NNF_TRY(b.options.Bool());
  const bool transpose_b = NNF_TRY(b.options.Bool());
  const int rank = b.lowering.declared_shape(b.inputs[1]).rank();
  const TensorId weights = WithChannelsAlong(b, b.inputs[1], rank - (transpose_b ? 2 : 1));
  return b.Finish(MatMul(transpose_a, transpose_b), {b.inputs[0], weights, kNoTensor});
}

// Arithmetic.

// For operators that LiteRT computes on stored numbers, as if all shared the output's scale.
TensorId InOutputUnits(Builder& b, TensorId id) {
  return b.Reinterpret(id, b.output_type().quantization);
}

template <Pool::Kind kind>
Status LowerPool(Builder& b) {
  const Window window = NNF_TRY(ReadPaddingAndStrides(b.options));
  const int32_t width = NNF_TRY(b.options.Int());
  const int32_t height = NNF_TRY(b.options.Int());
  const Clamp activation = NNF_TRY(ReadActivation(b.options));
  return b.Finish(Pool(kind, height, width, window, activation), {InOutputUnits(b, b.inputs[0])});
}

Status LowerArithmetic(Builder& b, Binary::Kind kind) {
  const Clamp activation = NNF_TRY(ReadActivation(b.options));
  return b.Finish(Binary(kind, activation), b.inputs);
}

template <Binary::Kind kind>
Status LowerArithmetic(Builder& b) {
  return LowerArithmetic(b, kind);
}

template <Binary::Kind kind>
Status LowerExtremum(Builder& b) {
  return b.Finish(Binary{kind}, {InOutputUnits(b, b.inputs[0]), InOutputUnits(b, b.inputs[1])});
}

Status LowerSquare(Builder& b) {
  return b.Finish(Binary(Binary::Kind::kMultiply), {b.inputs[0], b.inputs[0]});
}

template <const Clamp& clamp>
Status LowerClamp(Builder& b) {
  return b.Finish(Unary(Unary::Kind::kIdentity, clamp), b.inputs);
}

Status LowerLeakyRelu(Builder& b) {
  const float alpha = NNF_TRY(b.options.Float());
  return b.Finish(Unary(Unary::Kind::kLeakyRelu, {}, alpha), b.inputs);
}

Status LowerGelu(Builder& b) {
  const bool approximate = NNF_TRY(b.options.Bool());
  return b.Finish(Unary(approximate ? Unary::Kind::kGeluTanh : Unary::Kind::kGelu), b.inputs);
}

Status LowerSoftmax(Builder& b) {
  const float beta = NNF_TRY(b.options.Float());
  return b.Finish(Softmax(beta), b.inputs);
}

template <Reduce::Kind kind>
Status LowerReduce(Builder& b) {
  const bool keep_dims = NNF_TRY(b.options.Bool());
  return b.Finish(Reduce(kind, keep_dims), b.inputs);
}

template <Resize::Kind kind>
Status LowerResize(Builder& b) {
  if (kind == Resize::Kind::kBilinear) b.options.SkipRetired(2);
  const bool align_corners = NNF_TRY(b.options.Bool());
  const bool half_pixel_centers = NNF_TRY(b.options.Bool());
  return b.Finish(Resize(kind, align_corners, half_pixel_centers), b.inputs);
}

// Data movement.

void AddAxisToInputs(Builder& b, int32_t axis) {
  const TensorId place = b.Ints({axis});
  for (TensorId& id : b.inputs) id = b.Apply(ExpandDims(), {id, place}, b[id].type);
}

// The inputs of a legacy uint8 concatenation may each have their own scale.
void RequantizeInputs(Builder& b) {
  const TensorType output = b.output_type();
  for (TensorId& id : b.inputs) {
    if (b[id].type != output && b[id].type.is_quantized_byte() && output.is_quantized_byte()) {
      id = b.Apply(Convert(), {id}, output);
    }
  }
}

Status LowerConcatenation(Builder& b) {
  const int32_t axis = NNF_TRY(b.options.Int());
  if (NNF_TRY(b.options.Enum()) != 0) return Unsupported("a fused activation is not supported");
  // LiteRT joins constant scalars into a vector.
  if (b[b.inputs[0]].shape == Shape()) AddAxisToInputs(b, 0);
  RequantizeInputs(b);
  return b.Finish(Concat(axis), b.inputs);
}

Status LowerPack(Builder& b) {
  const int32_t count = NNF_TRY(b.options.Int());
  const int32_t axis = NNF_TRY(b.options.Int());
  if (count != std::ssize(b.inputs)) {
    return Invalid("it has {} inputs, but should pack {}", b.inputs.size(), count);
  }
  AddAxisToInputs(b, axis);
  return b.Finish(Concat(axis), b.inputs);
}

Status LowerUnpack(Builder& b) {
  const int32_t count = NNF_TRY(b.options.Int());
  const int32_t axis = NNF_TRY(b.options.Int());
  return b.Finish(Unpack(axis, count), b.inputs);
}

Status LowerSplit(Builder& b) {
  const int32_t count = NNF_TRY(b.options.Int());
  return b.Finish(Split(count), {b.inputs[1], b.inputs[0]});
}

bool IsShapeVector(Builder& b, TensorId id) {
  if (id == kNoTensor || b[id].type.data_type != DataType::kInt32) return false;
  // A computed tensor that declares no shape may turn out to be a vector.
  const int rank = b.lowering.declared_shape(id).rank();
  return rank == 1 || (rank == 0 && !b[id].is_constant());
}

Status LowerReshape(Builder& b) {
  if (IsShapeVector(b, b.inputs[1])) return b.Finish(Reshape(), b.inputs);
  std::vector<int32_t> dims = NNF_TRY(b.options.IntList());
  if (dims == std::vector{0}) dims.clear();  // How old converters wrote a scalar's shape.
  return b.Finish(Reshape(), {b.inputs[0], b.Ints(dims)});
}

Status LowerSqueeze(Builder& b) {
  const std::vector<int32_t> axes = NNF_TRY(b.options.IntList());
  return b.Finish(Squeeze({axes.begin(), axes.end()}), b.inputs);
}

Status LowerStridedSlice(Builder& b) {
  StridedSlice::Masks masks;
  for (uint32_t* mask :
       {&masks.begin, &masks.end, &masks.ellipsis, &masks.new_axis, &masks.shrink_axis}) {
    *mask = NNF_TRY(b.options.Int());
  }
  // The struct of a host that does not know version 8 ends before this field.
  const bool offset = b.source.version >= 8 && NNF_TRY(b.options.Bool());
  return b.Finish(StridedSlice(masks, offset), b.inputs);
}

Status LowerGather(Builder& b) {
  const int32_t axis = NNF_TRY(b.options.Int());
  const int32_t batch_dims = NNF_TRY(b.options.Int());
  return b.Finish(Gather(axis, batch_dims), b.inputs);
}

template <typename T>
Status LowerBlocks(Builder& b) {
  const int32_t block = NNF_TRY(b.options.Int());
  return b.Finish(T(block), b.inputs);
}

// A sparse constant was expanded when it was imported, so the output only takes over its data.
Status LowerDensify(Builder& b) {
  const Tensor& input = b[b.inputs[0]];
  Tensor& output = b[b.outputs[0]];
  if (!input.is_constant() || input.type.data_type != output.type.data_type) {
    return Invalid("its input must be a constant of the output's type");
  }
  output.shape = input.shape;
  output.data = input.data;
  return {};
}

// For an operator that has our operands, in our order, and no options.
template <typename T, auto... attributes>
Status Direct(Builder& b) {
  return b.Finish(T(attributes...), b.inputs);
}

constexpr uint8_t kVariadic = OperatorRule::kVariadic;

// The columns are OperatorRule's: version, inputs, optional inputs, options kind, lowering.
constexpr std::pair<Code, OperatorRule> kBuiltins[] = {
    {Code::ABS, {5, 1, 0, 0, Direct<Unary, Unary::Kind::kAbs>}},
    {Code::ADD, {6, 2, 0, 11, LowerArithmetic<Binary::Kind::kAdd>}},
    {Code::ARG_MAX, {3, 2, 0, 0, Direct<ArgReduce, ArgReduce::Kind::kMax>}},
    {Code::ARG_MIN, {3, 2, 0, 0, Direct<ArgReduce, ArgReduce::Kind::kMin>}},
    {Code::AVERAGE_POOL_2D, {3, 1, 0, 5, LowerPool<Pool::Kind::kAverage>}},
    {Code::BATCH_MATMUL, {4, 2, 0, 101, LowerBatchMatMul}},
    {Code::CAST, {9, 1, 0, 0, Direct<Cast>}},
    {Code::CONCATENATION, {7, 1, kVariadic, 10, LowerConcatenation}},
    {Code::CONV_2D, {8, 2, 1, 1, LowerConv}},
    {Code::DENSIFY, {1, 1, 0, 0, LowerDensify}},
    {Code::DEPTHWISE_CONV_2D, {7, 2, 1, 2, LowerDepthwiseConv}},
    {Code::DEPTH_TO_SPACE, {2, 1, 0, 94, LowerBlocks<DepthToSpace>}},
    {Code::DEQUANTIZE, {9, 1, 0, 0, Direct<Convert>}},
    {Code::DIV, {2, 2, 0, 29, LowerArithmetic<Binary::Kind::kDivide>}},
    {Code::EQUAL, {5, 2, 0, 0, Direct<Compare, Compare::Kind::kEqual>}},
    {Code::EXP, {2, 1, 0, 0, Direct<Unary, Unary::Kind::kExp>}},
    {Code::EXPAND_DIMS, {1, 2, 0, 0, Direct<ExpandDims>}},
    {Code::FLOOR_DIV, {3, 2, 0, 0, Direct<Binary, Binary::Kind::kFloorDivide>}},
    {Code::FULLY_CONNECTED, {14, 2, 1, 8, LowerFullyConnected}},
    {Code::GATHER, {8, 2, 0, 23, LowerGather}},
    {Code::GATHER_ND, {6, 2, 0, 0, Direct<GatherNd>}},
    {Code::GELU, {3, 1, 0, 116, LowerGelu}},
    {Code::GREATER, {2, 2, 0, 0, Direct<Compare, Compare::Kind::kGreater>}},
    {Code::GREATER_EQUAL, {3, 2, 0, 0, Direct<Compare, Compare::Kind::kGreaterEqual>}},
    {Code::HARD_SWISH, {1, 1, 0, 0, Direct<Unary, Unary::Kind::kHardSwish>}},
    {Code::LEAKY_RELU, {2, 1, 0, 75, LowerLeakyRelu}},
    {Code::LESS, {3, 2, 0, 0, Direct<Compare, Compare::Kind::kLess>}},
    {Code::LESS_EQUAL, {2, 2, 0, 0, Direct<Compare, Compare::Kind::kLessEqual>}},
    {Code::LOGISTIC, {3, 1, 0, 0, Direct<Unary, Unary::Kind::kLogistic>}},
    {Code::MAXIMUM, {4, 2, 0, 0, LowerExtremum<Binary::Kind::kMaximum>}},
    {Code::MAX_POOL_2D, {3, 1, 0, 5, LowerPool<Pool::Kind::kMax>}},
    {Code::MEAN, {3, 2, 0, 27, LowerReduce<Reduce::Kind::kMean>}},
    {Code::MINIMUM, {4, 2, 0, 0, LowerExtremum<Binary::Kind::kMinimum>}},
    {Code::MUL, {8, 2, 0, 21, LowerArithmetic<Binary::Kind::kMultiply>}},
    {Code::NEG, {1, 1, 0, 0, Direct<Unary, Unary::Kind::kNegate>}},
    {Code::NOT_EQUAL, {4, 2, 0, 0, Direct<Compare, Compare::Kind::kNotEqual>}},
    {Code::PACK, {5, 1, kVariadic, 59, LowerPack}},
    {Code::PAD, {6, 2, 1, 0, Direct<Pad>}},
    {Code::PADV2, {6, 2, 1, 0, Direct<Pad>}},
    {Code::PRELU, {1, 2, 0, 0, Direct<Binary, Binary::Kind::kPrelu>}},
    {Code::QUANTIZE, {6, 1, 0, 0, Direct<Convert>}},
    {Code::REDUCE_MAX, {3, 2, 0, 27, LowerReduce<Reduce::Kind::kMax>}},
    {Code::REDUCE_MIN, {3, 2, 0, 27, LowerReduce<Reduce::Kind::kMin>}},
    {Code::RELU, {3, 1, 0, 0, LowerClamp<kRelu>}},
    {Code::RELU6, {3, 1, 0, 0, LowerClamp<kRelu6>}},
    {Code::RELU_0_TO_1, {1, 1, 0, 0, LowerClamp<kRelu0To1>}},
    {Code::RELU_N1_TO_1, {1, 1, 0, 0, LowerClamp<kReluN1To1>}},
    {Code::RESHAPE, {1, 1, 1, 17, LowerReshape}},
    {Code::RESIZE_BILINEAR, {4, 2, 0, 15, LowerResize<Resize::Kind::kBilinear>}},
    {Code::RESIZE_NEAREST_NEIGHBOR, {4, 2, 0, 74, LowerResize<Resize::Kind::kNearest>}},
    {Code::RSQRT, {3, 1, 0, 0, Direct<Unary, Unary::Kind::kRsqrt>}},
    {Code::SELECT, {4, 3, 0, 0, Direct<Select, /*condition_picks_rows=*/true>}},
    {Code::SELECT_V2, {2, 3, 0, 0, Direct<Select>}},
    {Code::SHAPE, {1, 1, 0, 0, Direct<ShapeOf>}},
    {Code::SLICE, {8, 3, 0, 0, Direct<Slice>}},
    {Code::SOFTMAX, {4, 1, 0, 9, LowerSoftmax}},
    {Code::SPACE_TO_DEPTH, {2, 1, 0, 19, LowerBlocks<SpaceToDepth>}},
    {Code::SPLIT, {5, 2, 0, 35, LowerSplit}},
    {Code::SQRT, {2, 1, 0, 0, Direct<Unary, Unary::Kind::kSqrt>}},
    {Code::SQUARE, {1, 1, 0, 0, LowerSquare}},
    {Code::SQUARED_DIFFERENCE, {2, 2, 0, 0, Direct<Binary, Binary::Kind::kSquaredDifference>}},
    {Code::SQUEEZE, {2, 1, 0, 30, LowerSqueeze}},
    {Code::STRIDED_SLICE, {8, 4, 0, 32, LowerStridedSlice}},
    {Code::SUB, {5, 2, 0, 28, LowerArithmetic<Binary::Kind::kSubtract>}},
    {Code::SUM, {2, 2, 0, 27, LowerReduce<Reduce::Kind::kSum>}},
    {Code::TANH, {3, 1, 0, 0, Direct<Unary, Unary::Kind::kTanh>}},
    {Code::TRANSPOSE, {9, 2, 0, 0, Direct<Transpose>}},
    {Code::TRANSPOSE_CONV, {5, 3, 1, 49, LowerTransposeConv}},
    {Code::UNPACK, {6, 1, 0, 64, LowerUnpack}},
};

constexpr std::pair<std::string_view, OperatorRule> kCustoms[] = {
    {"Convolution2DTransposeBias", {1, 3, 0, 0, LowerTransposeConvBias}},
    {"TFLite_Detection_PostProcess", {1, 3, 0, 0, LowerDetection}},
};

template <typename Table, typename Key>
const OperatorRule* Find(const Table& table, const Key& key) {
  for (const auto& row : table) {
    if (row.first == key) return &row.second;
  }
  return nullptr;
}

}  // namespace

const OperatorRule* FindRule(const SourceOperator& op) {
  const auto code = static_cast<Code>(op.code);
  return code == Code::CUSTOM ? Find(kCustoms, op.custom_name) : Find(kBuiltins, code);
}

std::string NameOf(const SourceOperator& op) {
  const auto code = static_cast<Code>(op.code);
  if (code == Code::CUSTOM && !op.custom_name.empty()) return std::string(op.custom_name);
  const std::string name = format::EnumNameCode(code);
  return name.empty() ? fmt::format("built-in operator {}", op.code) : name;
}

}  // namespace nnferry::tflite
