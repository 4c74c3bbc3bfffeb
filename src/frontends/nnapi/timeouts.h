#pragma once

#include <chrono>

#include "base/time_limits.h"

namespace nnferry::nnapi {

using Clock = TimeLimits::Clock;

inline constexpr Clock::time_point kNever = Clock::time_point::max();
// Android's.
inline constexpr std::chrono::nanoseconds kDefaultLoopTimeout = std::chrono::seconds(2);
inline constexpr std::chrono::nanoseconds kMaximumLoopTimeout = std::chrono::seconds(15);

// 0 means no limit, and so does a wait that the clock cannot count.
inline Clock::time_point DeadlineIn(uint64_t nanoseconds) {
  if (nanoseconds == 0 || nanoseconds > INT64_MAX / 2) return kNever;
  return Clock::now() + std::chrono::nanoseconds(nanoseconds);
}

inline uint64_t NanosecondsSince(Clock::time_point start) {
  return std::chrono::nanoseconds(Clock::now() - start).count();
}

}  // namespace nnferry::nnapi
