#include "runtime/verification.h"

#include "split/graphs.h"
#include "support/random_graph.h"

namespace nnferry::test {
namespace {

Verification Verify(const Graph& graph, const DeviceChoice& devices) {
  Trial trial(graph, devices);
  EXPECT_TRUE(trial.Run());
  return VerifyLastRun(trial.execution(), 2e-4).value();
}

bool Has(const Graph& graph, std::string_view label) {
  return std::ranges::count(graph.nodes, label, &Node::label) > 0;
}

TEST(Verification, FindsNothingWrongWithTheCpu) {
  for (uint32_t seed = 0; seed < 60; ++seed) {
    const Verification verification = Verify(RandomGraph(seed), {{Cpu()}});
    EXPECT_FALSE(verification.layers.empty());
    EXPECT_FALSE(verification.first_divergence) << seed << verification.first_divergence->node;
  }
}

TEST(Verification, BlamesOnlyTheLayerThatIsWrongInOneElement) {
  for (const float fault : {0.01F, NAN, INFINITY}) {
    const auto device = std::make_shared<FakeDevice>();
    device->tamper = [&](const Graph& graph, std::span<float> output) {
      if (Has(graph, "node 2 (Conv)")) output.back() += fault;
    };
    const Verification verification = Verify(Chain("ctctc"), Named(device));
    EXPECT_EQ(verification.first_divergence.value().node, "node 2 (Conv)");
    EXPECT_EQ(std::ranges::count_if(verification.layers, &Difference::diverges), 1);
  }
}

TEST(Verification, FindsAFaultThatNeedsTwoLayersTogether) {
  const auto device = std::make_shared<FakeDevice>();
  device->tamper = [](const Graph& graph, std::span<float> output) {
    if (!Has(graph, "node 2 (Conv)") || !Has(graph, "node 3 (Tanh)")) return;
    for (float& value : output) value *= 1.5F;
  };
  const Verification verification = Verify(Chain("ctctctc"), Named(device));
  EXPECT_EQ(std::ranges::count_if(verification.layers, &Difference::diverges), 0);
  EXPECT_TRUE(verification.whole.diverges());
  EXPECT_EQ(verification.first_divergence.value().node, "node 3 (Tanh)");
}

}  // namespace
}  // namespace nnferry::test
