#include "base/thread_pool.h"

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <limits>

#include "base/affinity.h"
#include "base/cgroup.h"
#include "base/worker_pool.h"

namespace nnferry {
namespace {

// Set on first use, without the lock of a function-local static, which fork() could leave held.
std::atomic<int> quota = 0;
std::atomic<WorkerPool*> pool = nullptr;
std::atomic<bool> pool_is_claimed = false;
thread_local bool is_alone = false;

// The workers do not exist in a child, which may also move to another control group.
void ForgetParent() {
  quota = 0;
  pool = nullptr;
  pool_is_claimed = false;
}

[[gnu::constructor]] void WatchForks() { pthread_atfork(nullptr, nullptr, &ForgetParent); }

// Null while another thread is making it.
WorkerPool* ProcessPool() {
  if (pool == nullptr && !pool_is_claimed.exchange(true)) {
    pool = new WorkerPool(AvailableProcessors());
  }
  return pool;
}

}  // namespace

int AvailableProcessors() {
  if (quota == 0) quota = CgroupProcessorLimit().value_or(std::numeric_limits<int>::max());
  return std::min(ProcessorsInAffinityMask(), quota.load());
}

WorkingAlone::WorkingAlone(bool applies) : was_alone_(is_alone) { is_alone = is_alone || applies; }

WorkingAlone::~WorkingAlone() { is_alone = was_alone_; }

void ParallelFor(int max_threads, int64_t count, FunctionRef<void(int64_t, int)> task) {
  if (WorkerPool* workers = max_threads > 1 && count > 1 && !is_alone ? ProcessPool() : nullptr) {
    workers->Run(max_threads, count, task);
    return;
  }
  for (int64_t index = 0; index < count; ++index) task(index, 0);
}

}  // namespace nnferry
