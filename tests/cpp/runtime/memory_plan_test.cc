#include "runtime/memory_plan.h"

#include <gtest/gtest.h>

#include <random>

namespace nnferry::test {
namespace {

TEST(PlanMemory, NeverOverlapsBlocksThatAreInUseTogether) {
  std::mt19937 random(1);
  for (int round = 0; round < 200; ++round) {
    std::vector<Lifetime> blocks(random() % 40);
    for (Lifetime& block : blocks) {
      block = {static_cast<int64_t>(random() % 1000), static_cast<int>(random() % 20)};
      block.last_step = block.first_step + static_cast<int>(random() % 6);
    }
    const MemoryPlan plan = PlanMemory(blocks);
    for (size_t a = 0; a < blocks.size(); ++a) {
      const int64_t end = plan.offsets[a] + blocks[a].bytes;
      ASSERT_EQ(plan.offsets[a] % 64, 0);
      ASSERT_LE(end, plan.bytes);
      for (size_t b = 0; b < a; ++b) {
        const bool together = blocks[a].first_step <= blocks[b].last_step &&
                              blocks[b].first_step <= blocks[a].last_step;
        const bool apart =
            end <= plan.offsets[b] || plan.offsets[b] + blocks[b].bytes <= plan.offsets[a];
        ASSERT_TRUE(apart || !together) << "round " << round << ", blocks " << a << " and " << b;
      }
    }
  }
}

TEST(PlanMemory, GivesAChainTwoBlocks) {
  std::vector<Lifetime> blocks(10000);
  for (int step = 0; step < std::ssize(blocks); ++step) blocks[step] = {640, step, step + 1};
  EXPECT_EQ(PlanMemory(blocks).bytes, 1280);
}

}  // namespace

}  // namespace nnferry::test
