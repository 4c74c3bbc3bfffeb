#pragma once

#include <span>
#include <vector>

#include "graph/graph.h"

namespace nnferry {

// Indices of a graph's nodes, in an order in which they can run.
using NodeList = std::vector<size_t>;

// The tensors that enter and leave some nodes. Constants do neither. One that the nodes both use
// and must give to others is an output.
struct Boundary {
  std::vector<TensorId> inputs;
  std::vector<TensorId> outputs;
};

// Who writes and reads each tensor of a graph, which outlives it.
class Dataflow {
 public:
  explicit Dataflow(const Graph& graph);

  // Puts nodes of the same colour into as few groups as can run one after another, and gives those
  // in order. With two colours no fewer will do.
  std::vector<NodeList> Group(std::span<const int> colours) const;

  Boundary BoundaryOf(const NodeList& nodes) const;

 private:
  static constexpr size_t kNoNode = SIZE_MAX;

  std::vector<NodeList> GroupFrom(int first, int colour_count, std::span<const int> colours) const;

  const Graph& graph_;
  // By TensorId. A node is a reader once for each time that it names the tensor.
  std::vector<size_t> writers_;
  std::vector<NodeList> readers_;
  std::vector<bool> returned_;
};

// A graph of these nodes alone, with just the tensors that they use.
Graph ExtractGraph(const Graph& graph, const NodeList& nodes, const Boundary& boundary);

// A graph of one node, which gives all its outputs.
Graph GraphOf(const Graph& graph, const Node& node);

}  // namespace nnferry
