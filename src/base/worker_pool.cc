#include "base/worker_pool.h"

#include <pthread.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <optional>

#include "base/affinity.h"
#include "base/float_mode.h"
#include "base/wait.h"

namespace nnferry {
namespace {

using Task = FunctionRef<void(int64_t, int)>;
using Clock = std::chrono::steady_clock;
using std::memory_order_acquire;
using std::memory_order_relaxed;
using std::memory_order_release;

// Starts a detached thread that takes no signals: those are the host program's to handle. Faults
// stay unblocked, or a crash would bypass its crash reporter.
bool StartThread(void* (*body)(void*), void* argument) {
  sigset_t blocked;
  sigset_t previous;
  sigfillset(&blocked);
  for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL}) sigdelset(&blocked, fault);
  pthread_sigmask(SIG_SETMASK, &blocked, &previous);
  pthread_t thread{};
  const bool started = pthread_create(&thread, nullptr, body, argument) == 0;
  pthread_sigmask(SIG_SETMASK, &previous, nullptr);
  if (started) pthread_detach(thread);
  return started;
}

}  // namespace

// One thread's part of a call, and its mailbox: one cache line, so that a hand-off is one transfer.
// The shares of a call form a ring.
//
// The index `first` goes to whoever moves `state` on from kPosted: the worker, or the caller taking
// the share back. So a worker that the caller must wait for has always begun a task.
struct alignas(kCacheLine) WorkerPool::Share {
  enum State : uint32_t { kIdle, kAsleep, kPosted, kRunning, kRunningAndAwaited };

  std::atomic<uint32_t> state = kIdle;
  int worker = 0;
  int64_t first = 0;
  std::atomic<int64_t> next = 0;
  int64_t end = 0;
  Share* neighbour = nullptr;
  std::optional<Task> task;

  bool Move(uint32_t from, uint32_t to) { return state.compare_exchange_strong(from, to); }

  // Runs this share, and then what the others have not begun.
  void Work() {
    const Task run = *task;
    const int self = worker;
    run(first, self);
    Share* share = this;
    do {
      // Reading first leaves the line of a finished share in its owner's cache.
      while (share->next.load(memory_order_relaxed) < share->end) {
        const int64_t index = share->next.fetch_add(1, memory_order_relaxed);
        if (index < share->end) run(index, self);
      }
      share = share->neighbour;
    } while (share != this);
  }

  void Post() {
    if (state.exchange(kPosted) == kAsleep) WakeSleepers(state);
  }

  bool TakeBack() { return state.load(memory_order_relaxed) == kPosted && Move(kPosted, kIdle); }

  void AwaitPost() {
    const auto take = [&] {
      return state.load(memory_order_relaxed) == kPosted && Move(kPosted, kRunning);
    };
    while (!SpinUntil(take)) {
      Move(kIdle, kAsleep);
      while (state.load(memory_order_relaxed) == kAsleep) SleepIfEqual(state, kAsleep);
    }
  }

  void Finish() {
    if (state.exchange(kIdle) == kRunningAndAwaited) WakeSleepers(state);
  }

  void AwaitFinish() {
    const auto finished = [&] { return state.load(memory_order_acquire) < kRunning; };
    if (SpinUntil(finished)) return;
    Move(kRunning, kRunningAndAwaited);
    while (!finished()) SleepIfEqual(state, kRunningAndAwaited);
  }
};

class WorkerPool::Worker : public Share {
 public:
  bool TryHire() {
    if (hired_.load(memory_order_relaxed) || hired_.exchange(true, memory_order_acquire)) {
      return false;
    }
    if (started_ || Start()) return true;
    Release();
    return false;
  }

  void Release() { hired_.store(false, memory_order_release); }

 private:
  bool Start() {
    if (Clock::now() < next_attempt_) return false;
    started_ = StartThread(&Serve, this);
    // A process at its limit of threads should not pay for a failed attempt in every layer.
    next_attempt_ = Clock::now() + std::chrono::seconds(1);
    return started_;
  }

  [[noreturn]] static void* Serve(void* argument) {
    auto& self = *static_cast<Worker*>(argument);
    pthread_setname_np(pthread_self(), "nnferry");
    AdoptProcessAffinity();
    const KernelFloatMode float_mode;
    while (true) {
      self.AwaitPost();
      self.Work();
      self.Finish();
    }
  }

  // Only callers touch these, so they keep off the line that the worker polls.
  alignas(kCacheLine) std::atomic<bool> hired_ = false;
  bool started_ = false;
  Clock::time_point next_attempt_;
};

WorkerPool::WorkerPool(int processors)
    : processors_(processors), workers_(new Worker[processors - 1], processors - 1) {}

// Counts the caller as busy, with as many of the workers it wants as there are processors left for.
int WorkerPool::Reserve(int wanted) {
  int busy = busy_.load(memory_order_relaxed);
  int granted = 0;
  do {
    granted = std::clamp(processors_ - busy - 1, 0, wanted);
  } while (!busy_.compare_exchange_weak(busy, busy + 1 + granted, memory_order_relaxed));
  return granted;
}

// Links workers into the caller's ring, in the same order each time so that shares keep their
// cores.
int WorkerPool::Hire(int wanted, Share& caller) {
  int hired = 0;
  Share* last = &caller;
  for (Worker& worker : workers_) {
    if (hired == wanted) break;
    if (!worker.TryHire()) continue;
    last->neighbour = &worker;
    last = &worker;
    ++hired;
  }
  last->neighbour = &caller;
  return hired;
}

void WorkerPool::Run(int max_threads, int64_t count, Task task) {
  Share caller;
  const int reserved = Reserve(static_cast<int>(std::min<int64_t>(max_threads, count)) - 1);
  const int threads = 1 + Hire(reserved, caller);
  const auto for_each_hired = [&](const auto& action) {
    for (Share* share = caller.neighbour; share != &caller;) {
      Share* const following = share->neighbour;  // Read before the action can release it.
      action(static_cast<Worker&>(*share));
      share = following;
    }
  };

  int worker = 0;
  int64_t dealt = 0;
  const auto deal = [&](Share& share) {
    share.task = task;
    share.worker = worker;
    share.first = dealt;
    share.next.store(dealt + 1, memory_order_relaxed);
    dealt += count / threads + (worker < count % threads ? 1 : 0);
    share.end = dealt;
    ++worker;
  };
  deal(caller);
  for_each_hired(deal);
  for_each_hired([](Worker& hired) { hired.Post(); });

  caller.Work();
  for_each_hired([&](Worker& hired) {
    if (hired.TakeBack()) task(hired.first, 0);
  });
  for_each_hired([](Worker& hired) { hired.AwaitFinish(); });
  // Only now: until the last worker has finished, it may be reading any share of the ring.
  for_each_hired([](Worker& hired) { hired.Release(); });
  busy_.fetch_sub(1 + reserved, memory_order_relaxed);
}

}  // namespace nnferry
