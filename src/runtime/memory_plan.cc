#include "runtime/memory_plan.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "base/buffer.h"
#include "base/integer_math.h"

namespace nnferry {
namespace {

// A best-fit allocator of offsets, which grows when no gap is large enough.
class Arena {
 public:
  int64_t Take(int64_t size) {
    const auto fit = by_size_.lower_bound({size, 0});
    if (fit != by_size_.end()) {
      const auto [gap, offset] = *fit;
      Remove(offset, gap);
      if (gap > size) Insert(offset + size, gap - size);
      return offset;
    }
    const int64_t offset = AbsorbGapBefore(end_);
    end_ = offset + size;
    return offset;
  }

  void Give(int64_t offset, int64_t size) {
    int64_t end = offset + size;
    if (const auto next = by_offset_.find(end); next != by_offset_.end()) {
      end += next->second;
      Remove(next->first, next->second);
    }
    const int64_t start = AbsorbGapBefore(offset);
    Insert(start, end - start);
  }

  int64_t size() const { return end_; }

 private:
  // Removes the gap that ends at `offset`, if there is one, and returns where it began.
  int64_t AbsorbGapBefore(int64_t offset) {
    const auto next = by_offset_.lower_bound(offset);
    if (next == by_offset_.begin()) return offset;
    const auto [start, size] = *std::prev(next);
    if (start + size != offset) return offset;
    Remove(start, size);
    return start;
  }

  void Insert(int64_t offset, int64_t size) {
    by_offset_.emplace(offset, size);
    by_size_.emplace(size, offset);
  }

  void Remove(int64_t offset, int64_t size) {
    by_offset_.erase(offset);
    by_size_.erase({size, offset});
  }

  std::map<int64_t, int64_t> by_offset_;
  std::set<std::pair<int64_t, int64_t>> by_size_;
  int64_t end_ = 0;
};

}  // namespace

MemoryPlan PlanMemory(std::span<const Lifetime> lifetimes) {
  // Within a step, blocks are taken before any is given back.
  std::vector<std::tuple<int, bool, size_t>> events;
  for (size_t i = 0; i < lifetimes.size(); ++i) {
    events.emplace_back(lifetimes[i].first_step, false, i);
    events.emplace_back(lifetimes[i].last_step, true, i);
  }
  std::ranges::sort(events);

  MemoryPlan plan{std::vector<int64_t>(lifetimes.size())};
  Arena arena;
  for (const auto& [step, ends, i] : events) {
    const int64_t size = RoundUp(std::max<int64_t>(lifetimes[i].bytes, 1), kCacheLine);
    if (ends) {
      arena.Give(plan.offsets[i], size);
    } else {
      plan.offsets[i] = arena.Take(size);
    }
  }
  plan.bytes = arena.size();
  return plan;
}

}  // namespace nnferry
