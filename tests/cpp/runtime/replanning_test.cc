#include <gtest/gtest.h>

#include "devices/cpu/cpu_device.h"
#include "ops/conv.h"
#include "runtime/execution.h"
#include "support/graph_builder.h"

namespace nnferry::test {
namespace {

// The cpu device, which packs weights only while it compiles.
struct CountingDevice final : Device {
  const DeviceInfo& info() const override { return cpu->info(); }
  Result<Cost> Estimate(const Graph& graph, const Node& node) const override {
    return cpu->Estimate(graph, node);
  }
  Result<std::unique_ptr<Program>> Compile(Graph graph, const Options& options,
                                           WeightCache& weights) const override {
    ++compilations;
    return cpu->Compile(std::move(graph), options, weights);
  }

  std::shared_ptr<const Device> cpu = MakeCpuDevice().value();
  mutable int compilations = 0;
};

TEST(Replanning, TwoLengthsThatAlternateAreEachCompiledOnce) {
  GraphBuilder b;
  const TensorId sound = b.Input(kFloat32, {1, 1, 1, 1});
  const Graph graph =
      b.Finish({b.Add(Conv({}), {sound, b.Random(kFloat32, {8, 1, 16, 1}), kNoTensor})});
  const auto device = std::make_shared<CountingDevice>();
  Execution execution(Compilation::Create(graph, device, {.num_threads = 1}).value());
  const std::vector<float> samples(64);
  for (int run = 0; run < 10000; ++run) {
    ASSERT_TRUE(execution.Prepare(Shapes{{1, 1, run % 2 == 0 ? 20 : 64, 1}}));
    ASSERT_TRUE(execution.Run(std::array<const void*, 1>{samples.data()}, std::array<void*, 1>{}));
  }
  EXPECT_EQ(device->compilations, 2);
}

}  // namespace
}  // namespace nnferry::test
