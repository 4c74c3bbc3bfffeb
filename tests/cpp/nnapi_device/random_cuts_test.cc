#include "devices/nnapi/nnapi_device.h"
#include "split/trial.h"
#include "support/random_graph.h"

namespace nnferry::test {
namespace {

struct Counts {
  size_t partitions = 0;
  size_t vendors_nodes = 0;
  size_t nodes = 0;
};

// Runs a graph on the vendor's first device and the cpu, of which neither may fail.
void CompareWithUncut(uint32_t seed, const Options& options, Counts& counts) {
  SCOPED_TRACE(seed);
  const Graph graph = RandomGraph(seed);
  Trial trial(graph, {.named = {OpenNnapiDevices(options).value().front()}, .candidates = {Cpu()}});
  ASSERT_NO_FATAL_FAILURE(ExpectSame(trial.Run(), Uncut(graph)));
  const Partitioning placement = trial.placement();
  counts.partitions += placement.parts.size();
  for (const auto& [device, nodes] : placement.parts) {
    counts.nodes += nodes.size();
    if (device != Cpu().get()) counts.vendors_nodes += nodes.size();
  }
  // A node that we cannot put in NNAPI's terms is ours to refuse, before the library finds it
  // wrong.
  for (const std::vector<Refusal>& refusals : placement.refusals) {
    for (const Refusal& refusal : refusals) {
      EXPECT_THAT(refusal.reason, testing::Not(testing::HasSubstr("ANeuralNetworks")));
    }
  }
}

TEST(NnapiDevice, AThousandRandomGraphsCutAtRandomEqualTheUncutRun) {
  constexpr uint32_t kGraphs = 1000;
  Counts counts;
  for (uint32_t seed = 0; seed < kGraphs && !HasFailure(); ++seed) {
    setenv("TEST_VENDOR", fmt::format("seed={}", seed).c_str(), 1);
    Options options;
    (seed % 2 == 0 ? options.nnapi_library_path : options.nnapi_support_library_path) = TEST_VENDOR;
    CompareWithUncut(seed, options, counts);
  }
  fmt::print("{} partitions; the vendor ran {} of {} nodes\n", counts.partitions,
             counts.vendors_nodes, counts.nodes);
  EXPECT_GT(counts.partitions, 3 * kGraphs);
  EXPECT_GT(counts.vendors_nodes, counts.nodes / 2);
}

TEST(NnapiDevice, ALibraryOfLevelOneGetsOnlyWhatItKnows) {
  unsetenv("TEST_VENDOR");
  Counts counts;
  for (uint32_t seed = 0; seed < 60; ++seed) {
    CompareWithUncut(seed, {.nnapi_library_path = TEST_VENDOR_LEVEL_1}, counts);
  }
  EXPECT_GT(counts.vendors_nodes, counts.nodes / 10);
  EXPECT_LT(counts.vendors_nodes, counts.nodes / 2);
}

}  // namespace
}  // namespace nnferry::test
