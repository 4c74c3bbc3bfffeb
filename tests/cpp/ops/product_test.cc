#include "ops/conv.h"
#include "ops/mat_mul.h"
#include "ops/transpose_conv.h"
#include "support/literal.h"

namespace nnferry::test {
namespace {

constexpr std::nullopt_t kNone = std::nullopt;

Window Square(const WindowAxis& axis) { return {axis, axis}; }

Literal Ones(const Shape& shape) { return Floats(shape, std::vector<double>(shape.elements(), 1)); }

TEST(Conv, SlidesOverTheImage) {
  const Literal image = Counting({1, 3, 3, 1});
  const Literal filter = Floats({1, 2, 2, 1}, {1, 2, 3, 4});
  EXPECT_EQ(Eval(Conv({}, {0, 60}), {image, filter, Floats({1}, {-1})}),
            Floats({1, 2, 2, 1}, {26, 36, 56, 60}));
  EXPECT_EQ(Eval(Conv(Square({.stride = 2, .pad_same = true})), {image, filter, kNone}),
            Floats({1, 2, 2, 1}, {27, 17, 20, 8}));
  EXPECT_EQ(Eval(Conv(Square({.dilation = 2})), {image, filter, kNone}),
            Floats({1, 1, 1, 1}, {54}));
  EXPECT_EQ(Eval(Conv(Square({.stride = 3, .pad_before = 2})), {image, filter, kNone}),
            Floats({1, 2, 2, 1}, {0, 0, 0, 67}));
  EXPECT_EQ(Eval(Conv({}), {Counting({0, 3, 3, 1}), filter, kNone}), Counting({0, 2, 2, 1}));
  EXPECT_EQ(Eval(Conv({}), {Counting({1, 0, 3, 1}), filter, kNone}), Counting({1, 0, 2, 1}));
}

TEST(Conv, KeepsGroupsApart) {
  const Literal image = Floats({1, 1, 1, 4}, {1, 2, 10, 20});
  EXPECT_EQ(Eval(Conv({}), {image, Counting({4, 1, 1, 2}), kNone}),
            Floats({1, 1, 1, 4}, {2, 8, 140, 200}));
  EXPECT_EQ(Eval(Conv({}), {image, Counting({4, 1, 1, 1}), kNone}),
            Floats({1, 1, 1, 4}, {0, 2, 20, 60}));
}

TEST(Conv, RequantisesEachChannel) {
  // The sums are 2*1 - 3*2 + 9 = 5 and 2*2 - 3*3 + 2 = -3, and the multipliers 0.5 and 2.
  const Literal image{Uint8(0.5, 100), {1, 1, 1, 2}, {102, 97}};
  const Literal filter{{DataType::kInt8, {{1, 4}, {0, 1}}}, {2, 1, 1, 2}, {1, 2, 3, 4}};
  EXPECT_EQ(Eval(Conv({}), {image, filter, List({9, 2})}, {Int8(1, 1)}),
            (Literal{Int8(1, 1), {1, 1, 1, 2}, {3, -5}}));
}

TEST(Conv, Refuses) {
  const Literal image = Counting({1, 3, 3, 2});
  const Literal filter = Counting({2, 2, 2, 2});
  const Conv conv({});
  EXPECT_EQ(Refusal(conv, {Counting({3}), filter, kNone}),
            "the image is [3], but must have rank 4");
  EXPECT_EQ(Refusal(conv, {image, Counting({2, 0, 2, 2}), kNone}),
            "the filter [2, 0, 2, 2] is empty");
  EXPECT_EQ(Refusal(conv, {image, Counting({3, 1, 1, 1}), kNone}),
            "the channels of the image [1, 3, 3, 2] do not fit the filter [3, 1, 1, 1]");
  EXPECT_EQ(Refusal(conv, {image, filter, Counting({3})}), "the bias has 3 elements, not 2");
  EXPECT_EQ(Refusal(conv, {image, Counting({1, 4, 1, 2}), kNone}),
            "a window of 4 does not fit in 3 pixels");
  EXPECT_EQ(Refusal(Conv(Square({.stride = 0})), {image, filter, kNone}),
            "the stride is 0, outside [1, 2147483647]");
  EXPECT_EQ(Refusal(Conv(Square({.pad_after = -1})), {image, filter, kNone}),
            "the padding is -1, outside [0, 2147483647]");
  EXPECT_EQ(
      Refusal(Conv(Square({.dilation = kMaxElements, .pad_same = true})), {image, filter, kNone}),
      "the dilated window's size is 2147483648, outside [1, 2147483647]");
}

TEST(Product, RefusesMixedTypes) {
  const Shape shape{2, 2};
  const Literal floats = Counting(shape);
  const Literal bytes = Counting(shape, Int8(1, 0));
  const MatMul op(false, true);
  EXPECT_EQ(Refusal(op, {bytes, floats, kNone}), "the filter is float32, not quantised int8/uint8");
  EXPECT_EQ(Refusal(op, {bytes, bytes, Counting({2})}), "the bias is float32, not int32");
  EXPECT_EQ(Refusal(op, {floats, bytes, List({0, 0})}), "the bias is int32, not float32");
  EXPECT_EQ(Refusal(op, {bytes, bytes, kNone}, {kFloat32}),
            "the output is float32, not quantised int8/uint8");
  EXPECT_EQ(Refusal(op, {floats, Counting(shape, Uint8(1, 0)), kNone}),
            "a quantised filter on float32 must be int8, not uint8");
  EXPECT_EQ(Refusal(op, {floats, Counting(shape, Int8(1, 3)), kNone}),
            "a quantised filter on float32 must have the zero point 0, not 3");
  EXPECT_EQ(Refusal(op, {bytes, Counting(shape, PerChannel(DataType::kInt8, {1, 2}, 1)), kNone}),
            "the filter is quantised along axis 1, not 0");
}

TEST(TransposeConv, SpreadsEachPixel) {
  const Literal image = Floats({1, 1, 2, 1}, {1, 10});
  const Literal filter = Floats({1, 1, 3, 1}, {1, 2, 3});
  const TransposeConv valid({.x = {.stride = 2}});
  EXPECT_EQ(Eval(valid, {image, filter, kNone, kNone}), Floats({1, 1, 5, 1}, {1, 2, 13, 20, 30}));
  EXPECT_EQ(Eval(valid, {image, filter, Floats({1}, {1}), List({1, 1, 6, 1})}),
            Floats({1, 1, 6, 1}, {2, 3, 14, 21, 31, 1}));
  const TransposeConv same({.x = {.stride = 2, .pad_same = true}});
  EXPECT_EQ(Eval(same, {image, filter, kNone, kNone}), Floats({1, 1, 4, 1}, {1, 2, 13, 20}));
  EXPECT_EQ(Eval(same, {image, filter, kNone, List({1, 1, 3, 1})}),
            Floats({1, 1, 3, 1}, {2, 13, 20}));
}

TEST(TransposeConv, Refuses) {
  const Literal one = Ones({1, 1, 1, 1});
  EXPECT_EQ(
      Refusal(TransposeConv({}), {one, one, kNone, List({1, 2, 1, 1})}),
      "the output [1, 2, 1, 1] does not fit the image [1, 1, 1, 1] and the filter [1, 1, 1, 1]");
  EXPECT_EQ(Refusal(TransposeConv({}), {one, one, kNone, List({1, -2, 1, 1})}),
            "shape [1, -2, 1, 1] has a negative dimension");
  EXPECT_EQ(Refusal(TransposeConv({}), {Ones({1, 1, 1, 2}), Ones({2, 1, 1, 1}), kNone, kNone}),
            "it has 2 groups, not 1");
  EXPECT_EQ(Refusal(TransposeConv({.y = {.dilation = 2}}), {one, one, kNone, kNone}),
            "the dilation is 2 by 1, not 1 by 1");
}

TEST(MatMul, TransposesEitherOperand) {
  const Literal a = Counting({2, 3});
  const Literal a_transposed = Floats({3, 2}, {0, 3, 1, 4, 2, 5});
  const Literal expected = Floats({2, 2}, {5, 14, 14, 50});
  EXPECT_EQ(Eval(MatMul(false, false), {a, a_transposed, kNone}), expected);
  EXPECT_EQ(Eval(MatMul(false, true), {a, a, kNone}), expected);
  EXPECT_EQ(Eval(MatMul(true, false), {a_transposed, a_transposed, kNone}), expected);
  EXPECT_EQ(Eval(MatMul(true, true), {a_transposed, a, kNone}), expected);
}

TEST(MatMul, BroadcastsAndTakesVectorsAndEmptySums) {
  const MatMul op(false, false);
  EXPECT_EQ(Eval(op, {Floats({2, 1, 1, 1}, {1, 10}), Counting({3, 1, 1}), kNone}),
            Floats({2, 3, 1, 1}, {0, 1, 2, 0, 10, 20}));
  EXPECT_EQ(Eval(op, {Ones({3}), Counting({3, 2}), Ones({2})}), Floats({2}, {7, 10}));
  EXPECT_EQ(Eval(op, {Ones({1, 0}), Ones({0, 2}), Counting({2})}), Counting({1, 2}));
  EXPECT_EQ(Refusal(op, {Ones({1, 2}), Ones({3, 1}), kNone}),
            "[1, 2] and [3, 1] cannot be multiplied: their inner lengths are 2 and 3");
  EXPECT_EQ(Refusal(op, {Ones({1}), Ones({1, 1, 1}), kNone}),
            "the first input is [1], but must have rank 2 to 8");
}

TEST(MatMul, GivesEachRowItsOwnDynamicRange) {
  // The rows' steps are 1 and 1/64, so 1.4 rounds to 1 in the first, and to 90/64 in the second.
  const Literal a = Floats({2, 2}, {1.4, 255, 1.4, 255.0 / 64});
  const Literal b{PerChannel(DataType::kInt8, {1, 0.5}), {2, 2}, {1, 0, 0, 4}};
  EXPECT_EQ(Eval(MatMul(false, true), {a, b, Floats({2}, {0, 1})}),
            Floats({2, 2}, {1, 511, 90.0 / 64, 255.0 / 32 + 1}));
}

TEST(MatMul, IntegerSumsWrap) {
  const Literal one{Int8(1, 0), {1, 1}, {1}};
  EXPECT_EQ(Eval(MatMul(false, false), {one, one, List({0x1p31 - 1})}),
            (Literal{Int8(1, 0), {1, 1}, {-128}}));
}

}  // namespace
}  // namespace nnferry::test
