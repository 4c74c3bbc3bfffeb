#pragma once

#include <sched.h>

#include <atomic>
#include <chrono>
#include <cstdint>

namespace nnferry {

// Tells the core that this is a spin loop, so that it favours its sibling thread.
inline void RelaxProcessor() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("isb");  // YIELD does nothing on most cores.
#endif
}

// Polls `ready` for a bounded time, and returns whether it came true. Waking a sleeping thread
// takes tens of microseconds, longer than many layers, so the wait covers the gaps within an
// inference. After a while it yields, in case the thread that it waits for needs this core.
template <typename Condition>
bool SpinUntil(const Condition& ready) {
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::microseconds kYieldAfter{50};
  constexpr std::chrono::microseconds kGiveUpAfter{500};
  constexpr int kPollsPerClockReading = 32;

  const auto poll = [&] {
    for (int i = 0; i < kPollsPerClockReading; ++i) {
      if (ready()) return true;
      RelaxProcessor();
    }
    return false;
  };
  if (poll()) return true;
  const Clock::time_point start = Clock::now();
  while (!poll()) {
    const Clock::duration waited = Clock::now() - start;
    if (waited > kGiveUpAfter) return false;
    if (waited > kYieldAfter) sched_yield();
  }
  return true;
}

// Sleeps if `word` holds `value`, until WakeSleepers or for no reason. Unlike std::atomic::wait,
// these two keep no table of waiters for fork() to leave stale.
void SleepIfEqual(const std::atomic<uint32_t>& word, uint32_t value);
void WakeSleepers(const std::atomic<uint32_t>& word);

}  // namespace nnferry
