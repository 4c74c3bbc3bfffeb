#include "base/time_limits.h"

#include <utility>

namespace nnferry {
namespace {

thread_local const TimeLimits* innermost = nullptr;

}  // namespace

TimeLimits::TimeLimits(Clock::time_point deadline, Clock::duration loop)
    : deadline_(deadline), loop_(loop), outer_(std::exchange(innermost, this)) {}

TimeLimits::~TimeLimits() { innermost = outer_; }

Status TimeLimits::CheckDeadline() {
  if (innermost == nullptr || innermost->deadline_ == Clock::time_point::max() ||
      Clock::now() <= innermost->deadline_) {
    return {};
  }
  return Failure(Error{ErrorCode::kTimedOut, "the deadline has passed"});
}

Status TimeLimits::CheckLoop(Clock::time_point start) {
  if (innermost == nullptr || Clock::now() - start <= innermost->loop_) return CheckDeadline();
  const std::chrono::duration<double, std::milli> limit = innermost->loop_;
  return Failure(Error{ErrorCode::kTimedOut,
                       fmt::format("the loop has not ended within {} ms", limit.count())});
}

}  // namespace nnferry
