#include "passes/specialise.h"

#include <algorithm>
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

// Appends what is left of the node to the graph.
Status SpecialiseNode(Graph& graph, Node node) {
  if (const auto* composite = node.As<Composite>()) {
    std::vector<Node> earlier = std::exchange(graph.nodes, {});
    NNF_TRY(composite->Expand(graph, node));
    for (Node& part : std::exchange(graph.nodes, std::move(earlier))) {
      NNF_TRY(SpecialiseNode(graph, std::move(part)));
    }
    return {};
  }
  NNF_TRY(InferNode(graph, node));
  if (!FoldIfEmpty(graph, node) && IsFoldable(graph, node)) NNF_TRY(Fold(graph, node));
  graph.nodes.push_back(std::move(node));
  return {};
}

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
  for (Node& node : std::exchange(graph.nodes, {})) NNF_TRY(SpecialiseNode(graph, std::move(node)));
  RemoveFolded(graph);
  SeparateOutputs(graph);
  return {};
}

}  // namespace nnferry
