#pragma once

#include <cstdint>

#include "base/function_ref.h"

namespace nnferry {

// The processors that this process may use: its affinity mask, capped by its cgroup's quota.
int AvailableProcessors();

// Calls task(index, worker) once for each index in [0, count), and returns when all have ended.
// `worker` is below `max_threads`, and no two tasks of one call run at once with the same worker,
// so it can pick scratch memory. Tasks must not throw. A call allocates nothing once the workers
// exist.
//
// The caller works too, as worker 0, so progress never depends on the pool. Worker w begins with
// the w-th contiguous share of the indices, which keeps a band of an image on one core from layer
// to layer, and then takes what others have not begun.
//
// One pool serves the process. Callers and workers together keep at most AvailableProcessors()
// busy: concurrent calls share the workers. Idle workers spin for a bounded time, then sleep. Tasks
// run under KernelFloatMode on workers. A child of fork() starts workers of its own.
void ParallelFor(int max_threads, int64_t count, FunctionRef<void(int64_t, int)> task);

// If `applies`, this thread's calls of ParallelFor use no other thread while it lives.
class WorkingAlone {
 public:
  explicit WorkingAlone(bool applies);
  ~WorkingAlone();
  WorkingAlone(const WorkingAlone&) = delete;
  WorkingAlone& operator=(const WorkingAlone&) = delete;

 private:
  bool was_alone_;
};

}  // namespace nnferry
