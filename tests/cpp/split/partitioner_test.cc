#include "ops/binary.h"
#include "passes/specialise.h"
#include "split/graphs.h"
#include "support/allocations.h"
#include "support/random_graph.h"

namespace nnferry::test {
namespace {

using testing::HasSubstr;

DeviceChoice ByCost(std::shared_ptr<const Device> device) {
  return {{}, {Cpu(), std::move(device)}, Cpu()};
}

std::string ReasonAt(const Trial& trial, size_t node) {
  return trial.placement().refusals[node].at(0).reason;
}

TEST(Partitioner, GathersBranchesIntoTheFewestPartitions) {
  GraphBuilder b;
  const TensorId x = b.Input(kFloat32, {4});
  std::vector<TensorId> outputs(3);
  for (TensorId& output : outputs) {
    output = b.Add(Binary(BinaryKind::kAdd), {b.Add(Unary(UnaryKind::kAbs), {x}), x});
  }
  EXPECT_EQ(Trial(b.Finish(outputs), Named(DeviceWithoutUnaries())).Layout(),
            "cpu 0 2 4 | npu 1 3 5");
}

TEST(Partitioner, NeverMakesACycleAndKeepsATensorThatIsAlsoAnOutput) {
  GraphBuilder b;
  const TensorId x = b.Input(kFloat32, {4});
  const TensorId shared = b.Add(Binary(BinaryKind::kAdd), {x, x});
  const TensorId square = b.Add(Binary(BinaryKind::kMultiply), {shared, shared});
  const TensorId detour = b.Add(Unary(UnaryKind::kTanh), {square});
  const Graph graph = b.Finish({b.Add(Binary(BinaryKind::kAdd), {shared, detour}), shared});
  Trial trial(graph, Named(DeviceWithoutUnaries()));
  EXPECT_EQ(trial.Layout(), "npu 0 1 | cpu 2 | npu 3");
  ExpectSame(trial.Run(), Uncut(graph));
}

TEST(Partitioner, RandomGraphsCutOverThreeDevicesEqualTheUncutRun) {
  size_t partitions = 0;
  for (uint32_t seed = 0; seed < 300; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    DeviceChoice choice{.candidates = {Cpu()}, .fallback = Cpu()};
    for (const char* name : {"a", "b"}) {
      auto device = std::make_shared<FakeDevice>(name);
      device->refuses = [&](const Node&) { return random() % 3 == 0; };
      device->slowness = [&](const Node&) { return random() % 2 == 0 ? 0.1 : 1.5; };
      (random() % 2 == 0 ? choice.named : choice.candidates).push_back(device);
    }
    const Graph graph = RandomGraph(seed);
    Trial trial(graph, choice, {.max_delegated_partitions = static_cast<int>(seed % 5)});
    ExpectSame(trial.Run(), Uncut(graph));
    const Partitioning placement = trial.placement();
    const auto delegated = std::ranges::count_if(
        placement.parts, [](const auto& part) { return part.device != Cpu().get(); });
    EXPECT_TRUE(seed % 5 == 0 || delegated <= seed % 5);
    partitions += placement.parts.size();
  }
  EXPECT_GT(partitions, 2 * 300);
}

TEST(Partitioner, AFastDeviceIsChosenUnlessItsTransfersOrLaunchesCostMore) {
  const Graph graph = Chain("ctctct");
  const auto device = DeviceWithoutUnaries();
  device->slowness = [](const Node&) { return 0.01; };
  const std::string split = "npu 0 | cpu 1 | npu 2 | cpu 3 | npu 4 | cpu 5";
  EXPECT_EQ(Trial(graph, ByCost(device)).Layout(), split);
  for (const Overhead costs :
       {Overhead{.seconds_per_byte = 1e-7}, Overhead{.launch_seconds = 1e-3}}) {
    device->costs = costs;
    Trial trial(graph, ByCost(device));
    EXPECT_EQ(trial.Layout(), "cpu 0 1 2 3 4 5");
    EXPECT_THAT(ReasonAt(trial, 0), HasSubstr("not worth it"));
    EXPECT_EQ(Trial(graph, Named(device)).Layout(), split);
  }
}

TEST(Partitioner, ANodeThatIsSlowThereStaysOnlyIfACutWouldCostMore) {
  const Graph graph = Chain("CtC");
  const auto device = std::make_shared<FakeDevice>();
  device->slowness = [](const Node& node) { return node.As<Unary>() != nullptr ? 2 : 0.01; };
  const Options one_thread{.num_threads = 1};
  EXPECT_EQ(Trial(graph, ByCost(device), one_thread).Layout(), "npu 0 | cpu 1 | npu 2");
  Graph shaped = graph;
  ASSERT_TRUE(Specialise(shaped, Shapes{graph[graph.inputs[0]].shape.value()}));
  device->costs.launch_seconds = 1.5 * Cpu()->Estimate(shaped, shaped.nodes[1])->seconds;
  EXPECT_EQ(Trial(graph, ByCost(device), one_thread).Layout(), "npu 0 1 2");
}

TEST(Partitioner, LimitsKeepTheMostValuableAndTheLongEnough) {
  const Graph graph = Chain("cctCtccc");
  Trial one(graph, Named(DeviceWithoutUnaries()), {.max_delegated_partitions = 1});
  EXPECT_EQ(one.Layout(), "cpu 0 1 2 | npu 3 | cpu 4 5 6 7");
  EXPECT_THAT(ReasonAt(one, 0), HasSubstr("max_delegated_partitions is 1"));
  ExpectSame(one.Run(), Uncut(graph));

  Trial longest(graph, Named(DeviceWithoutUnaries()),
                {.max_delegated_partitions = 1, .min_nodes_per_partition = 2});
  EXPECT_EQ(longest.Layout(), "cpu 0 1 2 3 4 | npu 5 6 7");
  EXPECT_THAT(ReasonAt(longest, 3), HasSubstr("min_nodes_per_partition is 2"));
}

TEST(Partitioner, AListOfDevicesSharesByCostAndHasNoOtherToTurnTo) {
  const Graph graph = Chain("ct");
  const auto fast = DeviceWithoutUnaries();
  EXPECT_EQ(Trial(graph, {.candidates = {MakeReferenceDevice(), fast}}).Layout(),
            "npu 0 | reference 1");
  EXPECT_EQ(Trial(graph, {.candidates = {fast}}).Run().error().message,
            "node 1 (Tanh) on npu: it is refused");
}

TEST(Partitioner, AWarmRunOfASplitModelAllocatesNothing) {
  Trial trial(Chain("ctct"), Named(DeviceWithoutUnaries()));
  ASSERT_TRUE(trial.RunInPlace());
  const size_t before = AllocationCount();
  ASSERT_TRUE(trial.RunInPlace());
  EXPECT_EQ(AllocationCount(), before);
}

}  // namespace
}  // namespace nnferry::test
