#include "passes/simplify.h"

#include "ops/binary.h"
#include "ops/concat.h"
#include "ops/conv.h"
#include "ops/convert.h"
#include "ops/interpret.h"
#include "ops/pad.h"
#include "ops/reduce.h"
#include "ops/reshape.h"
#include "ops/shape_of.h"
#include "ops/split.h"
#include "ops/transpose.h"
#include "ops/unary.h"
#include "passes/specialise.h"
#include "support/literal.h"

namespace nnferry::test {
namespace {

using testing::ElementsAre;
using Kind = Binary::Kind;

// The operators that are left of a graph, once it is checked to give what it gave before.
std::vector<std::string> Simplified(GraphBuilder& builder, const std::vector<TensorId>& outputs) {
  const Graph original = builder.Finish(outputs);
  Shapes shapes;
  std::vector<Value> inputs;
  for (const TensorId id : original.inputs) {
    shapes.push_back(original[id].shape.value());
    inputs.push_back(
        {shapes.back(), RandomData(original[id].type, shapes.back(), builder.random())});
  }
  Graph graph = original;
  EXPECT_EQ(MessageOf(Specialise(graph, shapes)), "accepted");
  Simplify(graph);
  TabulateBytes(graph);
  EXPECT_EQ(MessageOf(Validate(graph)), "accepted");

  const std::vector<Value> expected = Interpret(original, inputs).value();
  const std::vector<Value> actual = Interpret(graph, inputs).value();
  for (size_t i = 0; i < outputs.size(); ++i) {
    const DataType type = original[outputs[i]].type.data_type;
    EXPECT_EQ(actual[i].shape, expected[i].shape);
    EXPECT_THAT(Decode(type, actual[i].data), Near(Decode(type, expected[i].data), 1e-5));
  }
  std::vector<std::string> names;
  for (const Node& node : graph.nodes) names.emplace_back(node.op->name());
  return names;
}

TensorId Convolve(GraphBuilder& b, TensorId image) {
  return b.Add(Conv({{.stride = 2}, {.pad_same = true}}),
               {image, b.Random(kFloat32, {4, 3, 3, 2}), kNoTensor});
}

TEST(Specialise, FoldsWhatShapesDecide) {
  GraphBuilder b;
  const TensorId x = b.Input(kFloat32, {2, 3});
  const TensorId dims = b.Add(ShapeOf(), {b.Input(kFloat32, {3, 2})}, kInt32);
  const TensorId ones = b.Add(Unary(Unary::Kind::kExp), {b.Constant(kFloat32, {2}, {0, 0})});
  EXPECT_THAT(Simplified(b, {b.Add(Binary(Kind::kAdd), {b.Add(Reshape(), {x, dims}), ones})}),
              ElementsAre("Reshape", "Add"));
}

TEST(Simplify, MovesPaddingAndClampsIntoAConvolution) {
  GraphBuilder b;
  const TensorId amounts = b.Constant(kInt32, {4, 2}, {0, 0, 1, 2, 3, 0, 0, 0});
  const TensorId sums =
      Convolve(b, b.Add(Pad(), {b.Input(kFloat32, {1, 6, 7, 2}), amounts, kNoTensor}));
  const TensorId low = b.Add(Unary(Unary::Kind::kIdentity, {.min = -1}), {sums});
  EXPECT_THAT(Simplified(b, {b.Add(Unary(Unary::Kind::kIdentity, {-3, 0.5F}), {low})}),
              ElementsAre("Conv"));
}

TEST(Simplify, KeepsAClampWhoseInputIsUsedAgain) {
  GraphBuilder b;
  const TensorId sums = Convolve(b, b.Input(kFloat32, {1, 6, 7, 2}));
  EXPECT_EQ(Simplified(b, {b.Add(Unary(Unary::Kind::kIdentity, {.min = 0}), {sums}), sums}).size(),
            2);
}

TEST(Simplify, CancelsTransposes) {
  GraphBuilder b;
  const TensorId there =
      b.Add(Transpose(), {b.Input(kFloat32, {2, 3, 4, 5}), b.Ints({0, 3, 1, 2})});
  const TensorId back = b.Add(Transpose(), {there, b.Ints({0, 2, 3, 1})});
  EXPECT_THAT(Simplified(b, {b.Add(Unary(Unary::Kind::kAbs), {back})}), ElementsAre("Abs"));
}

TEST(Simplify, JoinsTheWholeInsteadOfItsSlices) {
  GraphBuilder b;
  const TensorId x = b.Input(kFloat32, {3, 4});
  const auto halves = b.AddNode(std::make_shared<Split>(2), {x, b.Ints({1})}, {kFloat32, kFloat32});
  EXPECT_THAT(Simplified(b, {b.Add(Concat(1), {x, halves[0], halves[1]})}), ElementsAre("Concat"));
  EXPECT_THAT(Simplified(b, {b.Add(Concat(1), {halves[1], halves[0]})}),
              ElementsAre("Walk", "Walk", "Concat"));
}

TEST(Simplify, RecognisesSilu) {
  GraphBuilder b;
  const TensorId x = b.Input(kFloat32, {9});
  const TensorId gate = b.Add(Unary(Unary::Kind::kLogistic), {x});
  EXPECT_THAT(Simplified(b, {b.Add(Binary(Kind::kMultiply), {gate, x})}), ElementsAre("Silu"));
}

enum class Spelling { kCentred, kFolded, kFoldedNegated };

std::vector<std::string> SimplifiedNorm(Spelling spelling, int32_t axis) {
  GraphBuilder b;
  const auto apply = [&](Kind kind, TensorId left, TensorId right) {
    return b.Add(Binary(kind), {left, right});
  };
  const auto average = [&](TensorId id) {
    return b.Add(Reduce(Reduce::Kind::kMean, true), {id, b.Ints({axis})});
  };
  const TensorId x = b.Input(kFloat32, {2, 8, 8});
  const TensorId scale = b.Random(kFloat32, {8});
  const TensorId offset = b.Random(kFloat32, {1, 1, 8});
  const TensorId mean = average(x);
  const TensorId variance = average(apply(Kind::kSquaredDifference, x, mean));
  const TensorId inverse = b.Add(Unary(Unary::Kind::kRsqrt),
                                 {apply(Kind::kAdd, variance, b.Constant(kFloat32, {}, {0.01}))});
  if (spelling == Spelling::kCentred) {
    const TensorId normal = apply(Kind::kMultiply, apply(Kind::kSubtract, x, mean), inverse);
    return Simplified(b, {apply(Kind::kAdd, offset, apply(Kind::kMultiply, normal, scale))});
  }
  const TensorId gain = apply(Kind::kMultiply, inverse, scale);
  const TensorId negated = b.Add(Unary(Unary::Kind::kNegate), {mean});
  const TensorId shift = spelling == Spelling::kFolded
                             ? apply(Kind::kSubtract, offset, apply(Kind::kMultiply, mean, gain))
                             : apply(Kind::kAdd, apply(Kind::kMultiply, negated, gain), offset);
  return Simplified(b, {apply(Kind::kAdd, apply(Kind::kMultiply, x, gain), shift)});
}

TEST(Simplify, RecognisesLayerNormsAlongTheLastAxisAlone) {
  for (const Spelling spelling :
       {Spelling::kCentred, Spelling::kFolded, Spelling::kFoldedNegated}) {
    EXPECT_THAT(SimplifiedNorm(spelling, -1), ElementsAre("LayerNorm"));
    EXPECT_THAT(SimplifiedNorm(spelling, 1), testing::Not(testing::Contains("LayerNorm")));
  }
}

TEST(TabulateBytes, SpansFloatsAndConstants) {
  GraphBuilder b;
  const TensorId x = b.Input(Uint8(0.1F, 20), {50, 3});
  const TensorId root = b.Add(Unary(Unary::Kind::kSqrt), {b.Add(Convert(), {x}, kFloat32)});
  const TensorId again = b.Add(Convert(), {root}, Int8(0.03F, -100));
  const TensorId even = b.Constant(Int8(0.5F, 0), {3}, {3, 3, 3});
  const TensorId uneven = b.Constant(Int8(0.5F, 0), {3}, {3, 3, 4});
  EXPECT_THAT(Simplified(b, {b.Add(Binary(Kind::kSubtract), {again, even})}),
              ElementsAre("Lookup"));
  EXPECT_THAT(Simplified(b, {b.Add(Binary(Kind::kAdd), {again, uneven})}),
              ElementsAre("Lookup", "Add"));
}

}  // namespace

}  // namespace nnferry::test
