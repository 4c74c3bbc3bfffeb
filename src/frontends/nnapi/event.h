#pragma once

#include <functional>
#include <future>
#include <memory>
#include <optional>

#include "base/shared_memory.h"
#include "frontends/nnapi/outcome.h"
#include "frontends/nnapi/timeouts.h"

namespace nnferry::nnapi {

// The end of work on another thread, or a fence from outside. Destroying it waits for the work.
class Event : public std::enable_shared_from_this<Event> {
 public:
  using Handle = ANeuralNetworksEvent;

  Outcome Watch(int fence);
  // Runs `work`, which must not throw. A fence is the reading end of a pipe: it becomes readable
  // when the work succeeds, and hangs up with nothing to read when it fails.
  Outcome Start(std::function<Outcome()> work, bool with_fence);

  // Gives MISSED_DEADLINE_TRANSIENT if it has not ended by then.
  Outcome Wait(Clock::time_point deadline = kNever) const;
  // Waits for the work, but not for a fence from outside.
  void Join() const {
    if (result_.valid()) result_.wait();
  }
  bool HasFailed() const;
  // The caller owns the new descriptor.
  Outcome DuplicateFence(int& fence) const;

 private:
  // Empty if it has not ended by the deadline.
  std::optional<Outcome> Poll(Clock::time_point deadline) const;

  Descriptor fence_;  // It outlives the work, so that signalling cannot raise SIGPIPE.
  std::shared_future<Outcome> result_;
};

}  // namespace nnferry::nnapi
