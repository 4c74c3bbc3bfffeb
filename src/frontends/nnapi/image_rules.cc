// Operations on images, and the fully connected layer, which shares the convolutions' types.

#include <cmath>

#include "frontends/nnapi/rules.h"
#include "ops/composite.h"
#include "ops/conv.h"
#include "ops/gather.h"
#include "ops/mat_mul.h"
#include "ops/normalise.h"
#include "ops/operands.h"
#include "ops/pool.h"
#include "ops/rearrange.h"
#include "ops/reshape.h"
#include "ops/resize.h"
#include "ops/transpose.h"
#include "ops/transpose_conv.h"

namespace nnferry::nnapi {
namespace {

// Padding and strides. The explicit form is told from the implicit one by its three more integers.
Result<Window> ReadWindow(Builder& b, int implicit_integers) {
  const auto integers =
      std::count_if(b.input_types.begin(), b.input_types.end(),
                    [](const OperandType* type) { return type->code() == ANEURALNETWORKS_INT32; });
  Window window;
  if (integers >= implicit_integers + 3) {
    for (WindowAxis* axis : {&window.x, &window.y}) {
      axis->pad_before = b.Int();
      axis->pad_after = b.Int();
    }
  } else {
    const int32_t padding = b.Int();
    if (padding != ANEURALNETWORKS_PADDING_SAME && padding != ANEURALNETWORKS_PADDING_VALID) {
      return Invalid("{} is not a padding scheme", padding);
    }
    window.x.pad_same = window.y.pad_same = padding == ANEURALNETWORKS_PADDING_SAME;
  }
  window.x.stride = b.Int();
  window.y.stride = b.Int();
  return window;
}

// The sums are taken in the bias's units, so any other scale would be silently wrong.
Status CheckBiasScale(const Builder& b) {
  constexpr float kRounding = 1e-5F;
  const float expected = b.declared(0).scale * b.declared(1).scale;
  if (std::abs(b.declared(2).scale - expected) <= kRounding * expected) return {};
  return Invalid("the bias's scale is {}, not {}", b.declared(2).scale, expected);
}

template <int kChannelAxis>
Status CheckFilter(OperandTypes inputs, OperandTypes /*outputs*/) {
  const Quantization& channels = inputs[1]->channels;
  if (channels.scales.empty() || channels.axis == kChannelAxis) return {};
  return Invalid("the filter's scales are along axis {}, not {}", channels.axis, kChannelAxis);
}

Status CheckConv(OperandTypes inputs, OperandTypes outputs) {
  NNF_TRY(CheckKnownRank("the input", *inputs[0], 4, 4));
  NNF_TRY(CheckKnownRank("the filter", *inputs[1], 4, 4));
  return CheckFilter<0>(inputs, outputs);
}

enum class Grouping { kNone, kDepthwise, kGiven };

// The IR's groups follow from the channels, which must therefore agree with what was asked for.
TensorId WithChannels(const Builder& b, TensorId image, TensorId filter, Grouping grouping,
                      int64_t count) {
  return Defer(b, {image, filter}, b.type(image), [=](Emitter& e) -> Result<TensorId> {
    const Shape pixels = e.shape(e.inputs[0]);
    const Shape weights = e.shape(e.inputs[1]);
    const bool depthwise = grouping == Grouping::kDepthwise;
    if (pixels.rank() == 4 && weights.rank() == 4 &&
        (depthwise ? weights[3] == 1 && weights[0] == pixels[3] * count
                   : pixels[3] == weights[3] * count)) {
      return e.inputs[0];
    }
    return Invalid("the filter does not fit an image of {} with {} {}", pixels,
                   depthwise ? "the multiplier" : "the group count", count);
  });
}

template <Grouping kGrouping>
Status LowerConv(Builder& b) {
  NNF_TRY(CheckBiasScale(b));
  const TensorId x = b.Tensor();
  TensorId filter = b.Tensor();
  const TensorId bias = b.Tensor();
  Window window = NNF_TRY(ReadWindow(b, kGrouping == Grouping::kNone ? 4 : 5));
  const int32_t count = kGrouping == Grouping::kNone ? 1 : b.Int();
  const Clamp activation = NNF_TRY(b.FusedActivation());
  const bool nchw = b.Bool();
  window.x.dilation = b.Int(1);
  window.y.dilation = b.Int(1);
  if (kGrouping == Grouping::kDepthwise) filter = b.Transposed(filter, {3, 1, 2, 0});
  const TensorId image = WithChannels(b, b.FromLayout(x, nchw), filter, kGrouping, count);
  b.Yield(
      b.ToLayout(b.Apply(Conv(window, activation), {image, filter, bias}, b.output_type()), nchw));
  return {};
}

Status LowerTransposeConv(Builder& b) {
  NNF_TRY(CheckBiasScale(b));
  const TensorId x = b.Tensor();
  const TensorId filter = b.Tensor();
  const TensorId bias = b.Tensor();
  TensorId size = b.declared(3).info->is_tensor ? b.Tensor() : kNoTensor;
  const Window window = NNF_TRY(ReadWindow(b, 4));
  const Clamp activation = NNF_TRY(b.FusedActivation());
  const bool nchw = b.Bool();
  if (size != kNoTensor && nchw)
    size = b.Apply(Gather(0, 0), {size, b.Ints({0, 2, 3, 1})}, b.type(size));
  const TensorId result = b.Apply(TransposeConv(window, activation),
                                  {b.FromLayout(x, nchw), filter, bias, size}, b.output_type());
  b.Yield(b.ToLayout(result, nchw));
  return {};
}

Status CheckFullyConnected(OperandTypes inputs, OperandTypes /*outputs*/) {
  NNF_TRY(CheckKnownRank("the input", *inputs[0], 2, 4));
  NNF_TRY(CheckKnownRank("the matrix of weights", *inputs[1], 2, 2));
  NNF_TRY(CheckKnownRank("the bias", *inputs[2], 1, 1));
  const Dims& weights = inputs[1]->dims;
  if (weights.empty()) return {};
  NNF_TRY(Combine(inputs[2]->dims, {weights[0]}));
  const size_t elements = inputs[0]->byte_size().value_or(0) / SizeOf(inputs[0]->info->data_type);
  if (weights[1] == 0 || elements % weights[1] == 0) return {};
  return Invalid("the input, {}, does not divide into rows of {}", inputs[0]->ToString(),
                 weights[1]);
}

Status LowerFullyConnected(Builder& b) {
  NNF_TRY(CheckBiasScale(b));
  const TensorId x = b.Tensor();
  const TensorId weights = b.Tensor();
  const TensorId bias = b.Tensor();
  const Clamp activation = NNF_TRY(b.FusedActivation());
  return b.Finish(MatMul(false, true, activation),
                  {b.Apply(Flatten(), {x, weights}, b.type(x)), weights, bias});
}

template <Pool::Kind kind, bool kOfSquares = false>
Status LowerPool(Builder& b) {
  const TensorId x = b.Tensor();
  const Window window = NNF_TRY(ReadWindow(b, 6));
  const int32_t width = b.Int();
  const int32_t height = b.Int();
  const Clamp activation = NNF_TRY(b.FusedActivation());
  const bool nchw = b.Bool();
  TensorId image = b.FromLayout(x, nchw);
  if (kOfSquares) image = b.Zip(BinaryKind::kMultiply, image, image);
  image = b.Apply(Pool(kind, height, width, window, kOfSquares ? Clamp{} : activation), {image},
                  b.type(x));
  if (kOfSquares) image = b.Map(UnaryKind::kSqrt, image, activation);
  return b.YieldMoved(b.ToLayout(image, nchw));
}

template <Resize::Kind kind>
Status LowerResize(Builder& b) {
  const TensorId x = b.Tensor();
  const bool by_scale = b.declared(1).code() != ANEURALNETWORKS_INT32;
  const double width = by_scale ? double{b.Real()} : b.Int();
  const double height = by_scale ? double{b.Real()} : b.Int();
  const bool nchw = b.Bool();
  const Resize op{kind, b.Bool(), b.Bool()};
  if (op.align_corners && op.half_pixel_centers) {
    return Invalid("aligned corners and half-pixel centres exclude each other");
  }
  const auto resize = [=](Emitter& e) -> Result<TensorId> {
    const Shape image = e.shape(e.inputs[0]);
    NNF_TRY(CheckRank("the image", image, 4));
    Shape size;
    for (const auto& [given, axis] : {std::pair(height, 1), std::pair(width, 2)}) {
      // The product is rounded to float32 first, so that 10 * 0.7f is 7.
      const double length =
          by_scale ? std::floor(static_cast<float>(given * static_cast<double>(image[axis])))
                   : given;
      if (!(length >= 1 && length <= kMaxElements))
        return Invalid("the new size cannot be {}", length);
      size.push_back(static_cast<int64_t>(length));
    }
    return e.Apply(op, {e.inputs[0], e.Dims(size)}, e.output_type());
  };
  return b.YieldMoved(b.ToLayout(Defer(b, {b.FromLayout(x, nchw)}, b.type(x), resize), nchw));
}

template <typename T>
Status LowerBlocks(Builder& b) {
  const TensorId x = b.Tensor();
  const T op(b.Int());
  const bool nchw = b.Bool();
  return b.YieldMoved(b.ToLayout(b.Apply(op, {b.FromLayout(x, nchw)}, b.type(x)), nchw));
}

template <bool kToBatch>
Status LowerBatchBlocks(Builder& b) {
  const TensorId x = b.Tensor();
  const TensorId blocks = b.Tensor();
  const TensorId pads = kToBatch ? b.Tensor() : kNoTensor;
  const bool nchw = b.Bool();
  const auto move = kToBatch ? SpaceToBatch : BatchToSpace;
  return b.YieldMoved(b.ToLayout(move(b, b.FromLayout(x, nchw), blocks, pads), nchw));
}

Status LowerInstanceNorm(Builder& b) {
  const TensorId x = b.Tensor();
  const TensorId gamma = b.Tensor();
  const TensorId beta = b.Tensor();
  const float epsilon = b.Real();
  const bool nchw = b.Bool();
  const TensorId standard = Standardise(b, b.FromLayout(x, nchw), {1, 2}, epsilon);
  b.Yield(b.ToLayout(b.Zip(BinaryKind::kAdd, b.Zip(BinaryKind::kMultiply, standard, gamma), beta),
                     nchw));
  return {};
}

constexpr std::string_view kPool = "T I II II I; B > T | T IIII II II I; B > T";

constexpr Rule kRules[] = {
    {NNFERRY_OPERATION(CONV_2D),
     {"TWC I II I; B; II > T | TWC IIII II I; B; II > T", kReals},
     LowerConv<Grouping::kNone>,
     CheckConv},
    {NNFERRY_OPERATION(DEPTHWISE_CONV_2D),
     {"TWC I II I I; B; II > T | TWC IIII II I I; B; II > T", kReals},
     LowerConv<Grouping::kDepthwise>,
     CheckFilter<3>},
    {NNFERRY_OPERATION(GROUPED_CONV_2D),
     {"TWC I II I I B > T | TWC IIII II I I B > T", kReals},
     LowerConv<Grouping::kGiven>,
     CheckFilter<0>},
    {NNFERRY_OPERATION(TRANSPOSE_CONV_2D),
     {"TWC i I II I B > T | TWC IIII II I B > T", kReals},
     LowerTransposeConv,
     CheckFilter<0>},
    {NNFERRY_OPERATION(FULLY_CONNECTED),
     {"TTC I > T", kReals},
     LowerFullyConnected,
     CheckFullyConnected},
    {NNFERRY_OPERATION(AVERAGE_POOL_2D), {kPool, kReals}, LowerPool<Pool::Kind::kAverage>},
    {NNFERRY_OPERATION(MAX_POOL_2D), {kPool, kReals}, LowerPool<Pool::Kind::kMax>},
    {NNFERRY_OPERATION(L2_POOL_2D), {kPool, kFloats}, LowerPool<Pool::Kind::kAverage, true>},
    {NNFERRY_OPERATION(RESIZE_BILINEAR),
     {"T II; B; B; B > T | T FF; B; B; B > T", kReals},
     LowerResize<Resize::Kind::kBilinear>},
    {NNFERRY_OPERATION(RESIZE_NEAREST_NEIGHBOR),
     {"T II B; B; B > T | T FF B; B; B > T", kReals},
     LowerResize<Resize::Kind::kNearest>},
    {NNFERRY_OPERATION(DEPTH_TO_SPACE), {"T I; B > T", kReals}, LowerBlocks<DepthToSpace>},
    {NNFERRY_OPERATION(SPACE_TO_DEPTH), {"T I; B > T", kReals}, LowerBlocks<SpaceToDepth>},
    {NNFERRY_OPERATION(BATCH_TO_SPACE_ND), {"T i; B > T", kReals}, LowerBatchBlocks<false>},
    {NNFERRY_OPERATION(SPACE_TO_BATCH_ND), {"T i i; B > T", kReals}, LowerBatchBlocks<true>},
    {NNFERRY_OPERATION(INSTANCE_NORMALIZATION), {"T FFF B > T", kFloats}, LowerInstanceNorm},
};

}  // namespace

std::span<const Rule> ImageRules() { return kRules; }

}  // namespace nnferry::nnapi
