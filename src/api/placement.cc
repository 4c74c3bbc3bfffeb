#include "api/placement.h"

#include <algorithm>
#include <map>

#include "api/model.h"
#include "api/settings.h"
#include "runtime/split_program.h"
#include "runtime/stages.h"

namespace nnferry {
namespace {

void AddOnce(std::vector<size_t>& list, size_t value) {
  if (std::ranges::count(list, value) == 0) list.push_back(value);
}

class PlacementList {
 public:
  explicit PlacementList(const Graph& model) : model_(model) {
    for (size_t i = 0; i < model.inputs.size(); ++i) slots_[i].model_input = i;
  }

  void AddStage(const Stage& stage, const SplitProgram& program) {
    const Graph& graph = program.graph();
    tensors_.assign(graph.tensors.size(), {});
    // By the stage's own inputs, since those that decide shapes have become constants.
    for (size_t i = 0; i < stage.graph.inputs.size(); ++i) {
      tensors_[stage.graph.inputs[i]] = slots_[stage.input_slots[i]];
    }
    const Partitioning placement = program.placement();
    for (const auto& [device, nodes] : placement.parts) {
      for (const size_t i : nodes) AddNode(graph, graph.nodes[i], *device, placement.refusals[i]);
      ++partition_;
    }
    const size_t first_output = model_.inputs.size() + model_.variables.size();
    for (size_t i = 0; i < graph.outputs.size(); ++i) {
      const Origin& origin = slots_[stage.output_slots[i]] = tensors_[graph.outputs[i]];
      const size_t output = stage.output_slots[i] - first_output;
      if (output < model_.outputs.size())
        list_[origin.node.value()].model_outputs.push_back(output);
    }
  }

  std::vector<NodePlacement> Take() && { return std::move(list_); }

 private:
  struct Origin {
    std::optional<size_t> node;
    std::optional<size_t> model_input;
  };

  // One of the model's nodes may have become several of ours, which all bear its label.
  void AddNode(const Graph& graph, const Node& node, const Device& device,
               const std::vector<Refusal>& refusals) {
    if (list_.empty() || list_.back().node != node.label || list_.back().partition != partition_) {
      list_.push_back({node.label, Describe(device), partition_});
    }
    NodePlacement& entry = list_.back();
    const size_t place = list_.size() - 1;
    for (const Refusal& refusal : refusals) {
      const auto repeats = [&](const RefusalDescription& known) {
        return known.device == refusal.device->info().name && known.reason == refusal.reason;
      };
      if (std::ranges::any_of(entry.refusals, repeats)) continue;
      entry.refusals.push_back({refusal.device->info().name, refusal.reason});
    }
    const Tensor& result = graph[node.outputs.front()];
    entry.result = Describe(result, result.shape);
    for (const TensorId id : node.inputs) {
      if (id == kNoTensor) continue;
      const Origin& origin = tensors_[id];
      if (origin.node && origin.node != place) AddOnce(entry.sources, *origin.node);
      if (origin.model_input) AddOnce(entry.model_inputs, *origin.model_input);
    }
    for (const TensorId id : node.outputs) tensors_[id] = {.node = place};
  }

  const Graph& model_;
  std::map<size_t, Origin> slots_;
  std::vector<Origin> tensors_;  // Of the present stage.
  size_t partition_ = 0;
  std::vector<NodePlacement> list_;
};

}  // namespace

std::vector<NodePlacement> DescribePlacement(const Execution& execution) {
  PlacementList list(execution.compilation().graph());
  for (const StageRun& run : execution.stages()) list.AddStage(*run.stage, *run.program);
  return std::move(list).Take();
}

}  // namespace nnferry
