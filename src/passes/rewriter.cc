#include "passes/rewriter.h"

#include <algorithm>

#include "ops/reshape.h"

namespace nnferry {

std::vector<int> CountUses(const Graph& graph) {
  std::vector<int> uses(graph.tensors.size());
  for (const Node& node : graph.nodes) {
    for (const TensorId id : node.inputs) {
      if (id != kNoTensor) ++uses[id];
    }
  }
  for (const TensorId id : graph.outputs) ++uses[id];
  for (const Variable& variable : graph.variables) ++uses[variable.next];
  return uses;
}

void RemoveDeadNodes(Graph& graph) {
  std::vector<int> uses = CountUses(graph);
  for (auto node = graph.nodes.rbegin(); node != graph.nodes.rend(); ++node) {
    if (std::ranges::any_of(node->outputs, [&](TensorId id) { return uses[id] > 0; })) continue;
    node->op = nullptr;
    for (const TensorId id : node->inputs) {
      if (id != kNoTensor) --uses[id];
    }
  }
  std::erase_if(graph.nodes, [](const Node& node) { return node.op == nullptr; });
  for (size_t id = 0; id < uses.size(); ++id) {
    if (uses[id] == 0) graph.tensors[id].data = {};
  }
}

Node ReshapeNode(Graph& graph, TensorId source, TensorId result, std::string label) {
  const Shape target = graph[result].shape.value();
  const TensorId dims = graph.AddConstant({DataType::kInt64}, {target.rank()},
                                          Buffer::CopyOf(std::span(target.begin(), target.end())));
  return {std::make_shared<Reshape>(), {source, dims}, {result}, std::move(label)};
}

Rewriter::Rewriter(Graph& graph) : graph_(graph), uses_(CountUses(graph)) {
  nodes_.reserve(graph.nodes.size());
}

void Rewriter::Run(Graph& graph, FunctionRef<void(Rewriter&, Node&)> rule) {
  Rewriter rewriter(graph);
  for (Node& node : graph.nodes) {
    rewriter.label_ = node.label;
    rule(rewriter, node);
    if (node.op) rewriter.Emit(std::move(node));
  }
  graph.nodes = std::move(rewriter.nodes_);
  RemoveDeadNodes(graph);
}

void Rewriter::Emit(Node node) {
  producers_.resize(graph_.tensors.size(), -1);
  for (const TensorId id : node.outputs) producers_[id] = static_cast<int>(nodes_.size());
  nodes_.push_back(std::move(node));
}

TensorId Rewriter::Emit(std::shared_ptr<const Op> op, std::vector<TensorId> inputs, TensorType type,
                        const Shape& shape) {
  const TensorId output = graph_.Add({.type = std::move(type), .shape = shape});
  Emit({std::move(op), std::move(inputs), {output}, label_});
  return output;
}

void Rewriter::MakeReshape(Node& node, TensorId source) {
  node = ReshapeNode(graph_, source, node.outputs[0], node.label);
}

}  // namespace nnferry
