#include "runtime/execution.h"

#include <cfenv>
#include <thread>

#include "devices/cpu/cpu_device.h"
#include "devices/reference/reference_device.h"
#include "ops/binary.h"
#include "ops/compare.h"
#include "ops/control_flow.h"
#include "ops/conv.h"
#include "ops/gather.h"
#include "ops/reduce.h"
#include "ops/slice.h"
#include "ops/softmax.h"
#include "ops/unary.h"
#include "support/allocations.h"
#include "support/literal.h"

namespace nnferry::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// Each test runs on both devices.
class ExecutionTest : public testing::TestWithParam<std::string_view> {
 protected:
  static std::shared_ptr<const Compilation> Compile(const Graph& graph) {
    const Devices devices = {MakeCpuDevice().value(), MakeReferenceDevice()};
    return Compilation::Create(graph, FindDevice(devices, GetParam()), {}).value();
  }

  // Runs with the outputs left inside the execution.
  static Result<std::vector<Literal>> Try(Execution& execution, const Graph& graph,
                                          const std::vector<Literal>& inputs) {
    Shapes shapes;
    std::vector<Buffer> buffers;
    std::vector<const void*> data;
    for (const Literal& input : inputs) {
      shapes.push_back(input.shape);
      data.push_back(buffers.emplace_back(Encode(input.type.data_type, input.stored)).data());
    }
    NNF_TRY(execution.Prepare(shapes));
    NNF_TRY(execution.Run(data, std::vector<void*>(graph.outputs.size())));
    std::vector<Literal> outputs;
    for (size_t i = 0; i < graph.outputs.size(); ++i) {
      const TensorType& type = graph[graph.outputs[i]].type;
      const Shape shape = execution.output_shape(i).value();
      const Buffer bytes =
          Buffer::Borrow({static_cast<const std::byte*>(execution.output_data(i)),
                          static_cast<size_t>(shape.elements() * type.element_size())});
      outputs.push_back({type, shape, Decode(type.data_type, bytes)});
    }
    return outputs;
  }

  static Graph ConvolutionalGraph() {
    GraphBuilder b;
    TensorId x = b.Input(kFloat32, {1, 24, 24, 16});
    const WindowAxis same{.pad_same = true};
    for (const int64_t depth : {16, 1})
      x = b.Add(Conv({same, same}), {x, b.Random(kFloat32, {16, 3, 3, depth}), kNoTensor});
    return b.Finish({b.Add(Softmax(1e-6F), {b.Add(Gather(1, 0), {x, b.Ints({3})})})});
  }
};

INSTANTIATE_TEST_SUITE_P(Devices, ExecutionTest, testing::Values("cpu", "reference"));

TEST_P(ExecutionTest, FollowsNewShapesAndRecoversFromWrongOnes) {
  GraphBuilder b;
  const Graph graph =
      b.Finish({b.Add(Binary(Binary::Kind::kAdd),
                      {b.Input(kFloat32, {1, 2}), b.Constant(kFloat32, {2}, {10, 20})})});
  Execution execution(Compile(graph));
  // More shapes than plans are kept for, twice over.
  for (int64_t run = 0; run < 24; ++run) {
    const int64_t rows = run % 12;
    Literal expected = Counting({rows, 2});
    for (size_t i = 0; i < expected.stored.size(); ++i) expected.stored[i] += i % 2 == 0 ? 10 : 20;
    EXPECT_THAT(OutputsOf(Try(execution, graph, {Counting({rows, 2})})), ElementsAre(expected));
    EXPECT_THAT(MessageOf(Try(execution, graph, {Counting({3})})), HasSubstr("do not broadcast"));
  }
}

TEST_P(ExecutionTest, GivesOutputsThatAreInputsConstantsOrRepeated) {
  GraphBuilder b;
  const TensorId x = b.Input(kFloat32, {2});
  const TensorId y = b.Add(Unary(Unary::Kind::kNegate), {x});
  const Graph graph = b.Finish({y, x, b.Ints({7}), y});
  Execution execution(Compile(graph));
  EXPECT_THAT(
      OutputsOf(Try(execution, graph, {Floats({2}, {1, 2})})),
      ElementsAre(Floats({2}, {-1, -2}), Floats({2}, {1, 2}), List({7}), Floats({2}, {-1, -2})));
}

TEST_P(ExecutionTest, FollowsShapesThatDependOnComputedValues) {
  GraphBuilder b;
  const TensorId x = b.Add(Unary(Unary::Kind::kNegate), {b.Input(kFloat32, {4})});
  const TensorId length =
      b.Add(Reduce(Reduce::Kind::kSum, true), {b.Input(kInt32, {2}), b.Ints({0})});
  const Graph graph =
      b.Finish({b.Add(Unary(Unary::Kind::kAbs), {b.Add(Slice(), {x, b.Ints({1}), length})}), x});
  Execution execution(Compile(graph));
  EXPECT_TRUE(execution.output_shape_is_dynamic(0));
  EXPECT_FALSE(execution.output_shape_is_dynamic(1));

  const auto sliced = [&](double a, double b) {
    return Try(execution, graph, {Counting({4}), List({a, b})});
  };
  EXPECT_EQ(OutputsOf(sliced(1, 1)).at(0), Floats({2}, {1, 2}));
  EXPECT_THAT(MessageOf(sliced(4, 5)), HasSubstr("node 2 (Slice)"));
  EXPECT_EQ(OutputsOf(sliced(2, 1)).at(0), Floats({3}, {1, 2, 3}));
  EXPECT_EQ(OutputsOf(sliced(0, 0)).at(0), Floats({0}, {}));
}

TEST_P(ExecutionTest, KeepsStateForEachExecution) {
  GraphBuilder b;
  const TensorType type = Int8(1, -100);
  const TensorId total = b.graph().Add({.type = type, .shape = Shape{1}});
  const TensorId next = b.Add(Binary(Binary::Kind::kAdd), {total, b.Input(Int8(1, 0), {1})});
  b.graph().variables = {{total, next}};
  const Graph graph = b.Finish({next});
  const auto compilation = Compile(graph);
  Execution first(compilation);
  Execution second(compilation);
  const auto add = [&](Execution& execution, double amount) {
    return OutputsOf(Try(execution, graph, {{Int8(1, 0), {1}, {amount}}})).at(0).stored.at(0) + 100;
  };
  EXPECT_EQ(add(first, 3), 3);
  EXPECT_EQ(add(second, 20), 20);
  EXPECT_THAT(MessageOf(Try(first, graph, {Counting({2}, Int8(1, 0))})), HasSubstr("variable 0"));
  EXPECT_EQ(add(first, 4), 7);
  first.ResetState();
  EXPECT_EQ(add(first, 1), 1);
}

TEST_P(ExecutionTest, RunsSubgraphs) {
  GraphBuilder condition;
  const TensorId less = condition.Add(
      Compare(Compare::Kind::kLess),
      {condition.Input(kFloat32, {1}), condition.Constant(kFloat32, {}, {100})}, kBool);
  GraphBuilder body;
  const TensorId value = body.Input(kFloat32, {1});
  const TensorId doubled = body.Add(Binary(Binary::Kind::kAdd), {value, value});
  GraphBuilder b;
  const While loop(std::make_shared<Graph>(condition.Finish({less})),
                   std::make_shared<Graph>(body.Finish({doubled})));
  const Graph graph =
      b.Finish({b.Add(Unary(Unary::Kind::kNegate), {b.Add(loop, {b.Input(kFloat32, {1})})})});
  Execution execution(Compile(graph));
  EXPECT_THAT(OutputsOf(Try(execution, graph, {Floats({1}, {3})})),
              ElementsAre(Floats({1}, {-192})));
}

TEST_P(ExecutionTest, ThreadsShareOneCompilation) {
  const Graph graph = ConvolutionalGraph();
  const auto compilation = Compile(graph);
  const auto run = [&](int64_t height) {
    Execution execution(compilation);
    return OutputsOf(Try(execution, graph, {Counting({1, height, 24, 16})})).at(0);
  };
  std::vector<Literal> results(6);
  std::vector<std::thread> threads;
  threads.reserve(results.size());
  for (int64_t i = 0; i < std::ssize(results); ++i)
    threads.emplace_back([&, i] { results[i] = run(20 + i % 3); });
  for (std::thread& thread : threads) thread.join();
  for (int64_t i = 0; i < std::ssize(results); ++i) EXPECT_EQ(results[i], run(20 + i % 3));
}

TEST_P(ExecutionTest, AWarmRunAllocatesNothingAndKeepsTheCallersRounding) {
  const Graph graph = ConvolutionalGraph();
  Execution execution(Compile(graph));
  const Shape shapes[] = {{1, 24, 24, 16}};
  const std::vector<float> image(shapes[0].elements(), 0.3F);
  std::vector<float> scores(size_t{24} * 16);
  const void* inputs[] = {image.data()};
  void* outputs[] = {scores.data()};
  ASSERT_TRUE(execution.Prepare(shapes) && execution.Run(inputs, outputs));
  const std::vector<float> expected = scores;

  std::fesetround(FE_UPWARD);
  const size_t before = AllocationCount();
  const bool ran = execution.Prepare(shapes) && execution.Run(inputs, outputs);
  EXPECT_EQ(AllocationCount(), before);
  // Division shows the rounding of the vector unit, which fegetround does not read on x86-64.
  const volatile float three = 3;
  const volatile float third = -1 / three;
  std::fesetround(FE_TONEAREST);
  EXPECT_GT(third, -1 / three);
  EXPECT_TRUE(ran);
  EXPECT_EQ(scores, expected);
}

}  // namespace

}  // namespace nnferry::test
