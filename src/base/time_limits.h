#pragma once

#include <chrono>

#include "base/error.h"

namespace nnferry {

// While one exists, it limits how long the runs on its thread may take. Without one there is no
// limit.
class TimeLimits {
 public:
  using Clock = std::chrono::steady_clock;

  // `loop` is what each single While may take.
  TimeLimits(Clock::time_point deadline, Clock::duration loop);
  ~TimeLimits();
  TimeLimits(const TimeLimits&) = delete;
  TimeLimits& operator=(const TimeLimits&) = delete;

  // Both fail with kTimedOut. Neither reads the clock unless there is a limit.
  static Status CheckDeadline();
  static Status CheckLoop(Clock::time_point start);

 private:
  Clock::time_point deadline_;
  Clock::duration loop_;
  const TimeLimits* outer_;
};

}  // namespace nnferry
