#include "runtime/execution.h"

#include <algorithm>
#include <cstring>

#include "base/float_mode.h"
#include "runtime/stage_compiler.h"

namespace nnferry {
namespace {

void SetInitialValue(const Graph& graph, const Variable& variable, const Storage& storage) {
  const TensorType& type = graph[variable.current].type;
  if (variable.initial) {
    std::ranges::copy(variable.initial.bytes(), storage.data());
    return;
  }
  // The low bytes of the zero point are the stored form of zero in any integer type.
  const int64_t zero = type.is_quantized() ? type.zero_point() : 0;
  const size_t size = SizeOf(type.data_type);
  for (size_t at = 0; at < storage.size(); at += size)
    std::memcpy(storage.data() + at, &zero, size);
}

}  // namespace

class Execution::Impl {
 public:
  explicit Impl(std::shared_ptr<const Compilation> compilation)
      : compilation_(std::move(compilation)),
        graph_(compilation_->graph()),
        first_output_(graph_.inputs.size() + graph_.variables.size()) {
    size_t slot_count = first_output_;
    for (const std::unique_ptr<StageCompiler>& compiler : compilation_->stages_) {
      const Stage& stage = compiler->stage();
      stages_.push_back({compiler.get(), std::vector<const void*>(stage.input_slots.size()),
                         std::vector<void*>(stage.output_slots.size())});
      slot_count += stage.output_slots.size();
    }
    slots_.resize(slot_count);
    storage_.resize(slot_count);
    dynamic_.resize(slot_count);
    for (const RunningStage& stage : stages_) {
      for (const size_t slot : stage.compiler->stage().output_slots) {
        dynamic_[slot] = IsPlannedInRun(stage);
      }
    }
    for (size_t i = 0; i < graph_.variables.size(); ++i) {
      const Tensor& current = graph_[graph_.variables[i].current];
      storage_[CurrentSlot(i)] = Storage(current.byte_size());
      slots_[CurrentSlot(i)] = {current.shape, storage_[CurrentSlot(i)].data()};
    }
    ResetState();
  }

  Status Prepare(std::span<const Shape> input_shapes) {
    prepared_ = false;
    if (input_shapes.size() != graph_.inputs.size()) {
      return Invalid("the model takes {} inputs, not {}", graph_.inputs.size(),
                     input_shapes.size());
    }
    for (size_t i = 0; i < input_shapes.size(); ++i) slots_[i].shape = input_shapes[i];
    for (size_t slot = first_output_; slot < slots_.size(); ++slot) slots_[slot].shape.reset();
    if (!IsPlannedInRun(stages_.front())) NNF_TRY(Replan(stages_.front()));
    prepared_ = true;
    return {};
  }

  Status Run(std::span<const void* const> inputs, std::span<void* const> outputs,
             Profile* profile) {
    if (!prepared_) return Invalid("the inputs' shapes have not been set");
    if (inputs.size() != graph_.inputs.size() || outputs.size() != graph_.outputs.size()) {
      return Invalid("the model has {} inputs and {} outputs, not {} and {}", graph_.inputs.size(),
                     graph_.outputs.size(), inputs.size(), outputs.size());
    }
    for (size_t i = 0; i < inputs.size(); ++i) slots_[i].data = inputs[i];
    const KernelFloatMode float_mode;
    for (RunningStage& stage : stages_) NNF_TRY(RunStage(stage, outputs, profile));
    return AdvanceVariables();
  }

  void ResetState() {
    for (size_t i = 0; i < graph_.variables.size(); ++i) {
      SetInitialValue(graph_, graph_.variables[i], storage_[CurrentSlot(i)]);
    }
  }

  std::vector<StageRun> stages() const {
    std::vector<StageRun> runs;
    for (const RunningStage& stage : stages_) {
      if (!stage.runner) break;
      runs.push_back(
          {&stage.compiler->stage(), stage.plan->program.get(), stage.inputs, stage.outputs});
    }
    return runs;
  }

  const Compilation& compilation() const { return *compilation_; }
  const Slot& output(size_t index) const { return slots_[first_output_ + index]; }
  bool output_is_dynamic(size_t index) const { return dynamic_[first_output_ + index]; }

 private:
  struct RunningStage {
    StageCompiler* compiler;
    std::vector<const void*> inputs;
    std::vector<void*> outputs;
    std::shared_ptr<const Plan> plan;
    std::unique_ptr<Runner> runner;
  };

  // A later stage's shapes follow from values.
  bool IsPlannedInRun(const RunningStage& stage) const {
    return &stage != &stages_.front() || stage.compiler->needs_values();
  }

  size_t CurrentSlot(size_t variable) const { return graph_.inputs.size() + variable; }
  size_t NextSlot(size_t variable) const {
    return first_output_ + graph_.outputs.size() + variable;
  }

  Status Replan(RunningStage& stage) {
    if (!stage.runner || !stage.compiler->Fits(*stage.plan, slots_)) {
      stage.runner = nullptr;
      stage.plan = NNF_TRY(stage.compiler->PlanFor(slots_));
      stage.runner = NNF_TRY(stage.plan->program->NewRunner());
    }
    const std::vector<size_t>& slots = stage.compiler->stage().output_slots;
    for (size_t i = 0; i < slots.size(); ++i) slots_[slots[i]].shape = stage.plan->output_shapes[i];
    return {};
  }

  Status RunStage(RunningStage& running, std::span<void* const> callers_outputs, Profile* profile) {
    if (IsPlannedInRun(running)) NNF_TRY(Replan(running));
    const Stage& stage = running.compiler->stage();
    for (size_t i = 0; i < running.inputs.size(); ++i) {
      running.inputs[i] = slots_[stage.input_slots[i]].data;
    }
    for (size_t i = 0; i < running.outputs.size(); ++i) {
      const size_t slot = stage.output_slots[i];
      const size_t index = slot - first_output_;
      void* data = index < callers_outputs.size() ? callers_outputs[index] : nullptr;
      if (data != nullptr && dynamic_[slot]) {
        return Invalid("output {} cannot have a buffer, as its size is not known yet", index);
      }
      if (data == nullptr) {
        data = Reserve(slot, running.plan->output_shapes[i].elements() *
                                 stage.graph[stage.graph.outputs[i]].type.element_size());
      }
      slots_[slot].data = running.outputs[i] = data;
    }
    return running.runner->Run(running.inputs, running.outputs, profile);
  }

  void* Reserve(size_t slot, size_t bytes) {
    Storage& storage = storage_[slot];
    if (storage.data() == nullptr || storage.size() < bytes) storage = Storage(bytes);
    return storage.data();
  }

  // The values that the run read stay where they were, until the next.
  Status AdvanceVariables() {
    for (size_t i = 0; i < graph_.variables.size(); ++i) {
      const Shape& current = slots_[CurrentSlot(i)].shape.value();
      const Shape& next = slots_[NextSlot(i)].shape.value();
      if (next != current) return Invalid("variable {} is {}, but is given {}", i, current, next);
    }
    for (size_t i = 0; i < graph_.variables.size(); ++i) {
      std::swap(storage_[CurrentSlot(i)], storage_[NextSlot(i)]);
      slots_[CurrentSlot(i)].data = storage_[CurrentSlot(i)].data();
    }
    return {};
  }

  std::shared_ptr<const Compilation> compilation_;
  const Graph& graph_;
  size_t first_output_;
  std::vector<RunningStage> stages_;
  // These three are by slot.
  std::vector<Slot> slots_;
  std::vector<Storage> storage_;
  std::vector<bool> dynamic_;
  bool prepared_ = false;
};

Execution::Execution(std::shared_ptr<const Compilation> compilation)
    : impl_(std::make_unique<Impl>(std::move(compilation))) {}

Execution::~Execution() = default;

Status Execution::Prepare(std::span<const Shape> input_shapes) {
  return impl_->Prepare(input_shapes);
}

const std::optional<Shape>& Execution::output_shape(size_t index) const {
  return impl_->output(index).shape;
}

bool Execution::output_shape_is_dynamic(size_t index) const {
  return impl_->output_is_dynamic(index);
}

Status Execution::Run(std::span<const void* const> inputs, std::span<void* const> outputs,
                      Profile* profile) {
  return impl_->Run(inputs, outputs, profile);
}

const void* Execution::output_data(size_t index) const { return impl_->output(index).data; }

const Compilation& Execution::compilation() const { return impl_->compilation(); }

std::vector<StageRun> Execution::stages() const { return impl_->stages(); }

void Execution::ResetState() { impl_->ResetState(); }

}  // namespace nnferry
