#include "base/thread_pool.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <limits>
#include <random>
#include <thread>
#include <vector>

#include <gtest/gtest.h>

#include "base/worker_pool.h"

namespace nnferry {
namespace {

constexpr int kProcessors = 4;

// Has the same number of workers on every machine.
WorkerPool& Pool() {
  static auto* const pool = new WorkerPool(kProcessors);
  return *pool;
}

// Holds each task until `count` are running at once, so it hangs if they never do.
class Meeting {
 public:
  explicit Meeting(int count) : missing_(count) {}
  void Attend() {
    --missing_;
    while (missing_ > 0) std::this_thread::yield();
  }

 private:
  std::atomic<int> missing_;
};

void OnEveryThread(FunctionRef<void(int64_t, int)> task) {
  Meeting meeting(kProcessors);
  Pool().Run(kProcessors, kProcessors, [&](int64_t index, int worker) {
    meeting.Attend();
    task(index, worker);
  });
}

// The counters are plain, so that ThreadSanitizer checks the ordering too.
void ExpectEachIndexOnce(int max_threads, int64_t count, bool dawdle) {
  std::vector<int> visits(count);
  std::vector<int> inside(max_threads);
  Pool().Run(max_threads, count, [&](int64_t index, int worker) {
    ASSERT_LT(worker, max_threads);
    EXPECT_EQ(++inside[worker], 1);
    if (dawdle) std::this_thread::yield();
    ++visits[index];
    --inside[worker];
  });
  EXPECT_EQ(visits, std::vector<int>(count, 1)) << max_threads << " threads";
}

void RunRandomLoops(uint32_t seed) {
  std::mt19937 random(seed);
  for (int round = 0; round < 300; ++round) {
    const int max_threads = std::uniform_int_distribution(1, 6)(random);
    ExpectEachIndexOnce(max_threads, std::uniform_int_distribution(1, 24)(random), round % 4 == 0);
  }
}

bool AllWorkersSleep() {
  for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task")) {
    std::string id;
    std::string name;
    std::string state;
    std::ifstream(thread.path() / "stat") >> id >> name >> state;
    if (name == "(nnferry)" && state != "S") return false;
  }
  return true;
}

bool UnderThreadSanitizer() { return dlsym(RTLD_DEFAULT, "__tsan_init") != nullptr; }

// Runs `check` in a child of fork(), which an alarm ends if it hangs.
void ExpectInChild(FunctionRef<bool()> check) {
  EXPECT_EXIT(
      {
        alarm(60);
        _exit(check() ? 0 : 1);
      },
      testing::ExitedWithCode(0), "");
}

TEST(WorkerPool, RunsEachIndexOnce) { RunRandomLoops(1); }

TEST(WorkerPool, ServesConcurrentCallers) {
  std::vector<std::thread> callers;
  for (const uint32_t seed : {1, 2, 3}) callers.emplace_back(RunRandomLoops, seed);
  for (std::thread& caller : callers) caller.join();
}

TEST(WorkerPool, EachWorkerBeginsWithItsOwnShare) {
  std::vector<int64_t> first(kProcessors, -1);
  Meeting meeting(kProcessors);
  Pool().Run(kProcessors, 10, [&](int64_t index, int worker) {
    if (first[worker] >= 0) return;
    first[worker] = index;
    meeting.Attend();
  });
  EXPECT_EQ(first, (std::vector<int64_t>{0, 3, 6, 8}));
}

TEST(WorkerPool, OthersTakeWhatAStuckThreadHasNotBegun) {
  std::atomic<int> done = 0;
  Pool().Run(2, 20, [&](int64_t index, int /*worker*/) {
    while (index == 0 && done < 19) std::this_thread::yield();
    ++done;
  });
  EXPECT_EQ(done, 20);
}

TEST(WorkerPool, ACallerThatFindsAllProcessorsBusyWorksAlone) {
  Meeting finished(kProcessors);
  OnEveryThread([&](int64_t /*index*/, int /*worker*/) {
    Pool().Run(kProcessors, 50, [](int64_t /*index*/, int worker) { EXPECT_EQ(worker, 0); });
    finished.Attend();
  });
}

TEST(WorkerPool, CallersCountAgainstTheProcessors) {
  std::vector<int> begun_by(12, -1);
  Meeting meeting(kProcessors - 1);
  // The outer call holds one processor, so the inner one is split in three, not four.
  Pool().Run(1, 1, [&](int64_t /*index*/, int /*worker*/) {
    Pool().Run(kProcessors, 12, [&](int64_t index, int worker) {
      begun_by[index] = worker;
      meeting.Attend();
    });
  });
  EXPECT_EQ(begun_by[4], 1);
  EXPECT_EQ(begun_by[8], 2);
  EXPECT_EQ(std::count(begun_by.begin(), begun_by.end(), 3), 0);
}

TEST(WorkerPool, IdleWorkersSleepAndWakeAgain) {
  std::atomic<int> tasks = 0;
  for (int round = 0; round < 3; ++round) {
    OnEveryThread([&](int64_t /*index*/, int /*worker*/) { ++tasks; });
    while (!AllWorkersSleep()) std::this_thread::yield();
  }
  EXPECT_EQ(tasks, 3 * kProcessors);
}

TEST(WorkerPool, TheCallerWaitsForASlowTask) {
  std::vector<int> ended(kProcessors);
  OnEveryThread([&](int64_t index, int worker) {
    if (worker != 0) std::this_thread::sleep_for(std::chrono::milliseconds(10));
    ended[index] = 1;
  });
  EXPECT_EQ(ended, std::vector<int>(kProcessors, 1));
}

TEST(WorkerPool, WorkersAloneBlockSignalsAndFlushDenormals) {
  OnEveryThread([](int64_t /*index*/, int worker) {
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
    EXPECT_EQ(sigismember(&blocked, SIGINT) == 1, worker != 0);
    const volatile float least = std::numeric_limits<float>::min();
    EXPECT_EQ(least / 2 == 0, worker != 0);
  });
}

TEST(WorkerPool, WorksWhenNoThreadCanStart) {
  if (UnderThreadSanitizer()) GTEST_SKIP() << "it forbids threads after fork()";
  ExpectInChild([] {
    pthread_attr_t impossible;
    pthread_attr_init(&impossible);
    pthread_attr_setstacksize(&impossible, size_t{1} << 60);
    pthread_setattr_default_np(&impossible);
    int by_caller = 0;
    (new WorkerPool(kProcessors))->Run(kProcessors, 100, [&](int64_t /*index*/, int worker) {
      if (worker == 0) ++by_caller;
    });
    return by_caller == 100;
  });
}

TEST(ParallelFor, OneThreadIsAPlainLoop) {
  std::vector<int64_t> order;
  const auto record = [&](int64_t index, int worker) { order.push_back(index + worker); };
  ParallelFor(8, 0, record);
  ParallelFor(1, 4, record);
  ParallelFor(8, 1, record);
  EXPECT_EQ(order, (std::vector<int64_t>{0, 1, 2, 3, 0}));
}

TEST(ParallelFor, AChildOfForkStartsItsOwnWorkers) {
  if (UnderThreadSanitizer()) GTEST_SKIP() << "it forbids threads after fork()";
  if (AvailableProcessors() < 2) GTEST_SKIP() << "there is one processor";
  const auto two_threads_meet = [] {
    Meeting meeting(2);
    std::atomic<int> workers = 0;
    ParallelFor(2, 2, [&](int64_t /*index*/, int worker) {
      meeting.Attend();
      workers += worker;
    });
    return workers == 1;
  };
  ASSERT_TRUE(two_threads_meet());
  ExpectInChild(two_threads_meet);
  EXPECT_TRUE(two_threads_meet());
}

TEST(AvailableProcessors, FollowsTheAffinityMask) {
  ExpectInChild([] {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    return sched_setaffinity(0, sizeof(one), &one) == 0 && AvailableProcessors() == 1;
  });
}

}  // namespace
}  // namespace nnferry
