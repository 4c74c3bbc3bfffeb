#pragma once

#include <vector>

#include "base/function_ref.h"
#include "devices/vulkan/plan.h"

namespace nnferry::vulkan {

// Dispatches run in waves. Those of one wave do not depend on each other, and may overlap.
struct Schedule {
  std::vector<int> waves;        // For each dispatch. They never fall.
  std::vector<int64_t> offsets;  // In the arena, for each block that runs write.
  int64_t arena_bytes = 0;
};

// `padded` gives the room that a block of so many bytes takes.
Schedule MakeSchedule(const Plan& plan, FunctionRef<int64_t(int64_t)> padded);

}  // namespace nnferry::vulkan
