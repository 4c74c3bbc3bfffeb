#include "runtime/stages.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "ops/control_flow.h"
#include "ops/shape_of.h"

namespace nnferry {
namespace {

class Cutter {
 public:
  explicit Cutter(const Graph& model) : model_(model), origins_(model.tensors.size()), drafts_(1) {
    for (const TensorId id : model.inputs) origins_[id].slot = slot_count_++;
    for (const Variable& variable : model.variables) {
      origins_[variable.current].slot = slot_count_++;
    }
  }

  std::vector<Stage> Cut() && {
    std::vector<TensorId> results = model_.outputs;
    for (const Variable& variable : model_.variables) results.push_back(variable.next);
    const size_t first_result_slot = slot_count_;
    slot_count_ += results.size();

    for (const Node& node : model_.nodes) Add(node);
    for (size_t i = 0; i < results.size(); ++i) Export(results[i], first_result_slot + i);

    std::vector<Stage> stages;
    stages.reserve(drafts_.size());
    for (Draft& draft : drafts_) {
      for (const TensorId id : draft.stage.graph.inputs) {
        draft.stage.decides_shapes.push_back(draft.deciding.contains(id));
      }
      stages.push_back(std::move(draft.stage));
    }
    return stages;
  }

 private:
  struct Origin {
    int stage = -1;  // Of the node that writes it.
    // Whether it follows from constants and shapes alone, so that specialising its stage folds it.
    bool folds = false;
    std::optional<size_t> slot;
  };

  struct Draft {
    Stage stage;
    std::unordered_map<TensorId, TensorId> local_ids;
    std::unordered_set<TensorId> deciding;
  };

  int current() const { return static_cast<int>(drafts_.size()) - 1; }

  bool Folds(TensorId id) const {
    return id == kNoTensor || model_[id].is_constant() ||
           (origins_[id].stage == current() && origins_[id].folds);
  }

  void Add(const Node& node) {
    if (std::exchange(stage_is_closed_, false)) drafts_.emplace_back();
    const auto decides = [&](size_t i) {
      return node.op->ShapeNeedsValueOf(i) && !Folds(node.inputs[i]);
    };
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      if (decides(i) && origins_[node.inputs[i]].stage == current()) drafts_.emplace_back();
    }
    Node local = node;
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      local.inputs[i] = LocalId(current(), node.inputs[i]);
      if (!decides(i)) continue;
      drafts_.back().deciding.insert(local.inputs[i]);
      // Specialising runs it, and would go on to fold whatever follows, on no device.
      if (node.As<ControlFlow>() != nullptr) stage_is_closed_ = true;
    }
    const bool folds = node.As<ShapeOf>() != nullptr ||
                       std::ranges::all_of(node.inputs, [&](TensorId id) { return Folds(id); });
    for (TensorId& output : local.outputs) {
      origins_[output] = {current(), folds};
      output = LocalId(current(), output);
    }
    drafts_.back().stage.graph.nodes.push_back(std::move(local));
  }

  // The tensor's id in a stage. One that comes from outside becomes an input of the stage.
  TensorId LocalId(int stage, TensorId id) {
    if (id == kNoTensor) return kNoTensor;
    Draft& draft = drafts_[stage];
    if (const auto known = draft.local_ids.find(id); known != draft.local_ids.end()) {
      return known->second;
    }
    const TensorId local = draft.stage.graph.Add(model_[id]);
    draft.local_ids.emplace(id, local);
    Origin& origin = origins_[id];
    if (model_[id].is_constant() || origin.stage == stage) return local;

    const size_t slot = origin.slot ? *origin.slot : Export(id, slot_count_++);
    origin.slot = slot;
    draft.stage.graph.inputs.push_back(local);
    draft.stage.input_slots.push_back(slot);
    return local;
  }

  size_t Export(TensorId id, size_t slot) {
    const int stage = std::max(origins_[id].stage, 0);
    const TensorId local = LocalId(stage, id);
    drafts_[stage].stage.graph.outputs.push_back(local);
    drafts_[stage].stage.output_slots.push_back(slot);
    return slot;
  }

  const Graph& model_;
  std::vector<Origin> origins_;
  std::vector<Draft> drafts_;
  size_t slot_count_ = 0;
  bool stage_is_closed_ = false;
};

}  // namespace

std::vector<Stage> CutIntoStages(const Graph& graph) { return Cutter(graph).Cut(); }

}  // namespace nnferry
