#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <functional>
#include <thread>

#include "nnapi/fixture.h"

namespace nnferry::test {
namespace {

using ExecutionTest = NnapiTest;

int PollEvents(int fence, int milliseconds) {
  pollfd request{fence, POLLIN, 0};
  poll(&request, 1, milliseconds);
  return request.revents;
}

int StartAfter(ANeuralNetworksExecution* execution, const ANeuralNetworksEvent* dependency,
               Event& event) {
  return ANeuralNetworksExecution_startComputeWithDependencies(execution, &dependency, 1, 0,
                                                               event.Reset());
}

TEST_F(ExecutionTest, RefusedArgumentsChangeNothing) {
  Compile();
  ASSERT_EQ(ANeuralNetworksExecution_create(compilation, execution.Reset()), kOk);
  const uint32_t shorter = kLength - 1;
  const ANeuralNetworksOperandType other = VectorType(shorter);
  ANeuralNetworksOperandType integers = VectorType();
  integers.type = ANEURALNETWORKS_TENSOR_INT32;
  uint32_t rank = 0;
  EXPECT_EQ(ANeuralNetworksExecution_setInput(execution, 1, nullptr, x.data(), kBytes), kBadData);
  EXPECT_EQ(ANeuralNetworksExecution_setInput(execution, 0, nullptr, nullptr, kBytes), kNull);
  EXPECT_EQ(ANeuralNetworksExecution_setInput(execution, 0, nullptr, x.data(), kBytes - 1),
            kBadData);
  EXPECT_EQ(ANeuralNetworksExecution_setInput(execution, 0, nullptr, x.data(), kBytes + 1),
            kBadData);
  EXPECT_EQ(ANeuralNetworksExecution_setInput(execution, 0, &other, x.data(), kBytes - 4),
            kBadData);
  EXPECT_EQ(ANeuralNetworksExecution_setInput(execution, 0, &integers, x.data(), kBytes), kBadData);
  EXPECT_EQ(ANeuralNetworksExecution_setMeasureTiming(execution, true), kBadData);
  EXPECT_EQ(ANeuralNetworksExecution_setTimeout(execution, 1), kBadData);
  ASSERT_EQ(ANeuralNetworksExecution_setInput(execution, 0, nullptr, x.data(), kBytes), kOk);
  EXPECT_EQ(ANeuralNetworksExecution_setInput(execution, 0, nullptr, bias.data(), kBytes),
            kBadState);
  EXPECT_EQ(ANeuralNetworksExecution_enableInputAndOutputPadding(execution, true), kBadState);
  EXPECT_EQ(ANeuralNetworksExecution_compute(execution), kBadData);
  EXPECT_EQ(ANeuralNetworksExecution_getOutputOperandRank(execution, 0, &rank), kBadState);
  ASSERT_EQ(ANeuralNetworksExecution_setOutput(execution, 0, nullptr, sum.data(), kBytes), kOk);
  ASSERT_EQ(ANeuralNetworksExecution_compute(execution), kOk);
  EXPECT_EQ(sum, expected);
  EXPECT_EQ(ANeuralNetworksExecution_compute(execution), kBadState);
  EXPECT_EQ(ANeuralNetworksExecution_setReusable(execution, true), kBadState);
}

TEST_F(ExecutionTest, PaddedBuffersMayLieAnywhereAndTheirPaddingIsLeftAlone) {
  Compile();
  std::vector<char> input(kBytes + 9);
  std::vector<char> output(kBytes + 9, 'p');
  std::memcpy(&input[1], x.data(), kBytes);
  ASSERT_EQ(ANeuralNetworksExecution_create(compilation, execution.Reset()), kOk);
  ASSERT_EQ(ANeuralNetworksExecution_enableInputAndOutputPadding(execution, true), kOk);
  ASSERT_EQ(ANeuralNetworksExecution_setInput(execution, 0, nullptr, &input[1], kBytes + 8), kOk);
  ASSERT_EQ(ANeuralNetworksExecution_setOutput(execution, 0, nullptr, &output[3], kBytes + 6), kOk);
  ASSERT_EQ(ANeuralNetworksExecution_compute(execution), kOk);
  std::memcpy(sum.data(), &output[3], kBytes);
  EXPECT_EQ(sum, expected);
  EXPECT_EQ(std::string(output.end() - 6, output.end()), "pppppp");
}

TEST_F(ExecutionTest, AnOutputThatDoesNotFitReportsItsShape) {
  Describe(kUnknown);
  Compile();
  const ANeuralNetworksOperandType type = VectorType();
  uint32_t length = 0;
  ASSERT_EQ(ANeuralNetworksExecution_create(compilation, execution.Reset()), kOk);
  EXPECT_EQ(ANeuralNetworksExecution_setInput(execution, 0, nullptr, x.data(), kBytes), kBadData);
  ASSERT_EQ(ANeuralNetworksExecution_setInput(execution, 0, &type, x.data(), kBytes), kOk);
  ASSERT_EQ(ANeuralNetworksExecution_setOutput(execution, 0, nullptr, sum.data(), kBytes - 1), kOk);
  Event event;
  EXPECT_EQ(ANeuralNetworksExecution_startComputeWithDependencies(execution, nullptr, 0, 0,
                                                                  event.Reset()),
            kBadData);
  EXPECT_EQ(ANeuralNetworksExecution_compute(execution), ANEURALNETWORKS_OUTPUT_INSUFFICIENT_SIZE);
  EXPECT_EQ(ANeuralNetworksExecution_getOutputOperandDimensions(execution, 0, &length),
            ANEURALNETWORKS_OUTPUT_INSUFFICIENT_SIZE);
  EXPECT_EQ(length, kLength);
  EXPECT_EQ(sum, Vector{});
}

TEST_F(ExecutionTest, ObjectsMayBeFreedInAnyOrder) {
  Event event;
  Burst burst;
  std::array<int, 5> order = {0, 1, 2, 3, 4};
  const std::function<void()> free[] = {[&] { model.Reset(); }, [&] { compilation.Reset(); },
                                        [&] { execution.Reset(); }, [&] { burst.Reset(); },
                                        [&] { event.Reset(); }};
  do {
    sum = {};
    CreateExecution();
    ASSERT_EQ(ANeuralNetworksBurst_create(compilation, burst.Reset()), kOk);
    ASSERT_EQ(ANeuralNetworksExecution_startCompute(execution, event.Reset()), kOk);
    for (const int object : order) free[object]();
    ASSERT_EQ(sum, expected);
  } while (std::next_permutation(order.begin(), order.end()));
}

TEST_F(ExecutionTest, ThreadsShareACompilation) {
  Compile();
  std::vector<std::jthread> threads;
  threads.reserve(8);
  for (int thread = 0; thread < 8; ++thread) {
    threads.emplace_back([&, thread] {
      for (int run = 0; run < 200; ++run) {
        const auto first = static_cast<float>(thread * 1000 + run);
        const Vector input = Ramp(first);
        Vector output{};
        Execution own;
        ANeuralNetworksExecution_create(compilation, own.Reset());
        ANeuralNetworksExecution_setInput(own, 0, nullptr, input.data(), kBytes);
        ANeuralNetworksExecution_setOutput(own, 0, nullptr, output.data(), kBytes);
        ASSERT_EQ(ANeuralNetworksExecution_compute(own), kOk);
        ASSERT_EQ(output, Ramp(first + 100, 2));
      }
    });
  }
}

TEST_F(ExecutionTest, ABurstBelongsToItsCompilation) {
  Burst foreign;
  Burst burst;
  Compile();
  ASSERT_EQ(ANeuralNetworksBurst_create(compilation, foreign.Reset()), kOk);
  Compile();
  ASSERT_EQ(ANeuralNetworksBurst_create(compilation, burst.Reset()), kOk);
  CreateExecution();
  EXPECT_EQ(ANeuralNetworksExecution_burstCompute(execution, foreign), kBadData);
  ASSERT_EQ(ANeuralNetworksExecution_burstCompute(execution, burst), kOk);
  EXPECT_EQ(sum, expected);
}

TEST_F(ExecutionTest, AFencedChainWaitsForItsFirstFence) {
  Compile(/*for_one_device=*/true);
  CreateExecution();
  ASSERT_EQ(ANeuralNetworksExecution_setMeasureTiming(execution, true), kOk);
  Vector twice{};
  Execution second;
  ASSERT_EQ(ANeuralNetworksExecution_create(compilation, second.Reset()), kOk);
  ASSERT_EQ(ANeuralNetworksExecution_setInput(second, 0, nullptr, sum.data(), kBytes), kOk);
  ASSERT_EQ(ANeuralNetworksExecution_setOutput(second, 0, nullptr, twice.data(), kBytes), kOk);

  const int trigger = eventfd(0, 0);
  Event outside;
  Event middle;
  Event last;
  int fence = -1;
  ASSERT_EQ(ANeuralNetworksEvent_createFromSyncFenceFd(trigger, outside.Reset()), kOk);
  ASSERT_EQ(StartAfter(execution, outside, middle), kOk);
  ASSERT_EQ(StartAfter(second, middle, last), kOk);
  outside.Reset();
  EXPECT_EQ(ANeuralNetworksEvent_getSyncFenceFd(last, &fence), kOk);
  EXPECT_EQ(PollEvents(fence, 20), 0);
  EXPECT_EQ(ANeuralNetworksExecution_compute(execution), kBadState);

  x = Ramp(5);
  eventfd_write(trigger, 1);
  EXPECT_NE(PollEvents(fence, -1) & POLLIN, 0);
  EXPECT_EQ(ANeuralNetworksEvent_wait(last), kOk);
  EXPECT_EQ(twice, Ramp(205, 3));
  uint64_t with_wait = 0;
  uint64_t without = 0;
  ASSERT_EQ(ANeuralNetworksExecution_getDuration(execution, ANEURALNETWORKS_DURATION_IN_DRIVER,
                                                 &with_wait),
            kOk);
  ASSERT_EQ(ANeuralNetworksExecution_getDuration(
                execution, ANEURALNETWORKS_FENCED_DURATION_IN_DRIVER, &without),
            kOk);
  EXPECT_GE(with_wait, without + 20'000'000);
  EXPECT_EQ(
      ANeuralNetworksExecution_getDuration(second, ANEURALNETWORKS_DURATION_IN_DRIVER, &without),
      kBadState);
  close(trigger);
  close(fence);
}

TEST_F(ExecutionTest, FreeingAnEventWaitsThoughAnotherExecutionDependsOnIt) {
  CreateExecution();
  Vector other{};
  Execution second;
  ASSERT_EQ(ANeuralNetworksExecution_create(compilation, second.Reset()), kOk);
  ASSERT_EQ(ANeuralNetworksExecution_setInput(second, 0, nullptr, x.data(), kBytes), kOk);
  ASSERT_EQ(ANeuralNetworksExecution_setOutput(second, 0, nullptr, other.data(), kBytes), kOk);
  const int trigger = eventfd(0, 0);
  Event outside;
  Event first;
  Event last;
  ASSERT_EQ(ANeuralNetworksEvent_createFromSyncFenceFd(trigger, outside.Reset()), kOk);
  ASSERT_EQ(StartAfter(execution, outside, first), kOk);
  ASSERT_EQ(StartAfter(second, first, last), kOk);
  const std::jthread later([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    eventfd_write(trigger, 1);
    close(trigger);
  });
  first.Reset();
  EXPECT_EQ(sum, expected);
}

TEST_F(ExecutionTest, AFailedDependencyFailsTheExecutionAndItsFence) {
  CreateExecution();
  int ends[2];
  ASSERT_EQ(pipe(ends), 0);
  Event outside;
  Event event;
  int fence = -1;
  ASSERT_EQ(ANeuralNetworksEvent_createFromSyncFenceFd(ends[0], outside.Reset()), kOk);
  ASSERT_EQ(StartAfter(execution, outside, event), kOk);
  for (const int end : ends) close(end);
  EXPECT_EQ(ANeuralNetworksEvent_wait(event), ANEURALNETWORKS_OP_FAILED);
  ASSERT_EQ(ANeuralNetworksEvent_getSyncFenceFd(event, &fence), kOk);
  EXPECT_EQ(PollEvents(fence, -1), POLLHUP);
  EXPECT_EQ(sum, Vector{});

  CreateExecution();
  ASSERT_EQ(ANeuralNetworksEvent_createFromSyncFenceFd(fence, outside.Reset()), kOk);
  EXPECT_EQ(StartAfter(execution, outside, event), ANEURALNETWORKS_OP_FAILED);
  close(fence);
  EXPECT_EQ(ANeuralNetworksEvent_createFromSyncFenceFd(fence, outside.Reset()), kBadData);
}

TEST_F(ExecutionTest, ADeadlineEndsTheWaitForAFence) {
  Compile(/*for_one_device=*/true);
  CreateExecution();
  const int never = eventfd(0, 0);
  Event outside;
  Event event;
  ASSERT_EQ(ANeuralNetworksEvent_createFromSyncFenceFd(never, outside.Reset()), kOk);
  close(never);
  ASSERT_EQ(ANeuralNetworksExecution_setTimeout(execution, 2'000'000), kOk);
  ASSERT_EQ(StartAfter(execution, outside, event), kOk);
  EXPECT_EQ(ANeuralNetworksEvent_wait(event), ANEURALNETWORKS_MISSED_DEADLINE_TRANSIENT);
}

}  // namespace
}  // namespace nnferry::test
