#include "devices/vulkan/schedule.h"

#include <algorithm>

#include "runtime/memory_plan.h"

namespace nnferry::vulkan {

Schedule MakeSchedule(const Plan& plan, FunctionRef<int64_t(int64_t)> padded) {
  // The inputs arrive in wave 0, and the outputs leave in one after the last.
  constexpr int kNever = -1;
  std::vector<Lifetime> lifetimes(plan.blocks.size(), {0, kNever, kNever});
  std::vector<int> written(plan.blocks.size(), kNever);
  int wave = 0;
  const auto read = [&](BlockId id) {
    if (id != kNoBlock) lifetimes[id].last_step = wave;
  };
  const auto write = [&](BlockId id) {
    if (id == kNoBlock) return;
    if (written[id] == kNever) lifetimes[id] = {padded(plan.blocks[id].bytes), wave};
    lifetimes[id].last_step = written[id] = wave;
  };
  std::ranges::for_each(plan.inputs, write);
  for (const Fault& fault : plan.faults) write(fault.block);

  Schedule schedule;
  const auto is_fresh = [&](BlockId id) { return id != kNoBlock && written[id] == wave; };
  for (const Dispatch& dispatch : plan.dispatches) {
    if (wave == 0 || is_fresh(dispatch.output) || std::ranges::any_of(dispatch.inputs, is_fresh)) {
      ++wave;
    }
    schedule.waves.push_back(wave);
    std::ranges::for_each(dispatch.inputs, read);
    write(dispatch.output);
    write(dispatch.side_output);
  }
  ++wave;
  std::ranges::for_each(plan.outputs, read);
  for (const Fault& fault : plan.faults) read(fault.block);

  std::erase_if(lifetimes, [](const Lifetime& each) { return each.first_step == kNever; });
  const MemoryPlan memory = PlanMemory(lifetimes);
  auto offset = memory.offsets.begin();
  for (const int last : written) schedule.offsets.push_back(last == kNever ? 0 : *offset++);
  schedule.arena_bytes = memory.bytes;
  return schedule;
}

}  // namespace nnferry::vulkan
