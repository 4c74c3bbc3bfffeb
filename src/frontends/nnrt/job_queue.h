#pragma once

#include <functional>
#include <memory>
#include <thread>

namespace nnferry::nnrt {

// Runs jobs in turn on a thread of its own, which starts with the first.
class JobQueue {
 public:
  JobQueue();
  // Waits for the jobs, unless one of them is destroying the queue. Then the rest run afterwards.
  ~JobQueue();

  // The job must not throw.
  void Push(std::function<void()> job);

 private:
  struct State;

  std::shared_ptr<State> state_;
  std::thread thread_;
};

}  // namespace nnferry::nnrt
