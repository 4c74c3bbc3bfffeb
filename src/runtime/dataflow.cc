#include "runtime/dataflow.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>
#include <utility>

namespace nnferry {
namespace {

class GraphCopy {
 public:
  explicit GraphCopy(const Graph& from) : from_(from) {}

  void Add(const Node& node) {
    to_.nodes.push_back({node.op, Copy(node.inputs), Copy(node.outputs), node.label});
  }

  Graph Finish(const Boundary& boundary) && {
    to_.inputs = Copy(boundary.inputs);
    to_.outputs = Copy(boundary.outputs);
    return std::move(to_);
  }

 private:
  std::vector<TensorId> Copy(std::vector<TensorId> ids) {
    for (TensorId& id : ids) {
      if (id == kNoTensor) continue;
      const auto [entry, is_new] = copies_.try_emplace(id);
      if (is_new) entry->second = to_.Add(from_[id]);
      id = entry->second;
    }
    return ids;
  }

  const Graph& from_;
  Graph to_;
  std::unordered_map<TensorId, TensorId> copies_;
};

}  // namespace

Dataflow::Dataflow(const Graph& graph)
    : graph_(graph),
      writers_(graph.tensors.size(), kNoNode),
      readers_(graph.tensors.size()),
      returned_(graph.tensors.size()) {
  for (size_t i = 0; i < graph.nodes.size(); ++i) {
    for (const TensorId id : graph.nodes[i].inputs) {
      if (id != kNoTensor) readers_[id].push_back(i);
    }
    for (const TensorId id : graph.nodes[i].outputs) writers_[id] = i;
  }
  for (const TensorId id : graph.outputs) returned_[id] = true;
}

std::vector<NodeList> Dataflow::Group(std::span<const int> colours) const {
  if (colours.empty()) return {};
  const int colour_count = std::ranges::max(colours) + 1;
  std::vector<NodeList> best = GroupFrom(0, colour_count, colours);
  for (int first = 1; first < colour_count; ++first) {
    std::vector<NodeList> groups = GroupFrom(first, colour_count, colours);
    if (groups.size() < best.size()) best = std::move(groups);
  }
  return best;
}

// The colours take turns, and each runs all that it can before it has to wait for another.
std::vector<NodeList> Dataflow::GroupFrom(int first, int colour_count,
                                          std::span<const int> colours) const {
  std::vector<int> awaited(colours.size());
  std::vector<NodeList> ready(colour_count);
  for (size_t i = 0; i < colours.size(); ++i) {
    for (const TensorId id : graph_.nodes[i].inputs) {
      if (id != kNoTensor && writers_[id] != kNoNode) ++awaited[i];
    }
    if (awaited[i] == 0) ready[colours[i]].push_back(i);
  }
  std::vector<NodeList> groups;
  for (size_t turn = first, left = colours.size(); left > 0; ++turn) {
    NodeList& group = ready[turn % colour_count];
    for (size_t i = 0; i < group.size(); ++i) {
      for (const TensorId id : graph_.nodes[group[i]].outputs) {
        for (const size_t reader : readers_[id]) {
          if (--awaited[reader] == 0) ready[colours[reader]].push_back(reader);
        }
      }
    }
    if (group.empty()) continue;
    left -= group.size();
    std::ranges::sort(group);
    groups.push_back(std::exchange(group, {}));
  }
  return groups;
}

Boundary Dataflow::BoundaryOf(const NodeList& nodes) const {
  const std::unordered_set<size_t> inside(nodes.begin(), nodes.end());
  const auto is_outside = [&](size_t node) { return !inside.contains(node); };
  std::unordered_set<TensorId> entered;
  Boundary boundary;
  for (const size_t node : nodes) {
    for (const TensorId id : graph_.nodes[node].inputs) {
      if (id == kNoTensor || graph_[id].is_constant() || !is_outside(writers_[id])) continue;
      if (entered.insert(id).second) boundary.inputs.push_back(id);
    }
    for (const TensorId id : graph_.nodes[node].outputs) {
      if (returned_[id] || std::ranges::any_of(readers_[id], is_outside)) {
        boundary.outputs.push_back(id);
      }
    }
  }
  return boundary;
}

Graph ExtractGraph(const Graph& graph, const NodeList& nodes, const Boundary& boundary) {
  GraphCopy copy(graph);
  for (const size_t index : nodes) copy.Add(graph.nodes[index]);
  return std::move(copy).Finish(boundary);
}

Graph GraphOf(const Graph& graph, const Node& node) {
  Boundary boundary{.outputs = node.outputs};
  for (const TensorId id : node.inputs) {
    if (id == kNoTensor || graph[id].is_constant()) continue;
    if (std::ranges::count(boundary.inputs, id) == 0) boundary.inputs.push_back(id);
  }
  GraphCopy copy(graph);
  copy.Add(node);
  return std::move(copy).Finish(boundary);
}

}  // namespace nnferry
