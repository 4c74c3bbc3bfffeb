#include "frontends/nnapi/event.h"

#include <fcntl.h>
#include <linux/sync_file.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

namespace nnferry::nnapi {
namespace {

std::optional<Outcome> PollFence(int fence, Clock::time_point deadline) {
  pollfd request{fence, POLLIN, 0};
  int ready = 0;
  do {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now());
    ready = poll(&request, 1, static_cast<int>(std::clamp<int64_t>(left.count(), 0, INT32_MAX)));
  } while (ready < 0 ? errno == EINTR : ready == 0 && Clock::now() < deadline);
  if (ready == 0) return std::nullopt;
  // A kernel's fence is readable after a failure too, and then has a negative status.
  sync_file_info info{};
  const bool failed = ioctl(fence, SYNC_IOC_FILE_INFO, &info) == 0 && info.status < 0;
  if ((request.revents & POLLIN) != 0 && !failed) return Outcome();
  return Refuse(ANEURALNETWORKS_OP_FAILED, "the fence signals an error");
}

}  // namespace

Outcome Event::Watch(int fence) {
  fence_ = NNF_TRY(Descriptor::Duplicate(fence));
  return {};
}

Outcome Event::Start(std::function<Outcome()> work, bool with_fence) {
  int ends[2] = {-1, -1};
  if (with_fence && pipe2(ends, O_CLOEXEC) != 0) {
    return Refuse(ANEURALNETWORKS_RESOURCE_EXHAUSTED_TRANSIENT,
                  "there is no descriptor left for a fence");
  }
  fence_ = Descriptor(ends[0]);
  // The arguments are released when the work ends, and not with the event.
  const auto run = [](std::function<Outcome()> task, Descriptor signal) {
    Outcome outcome = std::exchange(task, nullptr)();
    if (outcome && signal.get() >= 0) std::ignore = write(signal.get(), "", 1);
    return outcome;
  };
  result_ = std::async(std::launch::async, run, std::move(work), Descriptor(ends[1]));
  return {};
}

std::optional<Outcome> Event::Poll(Clock::time_point deadline) const {
  if (!result_.valid()) return PollFence(fence_.get(), deadline);
  if (deadline != kNever && result_.wait_until(deadline) != std::future_status::ready)
    return std::nullopt;
  return result_.get();
}

Outcome Event::Wait(Clock::time_point deadline) const {
  return Poll(deadline).value_or(
      Refuse(ANEURALNETWORKS_MISSED_DEADLINE_TRANSIENT, "it was not signalled in time"));
}

bool Event::HasFailed() const { return !Poll(Clock::now()).value_or(Outcome()); }

Outcome Event::DuplicateFence(int& fence) const {
  if (fence_.get() < 0)
    return Invalid("only startComputeWithDependencies gives an event with a fence");
  fence = NNF_TRY(Descriptor::Duplicate(fence_.get())).Release();
  return {};
}

}  // namespace nnferry::nnapi
