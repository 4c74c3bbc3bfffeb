#include "api/model.h"

#include <algorithm>
#include <thread>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/mapped_file.h"
#include "nnferry/litert_delegate.h"
#include "ops/binary.h"
#include "support/allocations.h"
#include "support/graph_builder.h"

namespace nnferry {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using Dims = std::vector<int64_t>;

template <typename T>
std::string Message(const Result<T>& result) {
  return result ? "no error" : result.error().message;
}

// y = x + [10, 20], for x of shape [1, 2].
Model AddingModel(uint32_t dynamic_axes = 0) {
  test::GraphBuilder builder;
  const TensorId x = builder.Input(test::kFloat32, {1, 2});
  const TensorId y =
      builder.Add(Binary(Binary::Kind::kAdd), {x, builder.Constant(test::kFloat32, {2}, {10, 20})});
  Graph graph = builder.Finish({y});
  graph[x].name = "x";
  graph[x].dynamic_axes = dynamic_axes;
  graph[y].name = "y";
  return CompileModel(std::move(graph), {}).value();
}

// Gives the sum of all its inputs so far.
Model SummingModel() {
  test::GraphBuilder builder;
  const TensorId x = builder.Input(test::kFloat32, {1});
  const TensorId total = builder.graph().Add({.type = test::kFloat32, .shape = Shape{1}});
  const TensorId next = builder.Add(Binary(Binary::Kind::kAdd), {x, total});
  Graph graph = builder.Finish({next});
  graph.variables.push_back({total, next});
  return CompileModel(std::move(graph), {}).value();
}

Status Feed(Instance& instance, const Dims& shape, const std::vector<float>& values) {
  const TensorView input{DataType::kFloat32, shape, std::as_bytes(std::span(values))};
  return instance.Run({&input, 1});
}

std::vector<float> Answer(Instance& instance, const Dims& shape, const std::vector<float>& values) {
  EXPECT_EQ(Message(Feed(instance, shape, values)), "no error");
  if (instance.outputs().empty()) return {};
  const TensorView& output = instance.outputs().front();
  EXPECT_EQ(Dims(output.shape.begin(), output.shape.end()), shape);
  return {output.as<float>().begin(), output.as<float>().end()};
}

TEST(Model, DescribesItsInputsAndOutputs) {
  const Model model = AddingModel(0b01);
  ASSERT_EQ(model.inputs().size(), 1);
  ASSERT_EQ(model.outputs().size(), 1);
  EXPECT_EQ(model.inputs()[0].name, "x");
  EXPECT_EQ(model.inputs()[0].shape, (Dims{1, 2}));
  EXPECT_THAT(model.inputs()[0].dynamic_axes, ElementsAre(0));
  EXPECT_EQ(model.outputs()[0].name, "y");
  EXPECT_EQ(model.outputs()[0].shape, (Dims{1, 2}));
  EXPECT_EQ(model.device().name, "cpu");
}

TEST(Model, DescribesQuantisation) {
  test::GraphBuilder builder;
  const TensorId x = builder.Input(test::Int8(0.5F, -3), {4});
  const TensorId y = builder.Add(Binary(Binary::Kind::kAdd), {x, x}, test::Int8(2, 7));
  const Model model = CompileModel(builder.Finish({y}), {}).value();
  EXPECT_EQ(model.inputs()[0].type, DataType::kInt8);
  EXPECT_THAT(model.inputs()[0].scales, ElementsAre(0.5F));
  EXPECT_THAT(model.outputs()[0].zero_points, ElementsAre(7));
}

TEST(Model, AStatedShapeMustWorkUnlessItIsAPlaceholder) {
  test::GraphBuilder builder;
  const TensorId x = builder.Input(test::kFloat32, {2});
  const TensorId three = builder.Random(test::kFloat32, {3});
  Graph graph = builder.Finish({builder.Add(Binary(Binary::Kind::kAdd), {x, three})});
  EXPECT_THAT(Message(CompileModel(graph, {})), HasSubstr("[2] and [3] do not broadcast"));
  graph[x].dynamic_axes = 1;
  EXPECT_EQ(CompileModel(graph, {}).value().outputs()[0].shape, std::nullopt);
}

TEST(Model, CopiesTheBytesThatItIsMadeFrom) {
  const Buffer file = MapFile(NNFERRY_EXAMPLE_MODEL).value();
  std::vector<std::byte> bytes(file.bytes().begin(), file.bytes().end());
  Instance from_bytes = Model::FromBytes(bytes).value().NewInstance().value();
  std::fill(bytes.begin(), bytes.end(), std::byte{0});
  Instance from_file = Model::Load(NNFERRY_EXAMPLE_MODEL).value().NewInstance().value();
  for (Instance* instance : {&from_bytes, &from_file}) {
    ASSERT_TRUE(Feed(*instance, {2, 32, 32, 3}, std::vector<float>(2 * 32 * 32 * 3, 0.5F)));
  }
  const std::span<const float> expected = from_file.outputs()[0].as<float>();
  EXPECT_TRUE(
      std::equal(expected.begin(), expected.end(), from_bytes.outputs()[0].as<float>().begin()));
}

TEST(Model, SaysWhyItCannotLoad) {
  EXPECT_THAT(Message(Model::FromBytes({})), HasSubstr("empty"));
  EXPECT_THAT(Message(Model::FromBytes(std::vector<std::byte>(64))), HasSubstr("not a model"));
  EXPECT_THAT(Message(Model::Load(NNFERRY_EXAMPLE_MODEL, {{"threads", "2"}})),
              AllOf(HasSubstr("'threads'"), HasSubstr("num_threads")));
  EXPECT_THAT(Message(Model::Load(NNFERRY_EXAMPLE_MODEL, {{"device", "tpu"}})),
              AllOf(HasSubstr("tpu"), HasSubstr("reference")));
}

TEST(Instance, FollowsDynamicAxesAlone) {
  Instance instance = AddingModel(0b01).NewInstance().value();
  EXPECT_THAT(Answer(instance, {1, 2}, {1, 2}), ElementsAre(11, 22));
  EXPECT_THAT(Answer(instance, {2, 2}, {1, 2, 3, 4}), ElementsAre(11, 22, 13, 24));
  EXPECT_THAT(Answer(instance, {0, 2}, {}), ElementsAre());
  EXPECT_EQ(Message(Feed(instance, {2, 1}, {1, 2})),
            "input 0 (x): the model takes shape [any, 2], not [2, 1]");
  EXPECT_EQ(Message(Feed(instance, {2}, {1, 2})),
            "input 0 (x): the model takes shape [any, 2], not [2]");
}

TEST(Instance, TakesOtherShapesAfterAResize) {
  Instance instance = AddingModel().NewInstance().value();
  EXPECT_THAT(Message(Feed(instance, {2, 2}, {1, 2, 3, 4})), HasSubstr("[1, 2], not [2, 2]"));
  ASSERT_TRUE(instance.ResizeInput(0, Dims{2, 2}));
  EXPECT_THAT(Answer(instance, {2, 2}, {1, 2, 3, 4}), ElementsAre(11, 22, 13, 24));

  ASSERT_TRUE(instance.ResizeInput(0, Dims{3}));
  EXPECT_THAT(Message(Feed(instance, {3}, {1, 2, 3})), HasSubstr("do not broadcast"));
  EXPECT_TRUE(instance.outputs().empty());
  EXPECT_THAT(Message(instance.ResizeInput(1, Dims{2})), HasSubstr("no input 1"));
  EXPECT_THAT(Message(instance.ResizeInput(0, Dims{-2})), HasSubstr("negative"));

  ASSERT_TRUE(instance.ResizeInput(0, Dims{2}));
  EXPECT_THAT(Answer(instance, {2}, {1, 2}), ElementsAre(11, 22));
}

TEST(Instance, ChecksCountTypeSizeAndAlignment) {
  Instance instance = AddingModel().NewInstance().value();
  const Dims shape{1, 2};
  const std::vector<std::byte> bytes(9);
  const TensorView integers{DataType::kInt32, shape, std::span(bytes).first(8)};
  const TensorView shifted{DataType::kFloat32, shape, std::span(bytes).last(8)};
  EXPECT_EQ(Message(instance.Run({})), "the model takes 1 input(s), not 0");
  EXPECT_THAT(Message(instance.Run({&integers, 1})), HasSubstr("takes float32, not int32"));
  EXPECT_THAT(Message(instance.Run({&shifted, 1})), HasSubstr("not aligned"));
  EXPECT_THAT(Message(Feed(instance, shape, {1})), HasSubstr("takes 8 bytes, not 4"));
}

TEST(Instance, TakesItsOwnOutputAsInput) {
  Instance instance = AddingModel().NewInstance().value();
  ASSERT_TRUE(Feed(instance, {1, 2}, {1, 2}));
  for (int step = 0; step < 2; ++step) ASSERT_TRUE(instance.Run(instance.outputs()));
  EXPECT_EQ(instance.outputs()[0].as<float>()[0], 31);
  EXPECT_EQ(instance.outputs()[0].as<float>()[1], 62);
}

TEST(Instance, HasStateOfItsOwnUntilReset) {
  const Model model = SummingModel();
  Instance first = model.NewInstance().value();
  Instance second = model.NewInstance().value();
  EXPECT_THAT(Answer(first, {1}, {3}), ElementsAre(3));
  EXPECT_THAT(Answer(second, {1}, {100}), ElementsAre(100));
  EXPECT_THAT(Answer(first, {1}, {4}), ElementsAre(7));
  ASSERT_TRUE(first.ResetState());
  EXPECT_THAT(Answer(first, {1}, {5}), ElementsAre(5));
}

TEST(Instance, ThreadsShareAModel) {
  const Model model = AddingModel(0b01);
  const auto work = [&](int64_t rows) {
    Instance instance = model.NewInstance().value();
    for (int round = 0; round < 50; ++round) {
      const auto value = static_cast<float>(rows + round);
      EXPECT_EQ(Answer(instance, {rows, 2}, std::vector(rows * 2, value)).back(), value + 20);
    }
  };
  std::vector<std::thread> threads;
  for (const int64_t rows : {1, 2, 2, 3}) threads.emplace_back(work, rows);
  for (std::thread& thread : threads) thread.join();
}

TEST(Instance, AllocatesNothingWhenWarm) {
  const Dims shape{8, 32, 32, 3};
  const std::vector<float> pictures(8 * 32 * 32 * 3, 0.5F);
  const std::vector<DeviceDescription> devices = DescribeDevices().value();
  for (const DeviceDescription& device : devices) {
    if (device.type == "gpu") continue;  // Its driver allocates as it likes.
    const Model model = Model::Load(NNFERRY_EXAMPLE_MODEL, {{"device", device.name}}).value();
    Instance instance = model.NewInstance().value();
    ASSERT_TRUE(Feed(instance, shape, pictures));
    const size_t before = test::AllocationCount();
    ASSERT_TRUE(Feed(instance, shape, pictures));
    EXPECT_EQ(test::AllocationCount(), before) << device.name;
  }
}

TEST(LiteRtDelegate, ChecksItsSettings) {
  EXPECT_THAT(Message(CreateLiteRtDelegate({{"num_threads", "many"}})), HasSubstr("'many'"));
  TfLiteDelegate* delegate = CreateLiteRtDelegate({{"num_threads", "2"}}).value();
  EXPECT_NE(delegate, nullptr);
  DestroyLiteRtDelegate(delegate);
}

}  // namespace
}  // namespace nnferry
