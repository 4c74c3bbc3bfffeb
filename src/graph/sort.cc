#include "graph/sort.h"

namespace nnferry {

Status SortNodes(Graph& graph) {
  const std::vector<size_t> order = NNF_TRY(RunOrder(graph.nodes, graph.tensors.size()));
  std::vector<Node> sorted;
  sorted.reserve(order.size());
  for (const size_t index : order) sorted.push_back(std::move(graph.nodes[index]));
  graph.nodes = std::move(sorted);
  return {};
}

}  // namespace nnferry
