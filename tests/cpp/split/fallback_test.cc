#include <thread>

#include "ops/gather.h"
#include "split/graphs.h"

namespace nnferry::test {
namespace {

using testing::HasSubstr;
using testing::internal::CaptureStderr;
using testing::internal::GetCapturedStderr;

struct Fault {
  const char* step;
  std::set<int> FakeDevice::*programs;
};

class FallbackTest : public testing::TestWithParam<Fault> {
 protected:
  FallbackTest() { (*device_).*GetParam().programs = {2}; }

  const Graph graph_ = Chain("ctcctc");
  const std::shared_ptr<FakeDevice> device_ = DeviceWithoutUnaries();
};

INSTANTIATE_TEST_SUITE_P(Faults, FallbackTest,
                         testing::Values(Fault{"compile", &FakeDevice::failing_compilations},
                                         Fault{"start", &FakeDevice::failing_starts},
                                         Fault{"run", &FakeDevice::failing_runs}),
                         [](const auto& info) { return info.param.step; });

TEST_P(FallbackTest, OnlyTheFailingPartitionMovesWithOneWarningForAllThreads) {
  const auto compilation = Compilation::Create(graph_, Named(device_), {}).value();
  const Results expected = Uncut(graph_);
  CaptureStderr();
  std::vector<std::thread> threads(4);
  for (std::thread& thread : threads) {
    thread = std::thread([&] {
      Trial trial(compilation);
      for (int run = 0; run < 3; ++run) ExpectSame(trial.Run(), expected);
    });
  }
  for (std::thread& thread : threads) thread.join();
  const std::string log = GetCapturedStderr();
  EXPECT_EQ(std::ranges::count(log, '\n'), 1) << log;
  EXPECT_THAT(log, HasSubstr(fmt::format(
                       "moving node 2 (Conv) to node 3 (Conv) from npu to cpu: it failed to {}",
                       GetParam().step)));

  Trial later(compilation);
  EXPECT_EQ(later.Layout(), "npu 0 | cpu 1 | cpu 2 3 | cpu 4 | npu 5");
  device_->runs = 0;
  ExpectSame(later.Run(), expected);
  EXPECT_EQ(device_->runs, 2);
}

TEST_P(FallbackTest, WithoutAFallbackItIsAnError) {
  EXPECT_FALSE(Trial(graph_, {.named = {device_}, .candidates = {Cpu()}}).Run());
}

TEST(Fallback, ABadInputDoesNotCostADeviceItsPartition) {
  GraphBuilder b;
  const TensorId values = b.Random(kFloat32, {2});
  const Graph graph = b.Finish({b.Add(Gather(0, 0), {values, b.Input(kInt32, {9})})});
  Trial trial(graph, Named(std::make_shared<FakeDevice>()));
  EXPECT_EQ(trial.Run().error().code, ErrorCode::kInvalid);
  EXPECT_EQ(trial.Layout(), "npu 0");
}

TEST(Fallback, AMissedDeadlineIsNotTriedAgain) {
  const auto device = std::make_shared<FakeDevice>();
  device->failing_runs = {1};
  device->failure_code = ErrorCode::kTimedOut;
  Trial trial(Chain("c"), Named(device));
  EXPECT_EQ(trial.Run().error().code, ErrorCode::kTimedOut);
  EXPECT_EQ(trial.Layout(), "npu 0");
}

}  // namespace
}  // namespace nnferry::test
