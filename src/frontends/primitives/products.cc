// Convolutions and matrix products.

#include "frontends/primitives/rules.h"
#include "frontends/primitives/windows.h"
#include "ops/conv.h"
#include "ops/mat_mul.h"
#include "ops/operands.h"
#include "ops/pad.h"
#include "ops/rearrange.h"
#include "ops/slice.h"
#include "ops/transpose_conv.h"

namespace nnferry::primitives {
namespace {

struct Operands {
  TensorId x;
  TensorId weights;
  TensorId bias;
  TensorType result;
};

// An int32 bias counts in the product of the other two scales.
TensorId RealBias(const Builder& b, TensorId bias, const TensorType& x, const TensorType& weights) {
  if (bias == kNoTensor || b.type(bias).data_type != DataType::kInt32 || !x.is_quantized() ||
      !weights.is_quantized()) {
    return b.Real(bias);
  }
  Quantization units{weights.quantization.scales};
  for (float& scale : units.scales) scale *= x.scale();
  units.zero_points.resize(units.scales.size());
  return b.Real(b.Reinterpret(bias, units));
}

// A product is quantised only if all its operands are. Otherwise those that are get dequantised, so
// float activations stay exact.
Operands ChooseOperands(const Builder& b, TensorId bias) {
  const TensorType x = b.type(b.inputs[0]);
  const TensorType weights = b.type(b.inputs[1]);
  const bool integer_bias = bias == kNoTensor || b.type(bias).data_type == DataType::kInt32;
  if (x.is_quantized_byte() && weights.is_byte() && weights.is_quantized() && integer_bias &&
      b.output_type().is_quantized_byte()) {
    return {b.inputs[0], b.inputs[1], bias, b.output_type()};
  }
  const auto real = [&](TensorId id) { return b.type(id).is_quantized() ? b.Real(id) : id; };
  return {real(b.inputs[0]), real(b.inputs[1]), RealBias(b, bias, x, weights), {}};
}

// The IR finds the groups from the shapes, so a model that states them must agree.
Status CheckGroups(const Builder& b, int64_t groups) {
  const Shape image = b.input_shape(0);
  const Shape weights = b.input_shape(1);
  NNF_TRY(CheckRank("the image", image, 4));
  NNF_TRY(CheckRank("the filter", weights, 4));
  if (groups >= 1 && image[3] % groups == 0 && image[3] / groups == weights[3]) return {};
  return Invalid("the image {} and the filter {} do not make {} groups", image, weights, groups);
}

Status Convolve(const Builder& b, int64_t groups) {
  NNF_TRY(CheckGroups(b, groups));
  const Operands o = ChooseOperands(b, b.input(2));
  return b.Give(Conv(NNF_TRY(ReadWindow(b)), NNF_TRY(b.Activation())), {o.x, o.weights, o.bias},
                o.result);
}

Status LowerConv(const Builder& b) { return Convolve(b, b.given.Int(Role::kGroups, 1)); }

Status LowerDepthwiseConv(const Builder& b) {
  NNF_TRY(CheckRank("the image", b.input_shape(0), 4));
  return Convolve(b, b.input_shape(0)[3]);
}

// One spatial axis of a transposed convolution.
struct Spread {
  // It makes the window's padding explicit.
  static Result<Spread> Of(WindowAxis& axis, int64_t input, int64_t taps, int64_t extra) {
    if (extra < 0 || extra >= std::max(axis.stride, axis.dilation)) {
      return Invalid("the output padding {} is not below the stride {}", extra, axis.stride);
    }
    const int64_t span = (taps - 1) * axis.dilation + 1;
    const int64_t whole = (input - 1) * axis.stride + span;
    int64_t output = whole - axis.pad_before - axis.pad_after + extra;
    if (std::exchange(axis.pad_same, false)) {
      output = input * axis.stride + extra;
      const int64_t excess = std::max<int64_t>(whole - output, 0);
      axis.pad_before = excess / 2;
      axis.pad_after = excess - axis.pad_before;
    }
    NNF_TRY(CheckSize("the output's length", output, 1));
    return Spread{output, span - 1 - axis.pad_before, output + span - 1};
  }

  int64_t output;
  // For the plain convolution that gives the same: the zeros before the first pixel, which are
  // fewer than none if it is cut off, and the length that is read.
  int64_t lead;
  int64_t length;
};

// The image with stride - 1 zeros after each pixel, padded or cut to what the spreads read.
TensorId Dilate(const Builder& b, TensorId x, const Window& window, const Spread& rows,
                const Spread& columns) {
  const Shape in = b.input_shape(0);
  const auto pad = [&](TensorId id, const std::vector<int64_t>& amounts) {
    return b.Apply(Pad(), {id, b.Reshaped(b.Longs(amounts), {-1, 2}), kNoTensor}, b.type(id));
  };
  const int64_t height = in[1] * window.y.stride;
  const int64_t width = in[2] * window.x.stride;
  x = pad(b.Reshaped(x, {in[0], in[1], 1, in[2], 1, in[3]}),
          {0, 0, 0, 0, 0, window.y.stride - 1, 0, 0, 0, window.x.stride - 1, 0, 0});
  const auto positive = [](int64_t value) { return std::max<int64_t>(value, 0); };
  x = pad(b.Reshaped(x, {in[0], height, width, in[3]}),
          {0, 0, positive(rows.lead), positive(rows.length - rows.lead - height),
           positive(columns.lead), positive(columns.length - columns.lead - width), 0, 0});
  return b.Apply(Slice(),
                 {x, b.Dims({0, positive(-rows.lead), positive(-columns.lead), 0}),
                  b.Dims({-1, rows.length, columns.length, -1})},
                 b.type(x));
}

Status LowerTransposeConv(const Builder& b) {
  const int64_t groups = b.given.Int(Role::kGroups, 1);
  NNF_TRY(CheckGroups(b, groups));
  const Shape image = b.input_shape(0);
  const Shape filter = b.input_shape(1);
  Window window = NNF_TRY(ReadWindow(b));
  const auto extra = NNF_TRY(ReadPair(b, Role::kOutputPaddings, 0));
  const Spread rows = NNF_TRY(Spread::Of(window.y, image[1], filter[1], extra[0]));
  const Spread columns = NNF_TRY(Spread::Of(window.x, image[2], filter[2], extra[1]));
  const Clamp activation = NNF_TRY(b.Activation());
  const Operands o = ChooseOperands(b, b.input(2));
  const auto fits = [&](const WindowAxis& axis, const Spread& spread, int place) {
    const Result<Sweep> sweep = Resolve(axis, spread.output, filter[place]);
    return axis.dilation == 1 && sweep && sweep->output == image[place];
  };
  if (groups == 1 && fits(window.y, rows, 1) && fits(window.x, columns, 2)) {
    const TensorId shape = b.Dims({image[0], rows.output, columns.output, filter[0]});
    return b.Give(TransposeConv(window, activation), {o.x, o.weights, o.bias, shape}, o.result);
  }
  const Window plain{{.dilation = window.y.dilation}, {.dilation = window.x.dilation}};
  return b.Give(
      Conv(plain, activation),
      {Dilate(b, o.x, window, rows, columns), Reverse(b, o.weights, b.Ints({1, 2})), o.bias},
      o.result);
}

Status LowerFullConnection(const Builder& b) {
  // Clients pass a bias and leave HAS_BIAS out, so only a stated "false" drops it.
  const Operands o =
      ChooseOperands(b, b.given.Int(Role::kHasBias, 1) != 0 ? b.input(2) : kNoTensor);
  const Shape x = b.input_shape(0);
  NNF_TRY(CheckRank("the filter", b.input_shape(1), 2));
  Shape rows{-1, b.input_shape(1)[1]};
  if (b.given.Int(Role::kUseAxis, b.given.Has(Role::kAxis) ? 1 : 0) != 0) {
    const int axis = NNF_TRY(ResolveAxis(b.given.Int(Role::kAxis), x.rank()));
    rows = Part(x, 0, axis);
    rows.push_back(x.Product(axis, x.rank()));
  }
  return b.Give(MatMul(false, true, NNF_TRY(b.Activation())),
                {b.Reshaped(o.x, rows), o.weights, o.bias}, o.result);
}

Status LowerMatMul(const Builder& b) {
  const Operands o = ChooseOperands(b, b.input(2));
  const MatMul op(b.given.Flag(Role::kTransposeA), b.given.Flag(Role::kTransposeB),
                  NNF_TRY(b.Activation()));
  return b.Give(op, {o.x, o.weights, o.bias}, o.result);
}

}  // namespace

std::span<const Rule> ProductRules() {
  static constexpr Rule kRules[] = {
      {OH_NN_OPS_CONV2D, &WithShapes<LowerConv>},
      {OH_NN_OPS_CONV2D_TRANSPOSE, &WithShapes<LowerTransposeConv>},
      {OH_NN_OPS_DEPTHWISE_CONV2D_NATIVE, &WithShapes<LowerDepthwiseConv>},
      {OH_NN_OPS_FULL_CONNECTION, &WithShapes<LowerFullConnection>},
      {OH_NN_OPS_MATMUL, &LowerMatMul},
  };
  return kRules;
}

}  // namespace nnferry::primitives
