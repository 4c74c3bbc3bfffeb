// Runs the shared suite on the first Vulkan device. Nothing here can fall back to the CPU.
#include "vulkan/target.h"

#include <algorithm>
#include <cstdlib>

#include "runtime/weight_cache.h"

namespace nnferry::test {

const std::shared_ptr<const Device>& Gpu(GpuKind kind) {
  using vulkan::Hardware;
  static const std::shared_ptr<const Device> gpus[] = {
      OpenWatchedGpu([](Hardware&) {}),
      OpenWatchedGpu([](Hardware& hardware) {
        hardware.lanes = 1 << 14;
        hardware.dispatch_seconds = 0;
        hardware.bytes_per_second = 1e15;
        hardware.shares_memory = hardware.has_dot_product = false;
      }),
      OpenWatchedGpu([](Hardware& hardware) {
        hardware.lanes = 1;
        hardware.most_sums = 64;
      }),
  };
  return gpus[static_cast<size_t>(kind)];
}

void ExpectSolves(const Device& device, const Problem& problem, const Options& options,
                  Profile* profile) {
  SCOPED_TRACE(problem.description);
  for (const Node& node : problem.graph.nodes) {
    const Status accepted = device.Accepts(problem.graph, node);
    ASSERT_TRUE(accepted) << node.label << ": " << accepted.error().message;
  }
  WeightCache weights;
  const auto program = device.Compile(problem.graph, options, weights);
  ASSERT_TRUE(program) << program.error().message;
  EXPECT_TRUE(Solves(*(*program)->NewRunner().value(), problem, problem.seed % 2 == 0, profile));
}

// A software driver takes far longer to compile a case's pipelines than to run them.
int SampleSize(int count) {
  return std::getenv("NNFERRY_FULL_TESTS") != nullptr ? count : std::min(count, 3 + count / 30);
}

void ExpectDeviceSolves(std::span<const Problem> problems) {
  for (const Problem& problem : problems) {
    ExpectSolves(*Gpu(static_cast<GpuKind>(problem.seed % 3)), problem);
    if (testing::Test::HasFailure()) return;
  }
}

}  // namespace nnferry::test
