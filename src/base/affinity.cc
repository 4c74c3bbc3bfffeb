#include "base/affinity.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <thread>

namespace nnferry {
namespace {

// One cpu_set_t holds 1,024 processors, and Linux can be built for 8,192.
using Mask = std::array<cpu_set_t, 8>;

bool ReadProcessMask(Mask& mask) {
  return sched_getaffinity(getpid(), sizeof(mask), mask.data()) == 0;
}

}  // namespace

int ProcessorsInAffinityMask() {
  Mask mask{};
  if (ReadProcessMask(mask)) return CPU_COUNT_S(sizeof(mask), mask.data());
  return std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
}

void AdoptProcessAffinity() {
  Mask mask{};
  if (ReadProcessMask(mask)) sched_setaffinity(0, sizeof(mask), mask.data());
}

}  // namespace nnferry
