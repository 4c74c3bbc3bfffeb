#include "frontends/nnrt/job_queue.h"

#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>

namespace nnferry::nnrt {

struct JobQueue::State {
  // Empty once the queue is closed and drained.
  std::function<void()> Next() {
    std::unique_lock lock(mutex);
    // Plain wait would need GCC 12's libstdc++, which is newer than the wheel's manylinux tag
    // allows.
    changed.wait_until(lock, std::chrono::steady_clock::time_point::max(),
                       [&] { return is_closed || !jobs.empty(); });
    if (jobs.empty()) return {};
    std::function<void()> job = std::move(jobs.front());
    jobs.pop_front();
    return job;
  }

  std::mutex mutex;
  std::condition_variable changed;
  std::deque<std::function<void()>> jobs;
  bool is_closed = false;
};

JobQueue::JobQueue() : state_(std::make_shared<State>()) {}

JobQueue::~JobQueue() {
  {
    const std::lock_guard lock(state_->mutex);
    state_->is_closed = true;
  }
  state_->changed.notify_one();
  if (thread_.get_id() == std::this_thread::get_id()) thread_.detach();
  if (thread_.joinable()) thread_.join();
}

void JobQueue::Push(std::function<void()> job) {
  // The job may destroy the queue as soon as the lock is released.
  const std::shared_ptr<State> state = state_;
  const std::lock_guard lock(state->mutex);
  if (!thread_.joinable()) {
    thread_ = std::thread([state] {
      while (const std::function<void()> next = state->Next()) next();
    });
  }
  state->jobs.push_back(std::move(job));
  state->changed.notify_one();
}

}  // namespace nnferry::nnrt
