#include "ops/concat.h"
#include "ops/gather.h"
#include "ops/pad.h"
#include "ops/reshape.h"
#include "ops/shape_of.h"
#include "ops/slice.h"
#include "ops/split.h"
#include "ops/transpose.h"
#include "support/literal.h"

namespace nnferry::test {
namespace {

TEST(Reshaping, ChangesOnlyTheShape) {
  EXPECT_EQ(Eval(Reshape(), {Counting({2, 3}), List({-1, 2})}), Counting({3, 2}));
  EXPECT_EQ(Eval(Reshape(), {Counting({1, 1}), List({})}), Counting({}));
  EXPECT_EQ(Eval(Reshape(), {Counting({0, 3}), List({5, -1})}), Counting({5, 0}));
  EXPECT_EQ(Eval(Squeeze({}), {Counting({1, 2, 1})}), Counting({2}));
  EXPECT_EQ(Eval(Squeeze({-1, 2}), {Counting({1, 2, 1})}), Counting({1, 2}));
  EXPECT_EQ(Eval(ExpandDims(), {Counting({2, 3}), List({-1})}), Counting({2, 3, 1}));
  EXPECT_EQ(Eval(ExpandDims(), {Counting({}), List({0})}), Counting({1}));
  EXPECT_EQ(Eval(Flatten(), {Counting({2, 2, 3}), Counting({5, 6}, Int8(1, 0))}), Counting({2, 6}));
}

TEST(Reshaping, Refuses) {
  const Literal six = Counting({6});
  EXPECT_EQ(Refusal(Reshape(), {six, List({-1, 4})}), "[6] cannot be reshaped to [-1, 4]");
  EXPECT_EQ(Refusal(Reshape(), {six, List({-1, -1})}), "[6] cannot be reshaped to [-1, -1]");
  EXPECT_EQ(Refusal(Reshape(), {six, List({-2, -3})}), "[6] cannot be reshaped to [-2, -3]");
  EXPECT_EQ(Refusal(Reshape(), {Counting({0}), List({0, -1})}),
            "[0] cannot be reshaped to [0, -1]");
  EXPECT_EQ(Refusal(Reshape(), {six, Counting({9}, kInt32)}), "rank 9 is above the limit of 8");
  EXPECT_EQ(Refusal(Reshape(), {six, Floats({1}, {6})}), "input 1 is float32, not int32/int64");
  EXPECT_EQ(Refusal(Squeeze({0}), {six}), "axis 0 of [6] does not have length 1");
  EXPECT_EQ(Refusal(ExpandDims(), {six, List({2})}), "axis 2 is outside rank 2");
  EXPECT_EQ(Refusal(ExpandDims(), {six, List({0, 0})}), "the axis has 2 elements, not 1");
  EXPECT_EQ(Refusal(ExpandDims(), {Counting({1, 1, 1, 1, 1, 1, 1, 1}), List({0})}),
            "rank 9 is above the limit of 8");
  EXPECT_EQ(Refusal(Flatten(), {six, Counting({})}), "the filter is [], but must have rank 1 to 8");
}

TEST(ShapeOf, ListsTheDimensions) {
  EXPECT_EQ(Eval(ShapeOf(), {Counting({2, 0, 3})}, {kInt32}), List({2, 0, 3}));
  EXPECT_EQ(Eval(ShapeOf(), {Counting({})}, {kInt64}), Counting({0}, kInt64));
}

TEST(Transpose, PermutesAxesOfAnyType) {
  for (const TensorType& type : {kFloat32, kInt64, Int8(1, 0), TensorType{DataType::kFloat16}}) {
    EXPECT_EQ(Eval(Transpose(), {Counting({2, 3}, type), List({-1, 0})}),
              (Literal{type, {3, 2}, {0, 3, 1, 4, 2, 5}}));
  }
  EXPECT_EQ(Eval(Transpose(), {Counting({}), List({})}), Counting({}));
  EXPECT_EQ(Refusal(Transpose(), {Counting({2, 3}), List({1, -1})}),
            "the permutation [1, -1] repeats axis 1");
  EXPECT_EQ(Refusal(Transpose(), {Counting({2, 3}), List({0})}),
            "the permutation has 1 elements, not 2");
}

TEST(DepthAndSpace, AreInverses) {
  const Literal wide = Floats({1, 2, 4, 1}, {0, 1, 4, 5, 2, 3, 6, 7});
  EXPECT_EQ(Eval(DepthToSpace(2), {Counting({1, 1, 2, 4})}), wide);
  EXPECT_EQ(Eval(SpaceToDepth(2), {wide}), Counting({1, 1, 2, 4}));
  EXPECT_EQ(Refusal(DepthToSpace(2), {wide}), "1 channels do not fill blocks of 2 by 2");
  EXPECT_EQ(Refusal(SpaceToDepth(3), {wide}),
            "the image [1, 2, 4, 1] does not divide into blocks of 3 by 3");
  EXPECT_EQ(Refusal(SpaceToDepth(65536), {wide}),
            "the block's area is 4294967296, outside [1, 2147483647]");
  EXPECT_EQ(Refusal(SpaceToDepth(0), {wide}), "the block size is 0, outside [1, 2147483647]");
  EXPECT_EQ(Refusal(DepthToSpace(1), {Counting({4})}), "the image is [4], but must have rank 4");
}

TEST(Slice, TakesABox) {
  const Literal input = Counting({2, 3});
  EXPECT_EQ(Eval(Slice(), {input, List({0, 1}), List({2, -1})}), Floats({2, 2}, {1, 2, 4, 5}));
  EXPECT_EQ(Eval(Slice(), {input, List({2, 0}), List({-1, 3})}), Counting({0, 3}));
  EXPECT_EQ(Refusal(Slice(), {input, List({0, 2}), List({1, 2})}),
            "a slice of [1, 2] from [0, 2] is not inside [2, 3]");
  EXPECT_EQ(Refusal(Slice(), {input, List({-1, 0}), List({-1, 0})}),
            "a slice of [-1, 0] from [-1, 0] is not inside [2, 3]");
}

Operands Terms(const Shape& input, const std::vector<double>& begin, const std::vector<double>& end,
               const std::vector<double>& stride) {
  return {Counting(input), List(begin), List(end), List(stride)};
}

TEST(StridedSlice, IndexesAsNumPyDoes) {
  // [1:-1:2], [99:-99:-3], [3:1] and [::-1].
  EXPECT_EQ(Eval(StridedSlice({}), Terms({7}, {1}, {-1}, {2})), Floats({3}, {1, 3, 5}));
  EXPECT_EQ(Eval(StridedSlice({}), Terms({7}, {99}, {-99}, {-3})), Floats({3}, {6, 3, 0}));
  EXPECT_EQ(Eval(StridedSlice({}), Terms({7}, {3}, {1}, {1})), Counting({0}));
  EXPECT_EQ(Eval(StridedSlice({.begin = 1, .end = 1}), Terms({3}, {0}, {0}, {-1})),
            Floats({3}, {2, 1, 0}));
  // [-1], [..., 1] and [None, ..., 1:].
  EXPECT_EQ(Eval(StridedSlice({.shrink_axis = 1}), Terms({2, 3}, {-1}, {0}, {1})),
            Floats({3}, {3, 4, 5}));
  EXPECT_EQ(Eval(StridedSlice({.ellipsis = 1, .shrink_axis = 2}),
                 Terms({2, 2, 2}, {0, 1}, {0, 0}, {1, 1})),
            Floats({2, 2}, {1, 3, 5, 7}));
  EXPECT_EQ(Eval(StridedSlice({.end = 4, .ellipsis = 2, .new_axis = 1}),
                 Terms({3}, {0, 0, 1}, {0, 0, 0}, {1, 1, 1})),
            Floats({1, 2}, {1, 2}));
}

TEST(StridedSlice, CountsOffsetsFromTheBeginning) {
  EXPECT_EQ(Eval(StridedSlice({}, true), Terms({7}, {-4}, {2}, {1})), Floats({2}, {3, 4}));
  EXPECT_EQ(Eval(StridedSlice({}, true), Terms({7}, {2}, {-3}, {-1})), Floats({3}, {2, 1, 0}));
}

TEST(StridedSlice, TakesExtremeIndices) {
  const Literal least{kInt64, {1}, {-0x1p63}};
  const Literal huge{kInt64, {1}, {0x1p62}};
  EXPECT_EQ(Eval(StridedSlice({}), {Counting({3, 2}), huge, least, least}), Floats({1, 2}, {4, 5}));
}

TEST(StridedSlice, Refuses) {
  const Operands two_terms = Terms({3}, {0, 0}, {1, 1}, {1, 1});
  EXPECT_EQ(Refusal(StridedSlice({}), Terms({3}, {0}, {1}, {0})), "the stride of term 0 is 0");
  EXPECT_EQ(Refusal(StridedSlice({}), Terms({3}, {0}, {1, 1}, {1})),
            "the end has 2 elements, not 1");
  EXPECT_EQ(Refusal(StridedSlice({}), two_terms), "2 axes are indexed, but the input is [3]");
  EXPECT_EQ(Refusal(StridedSlice({.ellipsis = 3}), two_terms), "it has 2 ellipses");
  EXPECT_EQ(Refusal(StridedSlice({.shrink_axis = 1}), Terms({3}, {3}, {4}, {1})),
            "index 3 is outside axis 0 of [3]");
  const std::vector<double> eight(8, 1);
  EXPECT_EQ(Refusal(StridedSlice({.new_axis = 255}), Terms({3}, eight, eight, eight)),
            "rank 9 is above the limit of 8");
  const std::vector<double> many(32, 1);
  EXPECT_EQ(Refusal(StridedSlice({}), Terms({3}, many, many, many)),
            "32 terms are above the limit of 31");
}

TEST(SplitAndUnpack, CutAlongAnAxis) {
  const std::vector two = {kFloat32, kFloat32};
  EXPECT_EQ(EvalAll(Split(2), {Counting({2, 4}), List({-1})}, two),
            (std::vector{Floats({2, 2}, {0, 1, 4, 5}), Floats({2, 2}, {2, 3, 6, 7})}));
  EXPECT_EQ(EvalAll(Unpack(1, 2), {Counting({3, 2})}, two),
            (std::vector{Floats({3}, {0, 2, 4}), Floats({3}, {1, 3, 5})}));
  EXPECT_EQ(Refusal(Split(2), {Counting({3}), List({0})}, two),
            "axis 0 of [3] does not divide into 2 parts");
  EXPECT_EQ(Refusal(Split(3), {Counting({3}), List({0})}, two), "it has 2 outputs, not 3");
  EXPECT_EQ(Refusal(Unpack(0, 2), {Counting({3})}, two), "axis 0 of [3] does not have length 2");
}

TEST(Walk, StaysInsideItsInput) {
  EXPECT_EQ(Eval(Walk({2, {2, 3}, {0, -1}}), {Counting({3})}), Floats({2, 3}, {2, 1, 0, 2, 1, 0}));
  EXPECT_EQ(Refusal(Walk({1, {3}, {-1}}), {Counting({3})}),
            "elements -1 to 1 are not all inside [3]");
  EXPECT_EQ(Refusal(Walk({1, {3}, {1}}), {Counting({3})}),
            "elements 1 to 3 are not all inside [3]");
  EXPECT_EQ(Refusal(Walk({0, {3}, {1, 1}}), {Counting({3})}),
            "the walk is [3], but must have rank 2");
}

TEST(Concat, JoinsAlongAnAxis) {
  EXPECT_EQ(Eval(Concat(-1), {Counting({2, 2}), Counting({2, 0}), Floats({2, 1}, {8, 9})}),
            Floats({2, 3}, {0, 1, 8, 2, 3, 9}));
  EXPECT_EQ(Refusal(Concat(0), {Counting({2, 2}), Counting({2, 1})}),
            "[2, 2] and [2, 1] cannot be joined along axis 0");
  EXPECT_EQ(Refusal(Concat(0), {Counting({2}), List({1})}),
            "an input is int32, which does not go with float32");
  EXPECT_EQ(Refusal(Concat(0), {Counting({})}), "axis 0 is outside rank 0");
  EXPECT_EQ(Refusal(Concat(0), {}, {kFloat32}), "it has no inputs");
}

TEST(Pad, FillsWithTheValueOrTheZeroPoint) {
  const Literal amounts = Ints({2, 2}, {1, 0, 0, 1});
  EXPECT_EQ(Eval(Pad(), {Counting({1, 2}), amounts, Floats({}, {7})}),
            Floats({2, 3}, {7, 7, 7, 0, 1, 7}));
  EXPECT_EQ(Eval(Pad(), {Counting({1, 2}, Int8(1, -5)), amounts, std::nullopt}),
            (Literal{Int8(1, -5), {2, 3}, {-5, -5, -5, 0, 1, -5}}));
  EXPECT_EQ(Eval(Pad(), {Counting({0, 1}), amounts, std::nullopt}), Floats({1, 2}, {0, 0}));
  EXPECT_EQ(Refusal(Pad(), {Counting({2}), amounts, std::nullopt}),
            "the amounts are [2, 2], not [1, 2]");
  EXPECT_EQ(Refusal(Pad(), {Counting({2}), Ints({1, 2}, {0, -1}), std::nullopt}),
            "an amount of padding is -1, outside [0, 2147483647]");
  EXPECT_EQ(Refusal(Pad(), {Counting({1, 2}), amounts, Counting({0})}),
            "the value has 0 elements, not 1");
}

TEST(Gather, TakesAlongAnAxis) {
  const Literal values = Counting({2, 3});
  EXPECT_EQ(Eval(Gather(0, 0), {values, Ints({}, {1})}), Floats({3}, {3, 4, 5}));
  EXPECT_EQ(Eval(Gather(-1, 0), {values, Literal{kInt64, {2}, {2, 0}}}),
            Floats({2, 2}, {2, 0, 5, 3}));
  EXPECT_EQ(Eval(Gather(1, 1), {values, List({2, 0})}), Floats({2}, {2, 3}));
  EXPECT_EQ(Eval(Gather(0, 0), {values, List({})}), Counting({0, 3}));
  EXPECT_EQ(Refusal(Gather(0, 0), {values, List({2})}), "index 2 is outside axis 0 of [2, 3]");
  EXPECT_EQ(Refusal(Gather(0, 0), {values, List({-1})}), "index -1 is outside axis 0 of [2, 3]");
  EXPECT_EQ(Refusal(Gather(0, 1), {values, List({0})}),
            "1 batch axes do not fit axis 0 and indices [1]");
  EXPECT_EQ(Refusal(Gather(1, 1), {values, List({0})}),
            "[2, 3] and [1] differ in their 1 batch axes");
}

TEST(GatherNd, TakesByCoordinates) {
  const Literal values = Counting({2, 3});
  EXPECT_EQ(Eval(GatherNd(), {values, Ints({2, 2}, {1, 2, 0, 1})}), Floats({2}, {5, 1}));
  EXPECT_EQ(Eval(GatherNd(), {values, List({1})}), Floats({3}, {3, 4, 5}));
  EXPECT_EQ(Eval(GatherNd(), {values, Ints({1, 0}, {})}), Counting({1, 2, 3}));
  EXPECT_EQ(Refusal(GatherNd(), {values, List({0, 3})}), "index 3 is outside axis 1 of [2, 3]");
  EXPECT_EQ(Refusal(GatherNd(), {values, List({0, 0, 0})}),
            "3 coordinates are too many for [2, 3]");
}

}  // namespace
}  // namespace nnferry::test
