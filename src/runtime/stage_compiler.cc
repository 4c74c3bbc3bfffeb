#include "runtime/stage_compiler.h"

#include <algorithm>

#include "base/float_mode.h"
#include "passes/specialise.h"

namespace nnferry {
namespace {

// Enough for a service that alternates between a few batch sizes. Plans share their weights.
constexpr size_t kKeptPlans = 8;

}  // namespace

StageCompiler::StageCompiler(Stage stage, Target& target)
    : stage_(std::move(stage)),
      target_(target),
      needs_values_(std::count(stage_.decides_shapes.begin(), stage_.decides_shapes.end(), true) >
                    0) {}

bool StageCompiler::Fits(const Plan& plan, std::span<const Slot> slots) const {
  for (size_t i = 0; i < stage_.input_slots.size(); ++i) {
    const Slot& slot = slots[stage_.input_slots[i]];
    if (slot.shape != plan.input_shapes[i]) return false;
    const std::span<const std::byte> value = plan.input_values[i].bytes();
    if (!std::equal(value.begin(), value.end(), static_cast<const std::byte*>(slot.data))) {
      return false;
    }
  }
  return true;
}

Result<std::shared_ptr<const Plan>> StageCompiler::PlanFor(std::span<const Slot> slots) {
  std::unique_lock lock(mutex_);
  const auto kept = std::find_if(plans_.begin(), plans_.end(),
                                 [&](const auto& plan) { return Fits(*plan, slots); });
  if (kept != plans_.end()) {
    std::rotate(plans_.begin(), kept, kept + 1);
    return plans_.front();
  }
  // Compiling for values may run a whole loop, for which other executions must not wait.
  if (needs_values_) lock.unlock();
  std::shared_ptr<const Plan> plan = NNF_TRY(Compile(slots));
  if (needs_values_) lock.lock();
  if (plans_.size() == kKeptPlans) plans_.pop_back();
  plans_.insert(plans_.begin(), plan);
  return plan;
}

Result<std::shared_ptr<const Plan>> StageCompiler::Compile(std::span<const Slot> slots) {
  const KernelFloatMode float_mode;
  auto plan = std::make_shared<Plan>();
  Graph graph = stage_.graph;
  for (size_t i = 0; i < graph.inputs.size(); ++i) {
    const Slot& slot = slots[stage_.input_slots[i]];
    const TensorId id = graph.inputs[i];
    graph[id].shape = slot.shape;
    NNF_TRY(Validate(graph[id]));
    if (stage_.decides_shapes[i]) {
      // The nodes read a constant instead, and the input stays in its place, unused.
      graph.inputs[i] = graph.Add(graph[id]);
      graph[id].data = Buffer::Copy(
          {static_cast<const std::byte*>(slot.data), static_cast<size_t>(graph[id].byte_size())});
    }
    plan->input_shapes.push_back(slot.shape.value());
    plan->input_values.push_back(graph[id].data);
  }
  NNF_TRY(Specialise(graph, plan->input_shapes));

  for (const TensorId id : graph.outputs) plan->output_shapes.push_back(graph[id].shape.value());
  plan->program = NNF_TRY(SplitProgram::Create(std::move(graph), target_));
  return plan;
}

}  // namespace nnferry
