#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace nnferry {

// Memory that is in use from the start of one step to the end of another.
struct Lifetime {
  int64_t bytes;
  int first_step;
  int last_step;
};

struct MemoryPlan {
  std::vector<int64_t> offsets;  // One for each lifetime, on a cache line.
  int64_t bytes = 0;
};

// Places blocks in one arena so that those in use at once do not overlap, in O(n log n) time.
MemoryPlan PlanMemory(std::span<const Lifetime> lifetimes);

}  // namespace nnferry
