#include "ops/layer_norm.h"
#include "ops/pool.h"
#include "ops/reduce.h"
#include "ops/softmax.h"
#include "support/literal.h"

namespace nnferry::test {
namespace {

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
using R = Reduce::Kind;
using P = Pool::Kind;

TEST(Reduce, GivesKnownValues) {
  const Literal input = Counting({2, 2, 2});
  EXPECT_EQ(Eval(Reduce(R::kSum, false), {input, List({0, -1, 2})}), Floats({2}, {10, 18}));
  EXPECT_EQ(Eval(Reduce(R::kMean, true), {input, List({1})}), Floats({2, 1, 2}, {1, 2, 5, 6}));
  EXPECT_EQ(Eval(Reduce(R::kMax, false), {input, List({0, 1, 2})}), Floats({}, {7}));
  EXPECT_EQ(Eval(Reduce(R::kMin, false), {List({4, -9, 2}), List({0})}), Ints({}, {-9}));
  EXPECT_EQ(Eval(Reduce(R::kMean, false), {List({-3, -4}), List({0})}), Ints({}, {-3}));
  EXPECT_EQ(Eval(Reduce(R::kSum, false), {input, List({})}), input);
  EXPECT_EQ(Eval(Reduce(R::kSum, false), {Counting({1000}), List({0})}), Floats({}, {499500}));
}

TEST(Reduce, TakesEmptyTensorsAndScalars) {
  EXPECT_EQ(Eval(Reduce(R::kSum, false), {Counting({0, 2}), List({0})}), Floats({2}, {0, 0}));
  EXPECT_THAT(Eval(Reduce(R::kMean, false), {Counting({0}), List({0})}).stored, Near({kNan}));
  EXPECT_EQ(Eval(Reduce(R::kMax, false), {List({}), List({0})}), Ints({}, {-0x1p31}));
  EXPECT_EQ(Eval(Reduce(R::kMean, false), {Floats({}, {3}), List({0})}), Floats({}, {3}));
}

TEST(Reduce, RequantisesOnce) {
  // The real values are 1 and 1.5.
  const Operands inputs = {Literal{Int8(0.5, 1), {2}, {3, 4}}, List({0})};
  EXPECT_EQ(Eval(Reduce(R::kMean, false), inputs, {Uint8(0.5, 7)}),
            (Literal{Uint8(0.5, 7), {}, {9}}));
  EXPECT_EQ(Eval(Reduce(R::kSum, false), inputs, {Uint8(0.25, 7)}),
            (Literal{Uint8(0.25, 7), {}, {17}}));
  EXPECT_EQ(Eval(Reduce(R::kMax, false), inputs), (Literal{Int8(0.5, 1), {}, {4}}));
  EXPECT_EQ(Refusal(Reduce(R::kMax, false), inputs, {Int8(2, 1)}),
            "the output's scale and zero point are 2 and 1, not the input's 0.5 and 1");
  EXPECT_EQ(Refusal(Reduce(R::kSum, false), {Counting({2}), List({1})}),
            "axis 1 is outside rank 1");
}

TEST(ArgReduce, FindsTheFirstAndPassesOverNan) {
  const ArgReduce max(ArgReduce::Kind::kMax);
  const ArgReduce min(ArgReduce::Kind::kMin);
  const Literal input{Int8(1, 0), {2, 3}, {1, 5, 5, 2, -1, -1}};
  EXPECT_EQ(Eval(max, {input, List({1})}, {kInt32}), List({1, 0}));
  EXPECT_EQ(Eval(min, {input, List({0})}, {kInt64}), (Literal{kInt64, {3}, {0, 1, 1}}));
  EXPECT_EQ(Eval(max, {Floats({3}, {kNan, -1, kNan}), List({0})}, {kInt32}), Ints({}, {1}));
  EXPECT_EQ(Refusal(max, {Counting({0}), List({0})}, {kInt32}), "axis 0 of [0] is empty");
}

TEST(Pool, LeavesPaddingOut) {
  const WindowAxis same{.stride = 2, .pad_same = true};
  const Literal image = Counting({1, 3, 3, 1});
  EXPECT_EQ(Eval(Pool(P::kAverage, 2, 2, {same, same}), {image}),
            Floats({1, 2, 2, 1}, {2, 3.5, 6.5, 8}));
  EXPECT_EQ(Eval(Pool(P::kMax, 2, 2, {same, same}, {0, 6}), {image}),
            Floats({1, 2, 2, 1}, {4, 5, 6, 6}));
  EXPECT_EQ(Eval(Pool(P::kAverage, kMaxElements, kMaxElements, {same, same}), {image}),
            Floats({1, 2, 2, 1}, {4, 4, 4, 4}));
  EXPECT_EQ(Eval(Pool(P::kMax, 1, 2, {}), {Counting({2, 1, 2, 2})}),
            Floats({2, 1, 1, 2}, {2, 3, 6, 7}));
}

TEST(Pool, WorksOnStoredValues) {
  const Literal image{Int8(1, 1), {1, 1, 3, 1}, {3, 4, 9}};
  EXPECT_EQ(Eval(Pool(P::kAverage, 1, 2, {}), {image}),
            (Literal{image.type, {1, 1, 2, 1}, {3, 7}}));
  EXPECT_EQ(Eval(Pool(P::kMax, 1, 2, {}, {0, 6}), {image}),
            (Literal{image.type, {1, 1, 2, 1}, {4, 7}}));
}

TEST(Pool, Refuses) {
  const Literal image = Counting({1, 3, 3, 1});
  EXPECT_EQ(Refusal(Pool(P::kMax, 0, 1, {}), {image}),
            "the window's height is 0, outside [1, 2147483647]");
  EXPECT_EQ(Refusal(Pool(P::kMax, 2, 2, {.x = {.pad_before = 2}}), {image}),
            "with padding of 2 and 0, a window of 2 holds no pixel");
  EXPECT_EQ(Refusal(Pool(P::kMax, 2, 2, {.y = {.pad_after = 2}}), {image}),
            "with padding of 0 and 2, a window of 2 holds no pixel");
}

TEST(Softmax, NormalisesEachRow) {
  EXPECT_THAT(Eval(Softmax(2), {Floats({2, 2}, {1000, 1000.5, -3, -3})}).stored,
              Near({0.268941, 0.731059, 0.5, 0.5}));
  EXPECT_EQ(Eval(Softmax(1), {Counting({2, 0})}), Counting({2, 0}));
  EXPECT_EQ(Refusal(Softmax(-1), {Counting({2})}), "beta is -1, not a finite number from 0 up");
  EXPECT_EQ(Refusal(Softmax(1), {Counting({})}), "the input is [], but must have rank 1 to 8");
}

TEST(Softmax, QuantisedTwinsAgree) {
  // 256 * (0.268941, 0.731059) is (68.8, 187.2). A certainty saturates.
  const TensorType output = Uint8(1.0 / 256, 0);
  const Literal expected{output, {2, 2}, {69, 187, 0, 255}};
  EXPECT_EQ(Eval(Softmax(1), {Literal{Int8(0.5, 0), {2, 2}, {-1, 1, -128, 127}}}, {output}),
            expected);
  EXPECT_EQ(Eval(Softmax(1), {Literal{Uint8(0.5, 128), {2, 2}, {127, 129, 0, 255}}}, {output}),
            expected);
}

TEST(LayerNorm, NormalisesEachRow) {
  const Literal pair = Floats({2}, {1, 2});
  EXPECT_THAT(Eval(LayerNorm(7), {Floats({2, 2}, {1e6, 1e6 + 6, 5, 5}), pair, pair}).stored,
              Near({0.25, 3.5, 1, 2}));
  EXPECT_EQ(Refusal(LayerNorm(0), {Counting({3}), pair, pair}), "the scale has 2 elements, not 3");
}

}  // namespace
}  // namespace nnferry::test
