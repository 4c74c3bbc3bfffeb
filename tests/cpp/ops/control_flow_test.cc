#include "ops/control_flow.h"

#include "ops/binary.h"
#include "ops/compare.h"
#include "ops/concat.h"
#include "ops/interpret.h"
#include "ops/reshape.h"
#include "ops/shape_of.h"
#include "ops/slice.h"
#include "support/literal.h"

namespace nnferry::test {
namespace {

const Binary kAdd(Binary::Kind::kAdd);
const Literal kTrue{kBool, {}, {1}};
const Literal kFalse{kBool, {}, {0}};

// A subgraph of two int32 inputs.
template <typename Build>
Subgraph Function(const Build& build) {
  GraphBuilder builder;
  const TensorId first = builder.Input(kInt32, {1});
  const TensorId second = builder.Input(kInt32, {1});
  const std::vector<TensorId> outputs = build(builder, first, second);
  return std::make_shared<Graph>(builder.Finish(outputs));
}

template <typename Operator>
Subgraph Applying(const Operator& op, const TensorType& output = kInt32) {
  return Function([&](GraphBuilder& g, TensorId a, TensorId b) {
    return std::vector{g.Add(op, {a, b}, output)};
  });
}

Subgraph FirstIsBelow(int32_t limit) {
  return Function([&](GraphBuilder& g, TensorId counter, TensorId) {
    return std::vector{g.Add(Compare(Compare::Kind::kLess), {counter, g.Ints({limit})}, kBool)};
  });
}

// A loop's body that counts in its first value.
template <typename Step>
Subgraph Body(const Step& step) {
  return Function([&](GraphBuilder& g, TensorId counter, TensorId value) {
    const TensorId next = step(g, counter, value);
    return std::vector{g.Add(kAdd, {counter, g.Ints({1})}), next};
  });
}

TEST(If, RunsOnlyTheChosenBranch) {
  const If op(Applying(kAdd), Applying(Binary(Binary::Kind::kDivide)));
  EXPECT_EQ(Eval(op, {kTrue, List({6, 8}), List({0})}, {kInt32}), List({6, 8}));
  EXPECT_EQ(Eval(op, {kFalse, List({6, 8}), List({2})}, {kInt32}), List({3, 4}));
  EXPECT_EQ(Refusal(op, {kFalse, List({6}), List({0})}, {kInt32}),
            "the else-branch: node 0 (Divide): an integer is divided by zero");
}

TEST(If, Refuses) {
  const If op(Applying(kAdd), Applying(Concat(0)));
  const Literal one = List({1});
  EXPECT_EQ(Refusal(op, {kTrue, one, one}, {kInt32}),
            "output 0 is [1] in one branch and [2] in the other");
  EXPECT_EQ(Refusal(op, {one, one, one}), "the condition is int32, not bool");
  EXPECT_EQ(Refusal(op, {Counting({2}, kBool), one, one}, {kInt32}),
            "the condition has 2 elements, not 1");
  EXPECT_EQ(Refusal(op, {kTrue, one}, {kInt32}), "the then-branch: it has 2 inputs, not 1");
  EXPECT_EQ(Refusal(op, {kTrue, one, one}, {kFloat32}),
            "the then-branch: output 0 is int32, which does not go with float32");
  EXPECT_EQ(Refusal(If(Applying(Reshape()), Applying(Reshape())), {kTrue, one, one}, {kInt32}),
            "the shape of output 0 depends on values that only a run gives");
  EXPECT_EQ(Refusal(If(Applying(Reshape()), Applying(kAdd)), {kTrue, one, List({1, 1})}, {kInt32}),
            "output 0 is [1, 1] in one branch and [2] in the other");
}

TEST(If, RefusesBranchesWithState) {
  Graph stateful = *Applying(kAdd);
  stateful.variables.push_back({.current = 0, .next = 2});
  EXPECT_EQ(Refusal(If(Applying(kAdd), std::make_shared<Graph>(stateful)),
                    {kTrue, List({1}), List({1})}, {kInt32}),
            "the else-branch: a subgraph cannot have variables");
}

Subgraph Nest(int depth, bool in_both_branches) {
  const Subgraph leaf = Applying(kAdd);
  Subgraph inner = leaf;
  for (int level = 0; level < depth; ++level) {
    inner = Function([&](GraphBuilder& g, TensorId a, TensorId b) {
      return std::vector{g.Add(If(inner, in_both_branches ? inner : leaf),
                               {g.Constant(kBool, {}, {1}), a, b}, kInt32)};
    });
  }
  return inner;
}

TEST(If, NestsWithinLimits) {
  const Operands inputs = {kTrue, List({1}), List({2})};
  EXPECT_EQ(Eval(If(Nest(31, false), Applying(kAdd)), inputs, {kInt32}), List({3}));
  EXPECT_EQ(Refusal(If(Nest(32, false), Applying(kAdd)), inputs, {kInt32}),
            "subgraphs nest 33 deep, above the limit of 32");
  EXPECT_EQ(Refusal(If(Nest(30, true), Applying(kAdd)), inputs, {kInt32}),
            "its subgraphs are above the limit of 1048576 nodes");
}

TEST(While, RepeatsItsBody) {
  const While op(FirstIsBelow(3), Body([](GraphBuilder& g, TensorId, TensorId value) {
                   return g.Add(kAdd, {value, value});
                 }));
  EXPECT_EQ(EvalAll(op, {List({0}), List({1, 5})}, {kInt32, kInt32}),
            (std::vector{List({3}), List({8, 40})}));
  EXPECT_EQ(EvalAll(op, {List({7}), List({})}, {kInt32, kInt32}),
            (std::vector{List({7}), List({})}));
  EXPECT_EQ(Refusal(op, {List({0, 0}), List({1})}, {kInt32, kInt32}),
            "the condition has 2 elements, not 1");
}

TEST(While, SlicesByItsCounter) {
  const While op(
      FirstIsBelow(3), Body([](GraphBuilder& g, TensorId counter, TensorId sum) {
        return g.Add(kAdd, {sum, g.Add(Slice(), {g.Ints({1, 10, 100}), counter, g.Ints({1})})});
      }));
  EXPECT_EQ(EvalAll(op, {List({0}), List({0})}, {kInt32, kInt32})[1], List({111}));
}

TEST(While, RefusesShapesThatChange) {
  const Operands inputs = {List({0}), List({0})};
  const While doubling(FirstIsBelow(0), Body([](GraphBuilder& g, TensorId, TensorId value) {
                         return g.Add(Concat(0), {value, value});
                       }));
  EXPECT_EQ(Refusal(doubling, inputs, {kInt32, kInt32}),
            "the body changes the shape of value 1 from [1] to [2]");
  const While emptying(FirstIsBelow(1), Body([](GraphBuilder& g, TensorId counter, TensorId value) {
                         return g.Add(Slice(), {value, counter, counter});
                       }));
  EXPECT_EQ(Refusal(emptying, inputs, {kInt32, kInt32}),
            "the body changes the shape of value 1 from [1] to [0]");
}

TEST(PredictShapes, EvaluatesOnlyWhatAShapeNeeds) {
  const Subgraph graph = Function([](GraphBuilder& g, TensorId a, TensorId b) {
    const TensorId failing = g.Add(Binary(Binary::Kind::kDivide), {g.Ints({1}), g.Ints({0})});
    return std::vector{g.Add(Reshape(), {a, g.Add(ShapeOf(), {b})}), g.Add(Reshape(), {a, b}),
                       failing};
  });
  EXPECT_EQ(PredictShapes(*graph, Shapes{{6}, {3, 2}}).value(),
            (KnownShapes{Shape{3, 2}, std::nullopt, Shape{1}}));
}

TEST(EvaluateNode, FoldsConstantsAndShapes) {
  GraphBuilder g;
  const TensorId input = g.Input(kInt32, {2, 5});
  const TensorId shape = g.Add(ShapeOf(), {input});
  const TensorId sum = g.Add(kAdd, {g.Ints({1, 2}), g.Ints({10})});
  Graph graph = g.Finish({shape, sum, g.Add(kAdd, {input, g.Ints({1})})});
  graph[shape].shape = graph[sum].shape = Shape{2};
  EXPECT_TRUE(IsFoldable(graph, graph.nodes[0]));
  EXPECT_TRUE(IsFoldable(graph, graph.nodes[1]));
  EXPECT_FALSE(IsFoldable(graph, graph.nodes[2]));
  EXPECT_THAT(Decode(DataType::kInt32, EvaluateNode(graph, graph.nodes[0]).value()[0]),
              Near({2, 5}));
  EXPECT_THAT(Decode(DataType::kInt32, EvaluateNode(graph, graph.nodes[1]).value()[0]),
              Near({11, 12}));
}

TEST(InferShapes, ChecksChannelsAndMissingValues) {
  GraphBuilder g;
  g.Add(Reshape(), {g.Input(kFloat32, {2}), g.Input(kInt32, {1})});
  g.Add(Reshape(), {g.Input(PerChannel(DataType::kInt8, {1, 2}), {3}), g.Ints({3})});
  const auto message = [&](size_t index) {
    const Node& node = g.graph().nodes[index];
    return MessageOf(InferShapes(node, g.graph().InputsOf(node)));
  };
  EXPECT_EQ(message(0),
            "node 0 (Reshape): its shape depends on the values of input 1, which only a run gives");
  EXPECT_EQ(message(1), "node 1 (Reshape): input 0: 2 scales do not match axis 0 of [3]");
}

}  // namespace
}  // namespace nnferry::test
