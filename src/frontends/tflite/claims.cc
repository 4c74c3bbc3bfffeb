#include "frontends/tflite/claims.h"

#include <algorithm>
#include <unordered_set>

#include "frontends/tflite/list_updates.h"
#include "frontends/tflite/operators.h"
#include "ops/random.h"
#include "passes/specialise.h"
#include "runtime/partitioner.h"

namespace nnferry::tflite {

Result<std::vector<int32_t>> Claims::Choose(const Options& options) {
  std::vector<Candidate> candidates;
  const std::vector<int32_t> plan = NNF_TRY(source_.ExecutionPlan());
  readers_.resize(source_.tensor_count());
  for (const int32_t index : plan) {
    candidates.push_back({.index = index, .op = NNF_TRY(source_.GetOperator(index))});
    const std::span<const int32_t> inputs = candidates.back().op.inputs;
    for (const int32_t input : std::unordered_set(inputs.begin(), inputs.end())) {
      if (input != kNoTensor) ++readers_[input];
    }
  }
  for (Candidate& candidate : candidates) {
    const OperatorRule* rule = FindRule(candidate.op);
    const bool is_control = rule != nullptr && rule->trait == OperatorRule::Trait::kControl;
    const Status status = is_control ? Unsupported("{}: it runs subgraphs and variables itself",
                                                   LabelOf(candidate.index, candidate.op))
                                     : Lower(candidate);
    if (!status && !is_control && options.require_full_delegation) {
      return Within("require_full_delegation", status.error());
    }
    if (!status && options.log_placement) LogPlacement("LiteRT keeps " + status.error().message);
    candidate.taken = status.has_value();
  }
  LeaveSharedConstantsToHost(candidates);

  returned_.resize(source_.tensor_count());
  const std::vector<int32_t> outputs = NNF_TRY(source_.Outputs());
  for (const int32_t index : outputs) returned_[index] = true;

  if (!options.require_full_delegation &&
      (options.max_delegated_partitions > 0 || options.min_nodes_per_partition > 0)) {
    NNF_TRY(KeepWithinLimits(candidates, options));
    LeaveSharedConstantsToHost(candidates);
  }
  return Taken(candidates);
}

std::vector<int32_t> Claims::Taken(const std::vector<Candidate>& candidates) {
  std::vector<int32_t> taken;
  for (const Candidate& candidate : candidates) {
    if (candidate.taken) taken.push_back(candidate.index);
  }
  return taken;
}

Status Claims::KeepWithinLimits(std::vector<Candidate>& candidates, const Options& options) {
  const auto partitions = NNF_TRY(source_.Preview(Taken(candidates)));
  std::vector<PartitionWorth> worths;
  for (const TfLiteDelegateParams& partition : partitions) {
    worths.push_back({SpanOf(partition.nodes).size(), ValueOf(partition)});
  }
  const std::vector<std::string> reasons = ApplyLimits(worths, options);
  std::unordered_set<int32_t> dropped;
  for (size_t i = 0; i < partitions.size(); ++i) {
    if (reasons[i].empty()) continue;
    for (const int32_t node : SpanOf(partitions[i].nodes)) {
      dropped.insert(node);
      if (options.log_placement) {
        LogPlacement(fmt::format("LiteRT keeps node {}: {}", node, reasons[i]));
      }
    }
  }
  for (Candidate& candidate : candidates) {
    if (dropped.contains(candidate.index)) candidate.taken = false;
  }
  return {};
}

// Its work at the shapes that the model declares, or nothing where those do not tell.
double Claims::ValueOf(const TfLiteDelegateParams& partition) {
  Result<Partition> cut = Cut(SpanOf(partition.inputs), SpanOf(partition.outputs));
  if (!cut || !Validate(cut->graph)) return 0;
  Shapes shapes;
  for (const int32_t index : cut->inputs) {
    shapes.push_back(lowering_.declared_shape(lowering_.Import(index).value()));
  }
  if (!Specialise(cut->graph, shapes)) return 0;
  double value = 0;
  for (const Node& node : cut->graph.nodes) {
    const Work work = WorkOf(cut->graph, node);
    value += work.multiply_adds + work.bytes;
  }
  return value;
}

// The host would not keep the users of one stateful tensor in order across partitions.
Status Claims::CheckOwnsState(const Candidate& candidate) {
  for (const int32_t index : candidate.op.inputs) {
    if (index != kNoTensor && readers_[index] > 1 && source_.IsStateful(index)) {
      return Unsupported("{}: it shares stateful tensor {} with another node",
                         LabelOf(candidate.index, candidate.op), index);
    }
  }
  return {};
}

Status Claims::Lower(Candidate& candidate) {
  NNF_TRY(CheckOwnsState(candidate));
  const Graph& graph = lowering_.graph();
  const size_t first = graph.nodes.size();
  const Status status = lowering_.Lower(candidate.index);
  writers_.resize(graph.tensors.size(), kNoNode);
  fixed_.resize(graph.tensors.size());
  NNF_TRY(status);

  std::unordered_set<TensorId> read;
  candidate.fixed = true;
  for (size_t i = first; i < graph.nodes.size(); ++i) {
    read.insert(graph.nodes[i].inputs.begin(), graph.nodes[i].inputs.end());
    if (graph.nodes[i].As<Random>() != nullptr) candidate.fixed = false;
  }
  for (const int32_t index : candidate.op.inputs) {
    const TensorId id = index == kNoTensor ? kNoTensor : NNF_TRY(lowering_.Import(index));
    if (IsFixed(id)) continue;
    candidate.fixed = false;
    // An old RESHAPE may name a shape that nothing writes. The host forgives that of no other node.
    if (!read.contains(id)) return Unsupported("node {} has an unused input", candidate.index);
  }

  for (size_t i = first; i < graph.nodes.size(); ++i) {
    for (const TensorId id : graph.nodes[i].outputs) {
      writers_[id] = i;
      fixed_[id] = candidate.fixed;
    }
  }
  return {};
}

// The host computes such a tensor once, where we would copy it out on every run.
void Claims::LeaveSharedConstantsToHost(std::vector<Candidate>& candidates) const {
  std::vector<bool> host_reads(source_.tensor_count());
  for (auto candidate = candidates.rbegin(); candidate != candidates.rend(); ++candidate) {
    const auto& outputs = candidate->op.outputs;
    if (candidate->taken && candidate->fixed) {
      candidate->taken = std::none_of(outputs.begin(), outputs.end(),
                                      [&](int32_t index) { return host_reads[index]; });
    }
    if (candidate->taken) continue;
    for (const int32_t index : candidate->op.inputs) {
      if (index != kNoTensor) host_reads[index] = true;
    }
  }
}

bool Claims::IsFixed(TensorId id) const {
  return id == kNoTensor || fixed_[id] || lowering_.graph()[id].is_constant();
}

std::vector<size_t> Claims::NodesBetween(std::span<const TensorId> inputs,
                                         std::vector<TensorId> outputs) const {
  const std::unordered_set<TensorId> boundary(inputs.begin(), inputs.end());
  std::unordered_set<size_t> found;
  std::vector<TensorId> pending = std::move(outputs);
  while (!pending.empty()) {
    const TensorId id = pending.back();
    pending.pop_back();
    if (id == kNoTensor || boundary.contains(id) || writers_[id] == kNoNode) continue;
    if (!found.insert(writers_[id]).second) continue;
    const Node& node = lowering_.graph().nodes[writers_[id]];
    pending.insert(pending.end(), node.inputs.begin(), node.inputs.end());
  }
  std::vector<size_t> nodes(found.begin(), found.end());
  std::sort(nodes.begin(), nodes.end());
  return nodes;
}

// The host has no tensor for a random stream's place, so it becomes a variable of the partition.
void Claims::AddStreams(std::span<const size_t> nodes, Boundary& boundary) const {
  for (const size_t index : nodes) {
    const Node& node = lowering_.graph().nodes[index];
    if (node.As<Random>() == nullptr) continue;
    boundary.inputs.push_back(node.inputs[1]);
    boundary.outputs.push_back(node.outputs[1]);
  }
}

Result<Partition> Claims::Cut(std::span<const int32_t> inputs, std::span<const int32_t> outputs) {
  Partition partition;
  std::vector<TensorId> input_ids;
  std::vector<TensorId> output_ids;
  for (const int32_t index : inputs) {
    const TensorId id = index == kNoTensor ? kNoTensor : NNF_TRY(lowering_.Import(index));
    if (IsFixed(id)) continue;
    partition.inputs.push_back(index);
    input_ids.push_back(id);
  }
  for (const int32_t index : outputs) {
    const TensorId id = NNF_TRY(lowering_.Import(index));
    if (IsFixed(id) && !returned_[index]) continue;  // Only our other partitions want it.
    partition.outputs.push_back(index);
    output_ids.push_back(id);
  }
  for (const int32_t index : partition.inputs) {
    const TensorId latest = NNF_TRY(lowering_.Latest(index));
    if (latest == NNF_TRY(lowering_.Import(index))) continue;
    partition.states.push_back(index);
    output_ids.push_back(latest);
  }

  const std::vector<size_t> nodes = NodesBetween(input_ids, output_ids);
  Boundary boundary{input_ids, output_ids};
  AddStreams(nodes, boundary);
  Graph& graph = partition.graph = ExtractGraph(lowering_.graph(), nodes, boundary);
  RecogniseListUpdates(graph);
  for (; graph.inputs.size() > input_ids.size();
       graph.inputs.pop_back(), graph.outputs.pop_back()) {
    graph[graph.inputs.back()].shape = Shape();
    graph.variables.push_back({graph.inputs.back(), graph.outputs.back()});
  }
  return partition;
}

}  // namespace nnferry::tflite
