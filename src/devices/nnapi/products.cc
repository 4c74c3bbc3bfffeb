// Convolutions and matrix products.

#include "devices/nnapi/translate.h"
#include "devices/nnapi/windows.h"
#include "ops/conv.h"
#include "ops/mat_mul.h"
#include "ops/strided.h"
#include "ops/transpose_conv.h"

namespace nnferry::nnapi::vendor {
namespace {

Buffer Transposed(const Tensor& tensor, int64_t rows, int64_t columns) {
  Storage storage(tensor.byte_size());
  const Input input{&tensor.type, {rows, columns}, tensor.data.data()};
  const Output output{&tensor.type, {columns, rows}, storage.data()};
  Walk({0, output.shape, {1, columns}})
      .Evaluate({&input, 1}, {&output, 1}, {});  // A fixed walk cannot fail.
  return Buffer(std::move(storage));
}

// The first three operands of a product.
class Factors {
 public:
  Factors(Writer& w, int64_t channels)
      : image(w.In(0, kFloat | kQuantized)), w_(w), type_(w.input(1).type), channels_(channels) {
    if (image.type.is_float32() && !type_.is_float32()) {
      w.Refuse(fmt::format("{} is {} beside a float input, and NNAPI does not quantise at run time",
                           w.RoleOf(1), type_.ToString()));
    }
    if (image.type.data_type != w.output().type.data_type) w.NeedSameType(image);
    if (!image.type.is_quantized() || type_.is_per_channel()) return;
    if (image.type.scale() * type_.scale() >= w.output().type.scale()) {
      w.NeedLevel(3, "an output scale below the product of the inputs'");
    }
    if (type_.data_type != image.type.data_type) {
      // Only weights that are per channel may differ from the image in sign.
      type_.quantization = {std::vector(channels, type_.scale()),
                            std::vector(channels, type_.zero_point())};
      if (channels == 1) w.Refuse(fmt::format("{} and {} differ in type", image.role, w.RoleOf(1)));
    }
  }

  bool is_per_channel() const { return type_.is_per_channel(); }

  // The weights in this shape, with their channels along `axis`. With `transpose` they are a matrix
  // of that many rows, which is transposed first.
  Value Weights(const Shape& shape, int axis, int64_t transpose = 0) {
    const Tensor& tensor = w_.input(1);
    if (tensor.is_constant()) {
      type_.quantization.axis = is_per_channel() ? axis : 0;
      const int64_t count = shape.elements();
      return w_.Constant(
          type_, shape,
          transpose > 0 ? Transposed(tensor, transpose, count / transpose) : tensor.data,
          w_.RoleOf(1));
    }
    if (is_per_channel()) w_.Refuse(fmt::format("{} must be constant for its type", w_.RoleOf(1)));
    Value value = w_.In(1, kFloat | kQuantized);
    if (transpose > 0) {
      const int64_t columns = shape.elements() / transpose;
      value = w_.Op(ANEURALNETWORKS_TRANSPOSE, 2,
                    {w_.Reshape(value, {transpose, columns}), w_.Ints({1, 0})}, value.type,
                    {columns, transpose});
    }
    return value.shape == shape ? value : w_.Reshape(value, shape);
  }

  // NNAPI always wants one, and checks the scale of an integer one.
  Value Bias() {
    if (image.type.is_float32() && w_.has_input(2)) return w_.In(2, kFloat);
    TensorType type;
    if (image.type.is_quantized()) {
      type = {DataType::kInt32};
      if (!is_per_channel()) type.quantization = {{image.type.scale() * type_.scale()}, {0}};
    }
    if (!w_.has_input(2)) {
      return w_.Constant(type, {channels_}, Buffer::CopyOf(std::vector<int32_t>(channels_)));
    }
    if (!w_.input(2).is_constant()) w_.Refuse(fmt::format("{} is not constant", w_.RoleOf(2)));
    return w_.Constant(type, {channels_}, w_.input(2).data, w_.RoleOf(2));
  }

  // What of the clamp the operation does itself. Finish does the rest.
  Value Fuse(Clamp clamp) {
    if (!FuseCodeOf(clamp) && image.type.is_float32()) std::swap(clamp, unfused_);
    return w_.Fuse(clamp);
  }

  void Finish(int32_t code, int level, const Values& operands, const Shape& shape) {
    w_.Out(w_.Limit(w_.Op(code, level, operands, w_.output().type, shape), unfused_));
  }

  const Value image;

 private:
  Writer& w_;
  TensorType type_;
  int64_t channels_;
  Clamp unfused_;
};

void WriteConv(Writer& w, const Conv& op) {
  const Shape& filter = w.input(1).shape.value();
  const ConvGeometry g = w.Check(op.Geometry(w.input(0).shape.value(), filter));
  Factors factors(w, g.output_channels);
  if (w.refusal()) return;
  const bool is_depthwise = g.groups > 1 && g.groups == g.input_channels;
  const bool is_grouped = g.groups > 1 && !is_depthwise;
  const bool is_dilated = g.y.dilation > 1 || g.x.dilation > 1;
  if (is_grouped && is_dilated) w.Refuse("NNAPI has no dilation for a convolution with groups");

  Values operands = {factors.image,
                     is_depthwise
                         ? factors.Weights({1, filter[1], filter[2], filter[0]}, 3, filter[0])
                         : factors.Weights(filter, 0),
                     factors.Bias()};
  AddWindow(w, op.window, g.y, g.x, operands);
  if (is_depthwise) operands.push_back(w.Int(g.output_channels / g.groups));
  if (is_grouped) operands.push_back(w.Int(g.groups));
  operands.push_back(factors.Fuse(op.clamp));
  if (is_grouped || is_dilated) operands.push_back(w.Bool(false));  // NHWC.
  if (is_dilated) operands.insert(operands.end(), {w.Int(g.x.dilation), w.Int(g.y.dilation)});
  const int32_t code = is_depthwise ? ANEURALNETWORKS_DEPTHWISE_CONV_2D
                       : is_grouped ? ANEURALNETWORKS_GROUPED_CONV_2D
                                    : ANEURALNETWORKS_CONV_2D;
  factors.Finish(code, is_grouped || is_dilated ? 3 : 1, operands, w.output().shape.value());
}

void WriteTransposeConv(Writer& w, const TransposeConv& op) {
  const ConvGeometry g = w.Check(op.Geometry(w.inputs()));
  const Shape& shape = w.output().shape.value();
  Factors factors(w, g.output_channels);
  if (w.refusal()) return;
  Values operands = {factors.image, factors.Weights(w.input(1).shape.value(), 0), factors.Bias()};
  const bool is_same = op.window.y.pad_same && op.window.x.pad_same;
  if (g.y.PadAfter() >= 0 && g.x.PadAfter() >= 0) {
    AddWindow(w, {}, g.y, g.x, operands);
  } else if (is_same) {
    // Rows that no tap reaches can be asked for only by the output's shape.
    operands.push_back(w.Ints(shape));
    AddWindow(w, op.window, g.y, g.x, operands);
  } else {
    w.Refuse(fmt::format("its output {} is longer than NNAPI's padding can make it", shape));
  }
  operands.insert(operands.end(), {factors.Fuse(op.clamp), w.Bool(false)});
  factors.Finish(ANEURALNETWORKS_TRANSPOSE_CONV_2D, 3, operands, shape);
}

void WriteFullyConnected(Writer& w, const MatMul& op) {
  const Shape& b = w.input(1).shape.value();
  const int64_t depth = b[op.transpose_b ? 1 : 0];
  const int64_t channels = b[op.transpose_b ? 0 : 1];
  Factors factors(w, channels);
  if (w.refusal() || b.elements() == 0) return w.Refuse(w.RoleOf(1) + " is empty");
  const int64_t rows = factors.image.shape.elements() / depth;
  const int64_t transpose = op.transpose_b ? 0 : depth;
  if (factors.is_per_channel()) {  // Only convolutions take such weights.
    factors.Finish(
        ANEURALNETWORKS_CONV_2D, 1,
        {w.Reshape(factors.image, {rows, 1, 1, depth}),
         factors.Weights({channels, 1, 1, depth}, 0, transpose), factors.Bias(),
         w.Int(ANEURALNETWORKS_PADDING_VALID), w.Int(1), w.Int(1), factors.Fuse(op.clamp)},
        {rows, 1, 1, channels});
    return;
  }
  const Value& a = factors.image;
  factors.Finish(
      ANEURALNETWORKS_FULLY_CONNECTED, 1,
      {a.shape.rank() > 1 ? a : w.Reshape(a, {1, depth}),
       factors.Weights({channels, depth}, 0, transpose), factors.Bias(), factors.Fuse(op.clamp)},
      {rows, channels});
}

void WriteMatMul(Writer& w, const MatMul& op) {
  if (w.input(1).shape->rank() == 2 && !op.transpose_a) return WriteFullyConnected(w, op);
  const bool is_signed = w.output().type.data_type == DataType::kInt8;
  const bool is_plain = !w.has_input(2) && op.clamp == Clamp();
  const uint32_t types = is_signed && is_plain ? kQuantized : kFloat;
  const Value a = w.In(0, types);
  const Value b = w.In(1, types);
  const Shape& shape = w.output().shape.value();
  for (const Value& operand : {a, b}) {
    if (operand.type.data_type != w.output().type.data_type) w.NeedSameType(operand);
    if (operand.shape.rank() != shape.rank() ||
        !std::equal(shape.begin(), shape.end() - 2, operand.shape.begin())) {
      w.Refuse(fmt::format("NNAPI does not broadcast {} in a product", operand.role));
    }
  }
  Value result =
      w.Op(ANEURALNETWORKS_BATCH_MATMUL, 6, {a, b, w.Bool(op.transpose_a), w.Bool(op.transpose_b)},
           w.output().type, shape);
  if (w.has_input(2)) result = w.Op(ANEURALNETWORKS_ADD, 1, {result, w.In(2, kFloat), w.Fuse({})});
  w.Out(w.Limit(result, op.clamp));
}

}  // namespace

bool WriteProduct(Writer& w) {
  return WriteIf(w, WriteConv) || WriteIf(w, WriteTransposeConv) || WriteIf(w, WriteMatMul);
}

}  // namespace nnferry::nnapi::vendor
