#include "devices/suite.h"
#include "ops/conv.h"
#include "ops/mat_mul.h"
#include "ops/transpose_conv.h"

namespace nnferry::test {
namespace {

using Ids = std::vector<TensorId>;

// An image that the window fits in.
TensorId Image(Case& c, DataType type, const Window& window, const Shape& filter,
               int64_t channels) {
  const auto side = [&](const WindowAxis& axis, int64_t taps) {
    return (axis.pad_same ? 1 : (taps - 1) * axis.dilation + 1) + c.Between(0, 9);
  };
  return c.Input(c.Activation(type), {c.OneOf({1, 1, 2}), side(window.y, filter[1]),
                                      side(window.x, filter[2]), channels});
}

Ids Convolve(Case& c, DataType type, const Window& window, const Shape& filter, int64_t groups,
             bool dynamic_range = false) {
  const TensorId image = Image(c, type, window, filter, filter[3] * groups);
  const auto [weights, bias, output] = c.Weights(image, filter, 0, dynamic_range);
  return {c.Add(Conv(window, c.AnyClamp()), {image, weights, bias}, output)};
}

Ids AnyConv(Case& c, DataType type, bool dynamic_range) {
  const int64_t groups = c.OneOf({1, 1, 1, 2, 3});
  const Shape filter{groups * c.Channels(), c.Between(1, 4), c.Between(1, 4), c.Between(1, 20)};
  return Convolve(c, type, {c.AnyAxis(filter[1], 3, 3), c.AnyAxis(filter[2], 3, 3)}, filter, groups,
                  dynamic_range);
}

TEST(Conv, Pointwise) {
  ExpectMatchesReference(150, [](Case& c) {
    return Convolve(c, c.AnyDataType(), {}, {c.Channels(), 1, 1, c.Channels()}, 1);
  });
}

TEST(Conv, AnyWindowAndGroups) {
  ExpectMatchesReference(200, [](Case& c) { return AnyConv(c, c.AnyDataType(), false); });
}

// As at the start of a vision model, where most outputs are rectified.
TEST(Conv, FewInputChannels) {
  ExpectMatchesReference(160, [](Case& c) -> Ids {
    const int64_t taps = c.OneOf({1, 1, 3});
    const int64_t depth = taps == 3    ? c.Between(1, 4)
                          : c.Chance() ? c.Between(1, 33)
                                       : c.OneOf({8, 16, 24, 32, 48, 64, 96});
    const DataType type =
        c.OneOf({DataType::kFloat32, DataType::kInt8, DataType::kUint8, DataType::kUint8});
    const TensorId image =
        c.Input(c.Activation(type), {1, c.Between(5, 12), c.Between(7, 12), depth});
    auto [weights, bias, output] = c.Weights(image, {c.Channels(), taps, taps, depth});
    if (output.is_quantized() && c.Chance()) output = Uint8(output.scale(), 0);
    if (type == DataType::kInt8 && output.data_type != type) output = Int8(output.scale(), -128);
    const auto axis = [&] { return taps == 1 ? WindowAxis{} : c.AnyAxis(taps, 2, 1); };
    return {c.Add(Conv({axis(), axis()}), {image, weights, bias}, output)};
  });
}

// Rectified sums are read as floats up to 2^23, and down to -2^30.
TEST(Conv, RectifiedAtTheLimitsOfItsBias) {
  ExpectMatchesReference(80, [](Case& c) -> Ids {
    if (c.Chance(0.3)) c.input_fill = 255;
    const bool depthwise = c.Chance();
    const int64_t channels = c.Channels();
    const Shape filter = depthwise ? Shape{channels, 3, 3, 1} : Shape{c.Channels(), 1, 1, channels};
    const double reach = static_cast<double>(filter.Product(1, 4)) * 255 * 255;
    const double top = c.OneOf({0x1p23 - reach, 0x1p23, 0x1p24});
    const double bottom = c.OneOf({reach - 0x1p30, -0x1.7p30});
    std::vector<double> biases(filter[0]);
    for (double& bias : biases) bias = c.OneOf({top, top, 0.0, -3e4, bottom});
    const TensorId image = c.Input(Uint8(1, 0), {1, 6, 7, channels});
    const Ids inputs = {image, c.Random(Uint8(1, c.OneOf({0, 1, 128})), filter),
                        c.Constant(kInt32, {filter[0]}, biases)};
    return {c.Add(Conv({}), inputs, Uint8(c.OneOf({1e5F, 65536.0F, 256.0F}), 0))};
  });
}

TEST(Conv, AlongOneAxis) {
  ExpectMatchesReference(100, [](Case& c) -> Ids {
    const int axis = c.OneOf({1, 2});
    Shape filter{c.Channels(), 1, 1, c.Between(1, 20)};
    Shape shape{c.Between(1, 2), 1, 1, filter[3]};
    filter[axis] = c.Between(1, 9);
    shape[axis] = c.Between(30, 200);
    Window window;
    (axis == 1 ? window.y : window.x) = c.AnyAxis(filter[axis], 4, 3);
    const TensorId image = c.Input(c.Activation(c.AnyDataType()), shape);
    const auto [weights, bias, output] = c.Weights(image, filter, 0, c.Chance(0.3));
    return {c.Add(Conv(window), {image, weights, bias}, output)};
  });
}

TEST(Conv, DynamicRange) {
  ExpectMatchesReference(60, [](Case& c) { return AnyConv(c, DataType::kFloat32, true); });
}

TEST(Conv, PaddingWiderThanTheFilter) {
  ExpectMatchesReference(60, [](Case& c) {
    const auto axis = [&] {
      return WindowAxis{c.Between(1, 2), 1, c.Between(0, 9), c.Between(0, 9)};
    };
    const int64_t channels = c.Channels();
    const bool depthwise = c.Chance();
    return Convolve(c, c.AnyDataType(), {axis(), axis()}, {channels, 3, 3, depthwise ? 1 : 4},
                    depthwise ? channels : 1);
  });
}

TEST(Conv, StridesFarPastTheImage) {
  ExpectMatchesReference(12, [](Case& c) {
    const WindowAxis axis{.stride = c.OneOf<int64_t>({1 << 30, kMaxElements}),
                          .pad_same = c.Chance()};
    const bool depthwise = c.Chance();
    return Convolve(c, c.AnyDataType(), {axis, axis},
                    depthwise ? Shape{4, 3, 3, 1} : Shape{128, 1, 1, 256}, depthwise ? 4 : 1);
  });
}

TEST(Conv, Winograd) {
  ExpectMatchesReference(30, [](Case& c) -> Ids {
    const Shape filter{c.Channels(), 3, 3, c.Between(16, 40)};
    const TensorId image =
        c.Input(kFloat32, {c.Between(1, 2), c.Between(3, 22), c.Between(3, 22), filter[3]});
    const auto [weights, bias, output] = c.Weights(image, filter);
    // Without a clamp, so that the tolerance is of the sums' own range.
    return {c.Add(Conv({c.AnyAxis(3, 1, 1), c.AnyAxis(3, 1, 1)}), {image, weights, bias}, output)};
  });
}

TEST(Conv, IntegerWinograd) {
  ExpectMatchesReference(16, [](Case& c) -> Ids {
    const Shape filter{c.Between(50, 80), 3, 3, c.Between(60, 80)};
    const TensorId image =
        c.Input(c.Activation(c.OneOf({DataType::kInt8, DataType::kUint8})),
                {c.Between(1, 2), c.Between(14, 18), c.Between(14, 21), filter[3]});
    const auto [weights, bias, output] = c.Weights(image, filter);
    return {c.Add(Conv({c.AnyAxis(3, 1, 1), c.AnyAxis(3, 1, 1)}, c.AnyClamp()),
                  {image, weights, bias}, output)};
  });
}

// 114 channels of the largest products stay just inside the exact range, and 115 just outside.
TEST(Conv, IntegerWinogradIsNotUsedPastItsRange) {
  ExpectMatchesReference(8, [](Case& c) -> Ids {
    c.input_fill = 255;
    const Shape filter{64, 3, 3, c.OneOf({114, 115})};
    const TensorId weights = c.Constant(Uint8(1, 128), filter, std::vector(filter.elements(), 0.0));
    return {c.Add(Conv({}), {c.Input(Uint8(1, 0), {1, 18, 18, filter[3]}), weights, kNoTensor},
                  Uint8(3e5F, 200))};
  });
}

TEST(Depthwise, CommonFilters) {
  ExpectMatchesReference(300, [](Case& c) {
    const int64_t size = c.OneOf({3, 3, 5});
    const int64_t channels = c.Channels();
    return Convolve(c, c.AnyDataType(), {c.AnyAxis(size, 2, 3), c.AnyAxis(size, 2, 3)},
                    {channels, size, size, 1}, channels);
  });
}

TEST(Depthwise, AnyFilterAndMultiplier) {
  ExpectMatchesReference(150, [](Case& c) {
    const int64_t channels = c.Channels();
    const Shape filter{channels * c.OneOf({1, 1, 2, 3}), c.Between(1, 7), c.Between(1, 9), 1};
    return Convolve(c, c.AnyDataType(), {c.AnyAxis(filter[1], 3, 2), c.AnyAxis(filter[2], 3, 2)},
                    filter, channels);
  });
}

// Pairs of such products overflow 16 bits, and their zero points take the weights to nine bits.
TEST(Conv, ExtremeValuesAreExact) {
  ExpectMatchesReference(120, [](Case& c) -> Ids {
    c.input_fill = c.OneOf<uint8_t>({255, 255, 0});
    const bool depthwise = c.Chance();
    const Shape filter{40, 3, 3, depthwise ? 1 : 40};
    const TensorId image = c.Input(Uint8(1, c.OneOf({0, 128, 255})), {1, 5, 6, 40});
    const bool is_signed = c.Chance();
    const TensorType type = is_signed ? Int8(1, 0) : Uint8(1, c.OneOf({0, 128, 255}));
    const double weight = c.OneOf({0, 255}) - (is_signed ? 128 : 0);
    const TensorId weights = c.Constant(type, filter, std::vector(filter.elements(), weight));
    // The small scale overflows int32 on the way to saturating.
    const float scale = c.Chance(0.3) ? 1e-6F : static_cast<float>(filter.Product(1, 4)) * 600;
    return {c.Add(Conv({{.pad_same = true}, {.pad_same = true}}), {image, weights, kNoTensor},
                  Uint8(scale, 128))};
  });
}

TEST(TransposeConv, AnyStrideAndPadding) {
  ExpectMatchesReference(120, [](Case& c) -> Ids {
    const Shape filter{c.Between(1, 20), c.Between(1, 5), c.Between(1, 5), c.Between(1, 20)};
    const Shape shape{c.Between(1, 2), c.Between(1, 7), c.Between(1, 7), filter[3]};
    const TensorId image = c.Input(c.Activation(c.AnyDataType()), shape);
    const auto [weights, bias, output] = c.Weights(image, filter, 0, c.Chance(0.2));
    const bool same = c.Chance();
    const Window window{{.stride = c.Between(1, 3), .pad_same = same},
                        {.stride = c.Between(1, 3), .pad_same = same}};
    const auto side = [&](int axis, int64_t stride) {
      return static_cast<int32_t>((shape[axis] - 1) * stride + (same ? 1 : filter[axis]) +
                                  c.Between(0, stride - 1));
    };
    const TensorId size = c.Chance()
                              ? kNoTensor
                              : c.Ints({static_cast<int32_t>(shape[0]), side(1, window.y.stride),
                                        side(2, window.x.stride), static_cast<int32_t>(filter[0])});
    return {c.Add(TransposeConv(window, c.AnyClamp()), {image, weights, bias, size}, output)};
  });
}

TEST(MatMul, ConstantMatrix) {
  ExpectMatchesReference(150, [](Case& c) -> Ids {
    const int64_t depth = c.Channels();
    const int64_t columns = c.Channels();
    const bool transposed = c.Chance();
    const TensorId a =
        c.Input(c.Activation(c.AnyDataType()),
                c.OneOf<Shape>({{depth}, {c.Between(1, 70), depth}, {2, c.Between(1, 9), depth}}));
    const auto [b, bias, output] =
        c.Weights(a, transposed ? Shape{columns, depth} : Shape{depth, columns}, transposed ? 0 : 1,
                  c.Chance());
    return {c.Add(MatMul(false, transposed, c.AnyClamp()), {a, b, bias}, output)};
  });
}

TEST(MatMul, ComputedAndBatchedOperands) {
  ExpectMatchesReference(150, [](Case& c) -> Ids {
    const DataType type = c.AnyDataType();
    const MatMul op(c.Chance(0.3), c.Chance());
    const int64_t depth = c.Channels();
    const auto operand = [&](int64_t rows, int64_t columns, bool transposed) {
      Shape shape = c.OneOf<Shape>({{}, {3}, {2, 1}, {2, 3}});
      shape.push_back(transposed ? columns : rows);
      shape.push_back(transposed ? rows : columns);
      return c.Input(c.Activation(type), shape);
    };
    const TensorId a = operand(c.Between(1, 30), depth, op.transpose_a);
    const TensorId b = operand(depth, c.Channels(), op.transpose_b);
    return {c.Add(op, {a, b, kNoTensor}, c.Activation(type, 8))};
  });
}

TEST(Conv, WeightsThatAreInputs) {
  ExpectMatchesReference(40, [](Case& c) -> Ids {
    const int64_t channels = c.Channels();
    const Shape filter{channels, 2, 3, c.Chance() ? 1 : channels};
    const Window window{c.AnyAxis(2, 2, 1), c.AnyAxis(3, 2, 1)};
    const TensorId image = Image(c, c.AnyDataType(), window, filter, channels);
    const auto [weights, bias, output] = c.Weights(image, filter);
    const auto input_like = [&](TensorId id) {
      if (id == kNoTensor) return id;
      const Tensor constant = c.graph()[id];
      return c.Input(constant.type, constant.shape.value());
    };
    const TensorId given_weights = c.Chance(0.8) ? input_like(weights) : weights;
    return {c.Add(Conv(window), {image, given_weights, input_like(bias)}, output)};
  });
}

TEST(MatMul, SeveralLargeTiles) {
  ExpectMatchesReference(12, [](Case& c) -> Ids {
    const int64_t depth = c.Between(100, 160);
    const TensorId a = c.Input(c.Activation(c.AnyDataType()), {c.Between(240, 256), depth});
    const auto [b, bias, output] = c.Weights(a, {c.OneOf({60, 127, 256}), depth});
    return {c.Add(MatMul(false, true), {a, b, bias}, output)};
  });
}

}  // namespace

}  // namespace nnferry::test
