#include "passes/specialise.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "ops/composite.h"
#include "ops/interpret.h"
#include "ops/reshape.h"
#include "passes/rewriter.h"

namespace nnferry {
namespace {

Status InferNode(Graph& graph, const Node& node) {
  const Shapes shapes = NNF_TRY(InferShapes(node, graph.InputsOf(node)));
  for (size_t i = 0; i < shapes.size(); ++i) graph[node.outputs[i]].shape = shapes[i];
  return {};
}

Status Fold(Graph& graph, Node& node) {
  // Sharing the bytes saves a copy, and lets devices find weights that they have packed before.
  const std::vector<Buffer> values = node.As<Reshaping>() != nullptr
                                         ? std::vector{graph[node.inputs[0]].data}
                                         : NNF_TRY(EvaluateNode(graph, node));
  for (size_t i = 0; i < values.size(); ++i) graph[node.outputs[i]].data = values[i];
  node.op = nullptr;
  return {};
}

void RemoveFolded(Graph& graph) {
  std::erase_if(graph.nodes, [](const Node& node) { return node.op == nullptr; });
  RemoveDeadNodes(graph);
}

// An empty tensor has no values to wait for, and no kernel need handle one as its result.
bool FoldIfEmpty(Graph& graph, Node& node) {
  const auto is_empty = [&](TensorId id) { return graph[id].byte_size() == 0; };
  if (!std::ranges::all_of(node.outputs, is_empty)) return false;
  for (const TensorId id : node.outputs) graph[id].data = Buffer(Storage(0));
  node.op = nullptr;
  return true;
}

// Rebuilds the list of nodes, one node at a time.
class Specialiser {
 public:
  explicit Specialiser(Graph& graph) : graph_(graph) {}

  Status Add(Node node) {
    Resolve(node.inputs);
    if (const auto* composite = node.As<Composite>()) {
      // A subgraph is not cut into stages, so its parameters may have no values yet.
      for (size_t i = 0; i < node.inputs.size(); ++i) {
        const TensorId id = node.inputs[i];
        if (id != kNoTensor && composite->ShapeNeedsValueOf(i) && !graph_[id].is_constant()) {
          return Unsupported("{}: input {} is known only in a run", node.label, i);
        }
      }
      std::vector<Node> earlier = std::exchange(graph_.nodes, {});
      NNF_TRY(composite->Expand(graph_, node));
      for (Node& part : std::exchange(graph_.nodes, std::move(earlier)))
        NNF_TRY(Add(std::move(part)));
      return {};
    }
    NNF_TRY(InferNode(graph_, node));
    if (node.As<Alias>() != nullptr &&
        graph_[node.inputs[0]].type == graph_[node.outputs[0]].type) {
      originals_[node.outputs[0]] = node.inputs[0];
      return {};
    }
    if (!FoldIfEmpty(graph_, node) && IsFoldable(graph_, node)) NNF_TRY(Fold(graph_, node));
    graph_.nodes.push_back(std::move(node));
    return {};
  }

  // Replaces aliases with what they stand for.
  void Resolve(std::vector<TensorId>& ids) const {
    for (TensorId& id : ids) {
      if (const auto alias = originals_.find(id); alias != originals_.end()) id = alias->second;
    }
  }

 private:
  Graph& graph_;
  std::unordered_map<TensorId, TensorId> originals_;
};

void SeparateOutputs(Graph& graph) {
  std::vector<bool> available(graph.tensors.size());
  for (const Node& node : graph.nodes) {
    for (const TensorId id : node.outputs) available[id] = true;
  }
  for (TensorId& output : graph.outputs) {
    if (available[output]) {
      available[output] = false;
      continue;
    }
    const TensorId copy = graph.Add({.type = graph[output].type, .shape = graph[output].shape});
    graph.nodes.push_back(ReshapeNode(graph, output, copy, "a copy to an output"));
    output = copy;
  }
}

}  // namespace

Status FoldConstants(Graph& graph) {
  for (Node& node : graph.nodes) {
    const auto is_known = [&](TensorId id) { return id == kNoTensor || graph[id].is_constant(); };
    if (!std::ranges::all_of(node.inputs, is_known)) continue;
    NNF_TRY(InferNode(graph, node));
    NNF_TRY(Fold(graph, node));
  }
  RemoveFolded(graph);
  return {};
}

Status Specialise(Graph& graph, std::span<const Shape> input_shapes) {
  for (size_t i = 0; i < graph.inputs.size(); ++i) graph[graph.inputs[i]].shape = input_shapes[i];
  Specialiser specialiser(graph);
  for (Node& node : std::exchange(graph.nodes, {})) NNF_TRY(specialiser.Add(std::move(node)));
  specialiser.Resolve(graph.outputs);
  RemoveFolded(graph);
  SeparateOutputs(graph);
  return {};
}

}  // namespace nnferry
