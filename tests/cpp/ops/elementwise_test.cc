#include "ops/binary.h"
#include "ops/compare.h"
#include "ops/convert.h"
#include "ops/lookup.h"
#include "ops/select.h"
#include "ops/unary.h"
#include "support/literal.h"

namespace nnferry::test {
namespace {

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kLeastInt32 = -0x1p31;
constexpr double kGreatestInt32 = 0x1p31 - 1;
using U = Unary::Kind;
using B = Binary::Kind;

TEST(Quantizer, RoundsHalfToEvenBeforeAddingTheZeroPoint) {
  const Quantizer quantizer(Int8(0.5, 3));
  EXPECT_EQ(quantizer.Quantize(0.25), 3);
  EXPECT_EQ(quantizer.Quantize(0.75), 5);
  EXPECT_EQ(quantizer.Quantize(-1.25), 1);
  EXPECT_EQ(quantizer.Quantize(1e30F), 127);
  EXPECT_EQ(quantizer.Quantize(NAN), -128);
}

TEST(Quantizer, LimitsTheClampToTheType) {
  const Quantizer relu6(Uint8(0.125, 10), {0, 6});
  EXPECT_EQ(std::pair(relu6.min, relu6.max), std::pair(10, 58));
  const Quantizer wide(TensorType::Quantized(DataType::kInt16, 1, 0), {-1e6, 1e6});
  EXPECT_EQ(std::pair(wide.min, wide.max), std::pair(-32768, 32767));
}

TEST(DynamicRange, HoldsZeroAndSurvivesAnyRange) {
  const DynamicRange mixed(-1, 4);
  EXPECT_EQ(mixed.zero_point, 51);
  EXPECT_EQ(mixed.Quantize(-1), 0);
  EXPECT_EQ(mixed.Quantize(4), 255);
  EXPECT_EQ(DynamicRange(2, 5).zero_point, 0);
  EXPECT_EQ(DynamicRange(-5, -2).zero_point, 255);
  EXPECT_EQ(DynamicRange(0, 0).scale, 1);
  for (const float greatest : {1e-44F, INFINITY}) {
    EXPECT_THAT(DynamicRange(-greatest, greatest).Quantize(greatest),
                testing::AllOf(testing::Ge(0), testing::Le(255)));
  }
}

TEST(Unary, GivesKnownValues) {
  const std::vector<std::pair<U, std::vector<double>>> cases = {
      {U::kIdentity, {-1, 0, 4}},
      {U::kAbs, {1, 0, 4}},
      {U::kNegate, {1, 0, -4}},
      {U::kSqrt, {kNan, 0, 2}},
      {U::kRsqrt, {kNan, kInfinity, 0.5}},
      {U::kExp, {0.367879, 1, 54.598150}},
      {U::kLogistic, {0.268941, 0.5, 0.982014}},
      {U::kTanh, {-0.761594, 0, 0.999329}},
      {U::kGelu, {-0.158655, 0, 3.999873}},
      {U::kGeluTanh, {-0.158808, 0, 3.999930}},
      {U::kHardSwish, {-1.0 / 3, 0, 4}},
      {U::kSilu, {-0.268941, 0, 3.928055}},
      {U::kLeakyRelu, {-0.25, 0, 4}}};
  for (const auto& [kind, expected] : cases) {
    const Unary op(kind, {}, 0.25);
    EXPECT_THAT(Eval(op, {Floats({3}, {-1, 0, 4})}).stored, Near(expected, 5e-6)) << op.name();
  }
}

TEST(Unary, ClampsKeepsNanAndRequantises) {
  const Unary relu6(U::kIdentity, {0, 6});
  EXPECT_THAT(Eval(relu6, {Floats({4}, {-1, 2, 7, kNan})}).stored, Near({0, 2, 6, kNan}));
  EXPECT_EQ(Eval(relu6, {Literal{Int8(1, -2), {3}, {-5, 1, 100}}}, {Uint8(0.5, 10)}),
            (Literal{Uint8(0.5, 10), {3}, {10, 16, 22}}));
}

TEST(Unary, IntegersWrap) {
  EXPECT_EQ(Eval(Unary(U::kAbs), {List({-3, 4, kLeastInt32})}), List({3, 4, kLeastInt32}));
  EXPECT_EQ(Eval(Unary(U::kNegate), {Literal{kInt64, {2}, {-0x1p63, 5}}}),
            (Literal{kInt64, {2}, {-0x1p63, -5}}));
}

TEST(Unary, Refuses) {
  const Unary exp(U::kExp);
  EXPECT_EQ(Refusal(exp, {List({1})}),
            "the input is int32, not float32 or quantised int8/uint8 or quantised int16");
  EXPECT_EQ(Refusal(exp, {Counting({2})}, {Int8(1, 0)}),
            "the output is quantised int8, which does not go with float32");
  EXPECT_EQ(Refusal(exp, {Counting({2}, PerChannel(DataType::kInt8, {1, 2}))}),
            "the input cannot be per-channel int8");
  EXPECT_EQ(Refusal(exp, {Counting({2}), Counting({2})}), "it has 2 inputs, not 1");
  EXPECT_EQ(Refusal(exp, {Counting({2})}, {kFloat32, kFloat32}), "it has 2 outputs, not 1");
  EXPECT_EQ(Refusal(exp, {std::nullopt}, {kFloat32}), "input 0 is missing");
  EXPECT_EQ(Refusal(Unary(U::kExp, {1, 0}), {Counting({2})}), "the range [1, 0] is empty");
}

TEST(Binary, GivesKnownValuesForFloatsAndIntegers) {
  const std::vector<std::pair<B, std::vector<double>>> cases = {
      {B::kAdd, {9, -5, -9}},
      {B::kSubtract, {5, -9, -3}},
      {B::kMultiply, {14, -14, 18}},
      {B::kFloorDivide, {3, -4, 2}},
      {B::kMaximum, {7, 2, -3}},
      {B::kMinimum, {2, -7, -6}},
      {B::kSquaredDifference, {25, 81, 9}},
      {B::kPrelu, {7, -14, 18}}};
  for (const TensorType& type : {kFloat32, kInt32, kInt64, Int8(1, 0)}) {
    for (const auto& [kind, expected] : cases) {
      EXPECT_EQ(
          Eval(Binary(kind), {Literal{type, {3}, {7, -7, -6}}, Literal{type, {3}, {2, 2, -3}}}),
          (Literal{type, {3}, expected}))
          << Binary(kind).name();
    }
  }
  EXPECT_EQ(Eval(Binary(B::kDivide), {List({7, -7}), List({2})}), List({3, -3}));
  EXPECT_EQ(Eval(Binary(B::kDivide), {Floats({}, {7}), Floats({}, {2})}), Floats({}, {3.5}));
}

TEST(Binary, Broadcasts) {
  const Binary add(B::kAdd);
  EXPECT_EQ(Eval(add, {Floats({2, 1}, {10, 20}), Counting({3})}),
            Floats({2, 3}, {10, 11, 12, 20, 21, 22}));
  EXPECT_EQ(Eval(add, {Counting({0, 3}), Counting({3})}), Counting({0, 3}));
  EXPECT_EQ(Eval(add, {Counting({2, 700}), Floats({}, {0})}), Counting({2, 700}));
}

TEST(Binary, QuantisedOperandsHaveTheirOwnScales) {
  // (2.5, -1) + (0.25, 0.25), in steps of 0.5, is (5.5, -1.5).
  EXPECT_EQ(Eval(Binary(B::kAdd),
                 {Literal{Int8(0.5, 1), {2}, {6, -1}}, Literal{Uint8(0.25, 7), {}, {8}}}),
            (Literal{Int8(0.5, 1), {2}, {7, -1}}));
}

TEST(Binary, IntegersWrapAndAreThenClamped) {
  EXPECT_EQ(Eval(Binary(B::kAdd), {List({kGreatestInt32}), List({1})}), List({kLeastInt32}));
  EXPECT_EQ(Eval(Binary(B::kAdd, {0, 6}), {List({kGreatestInt32, 2, 8}), List({1})}),
            List({0, 3, 6}));
  const Literal least{kInt64, {}, {-0x1p63}};
  for (const B kind : {B::kDivide, B::kFloorDivide, B::kMultiply}) {
    EXPECT_EQ(Eval(Binary(kind), {least, Literal{kInt64, {}, {-1}}}), least);
  }
}

TEST(Binary, KeepsNan) {
  for (const B kind : {B::kAdd, B::kMaximum, B::kMinimum}) {
    EXPECT_THAT(Eval(Binary(kind), {Floats({2}, {kNan, 1}), Floats({2}, {1, kNan})}).stored,
                Near({kNan, kNan}));
  }
}

TEST(Binary, Refuses) {
  EXPECT_EQ(Refusal(Binary(B::kDivide), {List({1}), List({1, 0})}),
            "an integer is divided by zero");
  EXPECT_EQ(Refusal(Binary(B::kFloorDivide), {List({1}), List({0})}),
            "an integer is divided by zero");
  EXPECT_EQ(Refusal(Binary(B::kAdd), {Counting({2}), Counting({3})}),
            "shapes [2] and [3] do not broadcast");
  EXPECT_EQ(Refusal(Binary(B::kAdd), {Counting({1}), List({1})}),
            "the second input is int32, which does not go with float32");
  EXPECT_EQ(Refusal(Binary(B::kAdd), {Counting({65536, 1}), Counting({65536})}),
            "shape [65536, 65536] is above the limit of 2147483647 elements");
}

TEST(Compare, GivesKnownValues) {
  using K = Compare::Kind;
  const std::vector<std::pair<K, std::vector<double>>> cases = {
      {K::kLess, {1, 0, 0}},         {K::kLessEqual, {1, 1, 0}}, {K::kGreater, {0, 0, 1}},
      {K::kGreaterEqual, {0, 1, 1}}, {K::kEqual, {0, 1, 0}},     {K::kNotEqual, {1, 0, 1}}};
  for (const auto& [kind, stored] : cases) {
    const Literal expected{kBool, {3}, stored};
    EXPECT_EQ(Eval(Compare(kind), {Counting({3}), Floats({}, {1})}, {kBool}), expected);
    EXPECT_EQ(
        Eval(Compare(kind), {List({0x1p30, 0x1p30 + 1, 0x1p30 + 2}), List({0x1p30 + 1})}, {kBool}),
        expected);
    EXPECT_EQ(Eval(Compare(kind), {Counting({3}, Int8(1, 0)), Literal{Uint8(0.25, 9), {}, {13}}},
                   {kBool}),
              expected);
  }
  EXPECT_EQ(Refusal(Compare(K::kLess), {List({1}), List({1})}), "the output is int32, not bool");
}

TEST(Select, BroadcastsOrPicksRows) {
  const Operands inputs = {Literal{kBool, {2}, {1, 0}}, Counting({2, 2}), Floats({}, {9})};
  EXPECT_EQ(Eval(Select(), inputs, {kFloat32}), Floats({2, 2}, {0, 9, 2, 9}));
  EXPECT_EQ(Eval(Select(true), inputs, {kFloat32}), Floats({2, 2}, {0, 1, 9, 9}));
  EXPECT_EQ(Refusal(Select(), {List({1}), List({1}), List({1})}),
            "the condition is int32, not bool");
  EXPECT_EQ(Refusal(Select(), inputs, {kInt32}),
            "the output is int32, which does not go with float32");
}

TEST(Convert, KeepsRealValues) {
  const TensorType half{DataType::kFloat16};
  const std::vector<double> exact = {1.5, -65504, 0x1p-24, kInfinity};
  EXPECT_EQ(Eval(Convert(), {Literal{half, {4}, exact}}, {kFloat32}), Floats({4}, exact));
  EXPECT_EQ(Eval(Convert(), {Floats({2}, {2049, 1e6})}, {half}),
            (Literal{half, {2}, {2048, kInfinity}}));
  EXPECT_EQ(Eval(Convert(), {Counting({999}, half)}, {kFloat32}), Counting({999}));
  EXPECT_EQ(Eval(Convert(), {Literal{Uint8(0.5, 128), {3}, {0, 131, 255}}}, {Int8(1, 0)}),
            (Literal{Int8(1, 0), {3}, {-64, 2, 64}}));
  EXPECT_EQ(
      Refusal(Convert(), {Counting({1})}, {kBool}),
      "the output is bool, not float32 or float16 or quantised int8/uint8 or quantised int16");
}

TEST(Convert, FollowsTheChannelAxis) {
  const TensorType type{DataType::kInt8, {{1, 10}, {0, 1}, 1}};
  EXPECT_EQ(Eval(Convert(), {Counting({2, 2, 2}, type)}, {kFloat32}),
            Floats({2, 2, 2}, {0, 1, 10, 20, 4, 5, 50, 60}));
}

TEST(Cast, TruncatesSaturatesAndWraps) {
  EXPECT_EQ(Eval(Cast(), {Floats({5}, {1.9, -1.9, 1e20, -1e20, kNan})}, {kInt32}),
            List({1, -1, kGreatestInt32, kLeastInt32, 0}));
  EXPECT_EQ(Eval(Cast(), {List({257, -1})}, {Uint8(9, 9)}), (Literal{Uint8(9, 9), {2}, {1, 255}}));
  EXPECT_EQ(Eval(Cast(), {Literal{Int8(9, 9), {1}, {-3}}}, {kFloat32}), Floats({1}, {-3}));
  EXPECT_EQ(Eval(Cast(), {Floats({2}, {0.5, 0})}, {kBool}), (Literal{kBool, {2}, {1, 0}}));
  EXPECT_EQ(Eval(Cast(), {List({256, 0})}, {kBool}), (Literal{kBool, {2}, {1, 0}}));
  EXPECT_EQ(Eval(Cast(), {Literal{kBool, {2}, {2, 0}}}, {kInt32}), List({1, 0}));
}

TEST(Lookup, IndexesByTheUnsignedByte) {
  Lookup::Table table{};
  table[1] = 7;
  table[255] = 200;
  EXPECT_EQ(Eval(Lookup(table), {Literal{Int8(1, 0), {2}, {1, -1}}}, {Uint8(1, 0)}),
            (Literal{Uint8(1, 0), {2}, {7, 200}}));
  EXPECT_EQ(Refusal(Lookup(table), {Counting({1})}), "the input is float32, not int8/uint8");
}

}  // namespace
}  // namespace nnferry::test
