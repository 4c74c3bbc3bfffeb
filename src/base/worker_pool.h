#pragma once

#include <atomic>
#include <cstdint>
#include <span>

#include "base/buffer.h"
#include "base/function_ref.h"

namespace nnferry {

// The machinery behind ParallelFor, whose contract Run keeps. There is no queue and no lock: a
// caller hires idle workers, writes a share of the indices into each one's mailbox, and lets them
// go when the work is done. Threads start when first hired and last as long as the process, so a
// pool is never destroyed.
class WorkerPool {
 public:
  // Callers and workers together keep at most `processors` busy.
  explicit WorkerPool(int processors);
  ~WorkerPool() = delete;
  WorkerPool(const WorkerPool&) = delete;
  WorkerPool& operator=(const WorkerPool&) = delete;

  // `max_threads` and `count` are positive.
  void Run(int max_threads, int64_t count, FunctionRef<void(int64_t, int)> task);

 private:
  struct Share;
  class Worker;

  int Reserve(int wanted);
  int Hire(int wanted, Share& caller);

  const int processors_;
  const std::span<Worker> workers_;
  alignas(kCacheLine) std::atomic<int> busy_ = 0;  // Callers, and the workers reserved for them.
};

}  // namespace nnferry
