#pragma once

#include <memory>
#include <vector>

#include "base/function_ref.h"
#include "graph/graph.h"

namespace nnferry {

// How many node inputs, outputs and variables read each tensor.
std::vector<int> CountUses(const Graph& graph);

// Drops the nodes that no output needs, and the data of constants that nothing reads.
void RemoveDeadNodes(Graph& graph);

// A node that gives `result`, whose shape is known, the bytes of `source`.
Node ReshapeNode(Graph& graph, TensorId source, TensorId result, std::string label);

// What a rule sees of a specialised graph. A rule looks back from one node and replaces it with an
// equivalent that reads earlier tensors. It never edits another node, so it cannot break one: those
// that it leaves unused are removed afterwards.
class Rewriter {
 public:
  // Calls `rule` on each node, in order. It may change the node, or clear its operator after
  // emitting the nodes that write its outputs.
  static void Run(Graph& graph, FunctionRef<void(Rewriter&, Node&)> rule);

  Graph& graph() const { return graph_; }
  const Tensor& tensor(TensorId id) const { return graph_[id]; }
  Shape shape(TensorId id) const { return graph_[id].shape.value(); }

  // The node that writes a tensor, if there is one and its operator is a T. Valid until Emit.
  template <typename T = Op>
  const Node* Producer(TensorId id) const {
    const bool known = id >= 0 && id < std::ssize(producers_) && producers_[id] >= 0;
    return known && nodes_[producers_[id]].As<T>() ? &nodes_[producers_[id]] : nullptr;
  }
  // Whether the tensor had a single use when the pass began.
  bool UsedOnce(TensorId id) const { return id >= std::ssize(uses_) || uses_[id] == 1; }

  // Adds a node before the current one.
  void Emit(Node node);
  // Likewise, with a new tensor as its output.
  TensorId Emit(std::shared_ptr<const Op> op, std::vector<TensorId> inputs, TensorType type,
                const Shape& shape);

  // Makes `node` the bytes of `source` under the shape of its output.
  void MakeReshape(Node& node, TensorId source);

 private:
  explicit Rewriter(Graph& graph);

  Graph& graph_;
  std::vector<int> uses_;
  std::vector<int> producers_;
  std::vector<Node> nodes_;
  std::string label_;
};

}  // namespace nnferry
