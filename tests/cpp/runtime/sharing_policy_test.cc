#include "runtime/sharing_policy.h"

#include <gtest/gtest.h>

#include <vector>

#include "base/thread_pool.h"

namespace nnferry {
namespace {

// How many of 1,000 runs go alone, if they take these times.
int RunsAlone(SharingPolicy& policy, double shared_ms, double alone_ms) {
  int alone = 0;
  for (int run = 0; run < 1000; ++run) {
    alone += policy.shares() ? 0 : 1;
    policy.Record((policy.shares() ? shared_ms : alone_ms) / 1000);
  }
  return alone;
}

TEST(SharingPolicy, TriesOnceAloneWhereThreadsGain) {
  SharingPolicy policy(2);
  EXPECT_EQ(RunsAlone(policy, 0.3, 0.5), 2);
  EXPECT_EQ(RunsAlone(policy, 0.4, 0.5), 0);
}

TEST(SharingPolicy, FollowsCoresThatMoveApartAndBack) {
  SharingPolicy policy(2);
  RunsAlone(policy, 0.3, 0.5);
  EXPECT_GT(RunsAlone(policy, 0.6, 0.5), 900);
  EXPECT_LE(RunsAlone(policy, 0.3, 0.5), 256);
  EXPECT_EQ(RunsAlone(policy, 0.3, 0.5), 0);
}

TEST(SharingPolicy, IgnoresAFewSlowRuns) {
  SharingPolicy policy(2);
  RunsAlone(policy, 0.3, 0.5);
  for (int run = 0; run < 100; ++run) {
    policy.Record(run % 5 == 0 ? 0.3e-3 : 1e-3);
    EXPECT_TRUE(policy.shares());
  }
}

TEST(SharingPolicy, SoonRecoversFromADisturbance) {
  SharingPolicy policy(2);
  RunsAlone(policy, 0.3, 0.5);
  while (policy.shares()) policy.Record(1e-3);
  EXPECT_EQ(RunsAlone(policy, 0.3, 0.5), 4);
}

TEST(SharingPolicy, NeverRunsALargeModelAlone) {
  SharingPolicy policy(16);
  EXPECT_EQ(RunsAlone(policy, 1, 10), 0);
}

TEST(WorkingAlone, KeepsEveryTaskInOrderOnTheCaller) {
  const WorkingAlone alone(true);
  const WorkingAlone nested(false);
  std::vector<int64_t> order;
  ParallelFor(4, 5000, [&](int64_t task, int worker) { order.push_back(worker == 0 ? task : -1); });
  ASSERT_EQ(order.size(), 5000);
  for (int64_t task = 0; task < 5000; ++task) ASSERT_EQ(order[task], task);
}

}  // namespace
}  // namespace nnferry
