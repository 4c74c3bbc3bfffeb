#include "graph/sort.h"

#include <algorithm>
#include <queue>
#include <utility>

namespace nnferry {

Status SortNodes(Graph& graph) {
  std::vector<bool> pending(graph.tensors.size());
  for (const Node& node : graph.nodes) {
    for (const TensorId id : node.outputs) pending[id] = true;
  }
  std::vector<std::vector<size_t>> readers(graph.tensors.size());
  std::vector<size_t> waits(graph.nodes.size());
  std::priority_queue<size_t, std::vector<size_t>, std::greater<>> ready;
  for (size_t index = 0; index < graph.nodes.size(); ++index) {
    for (const TensorId id : graph.nodes[index].inputs) {
      if (id == kNoTensor || !pending[id]) continue;
      readers[id].push_back(index);
      ++waits[index];
    }
    if (waits[index] == 0) ready.push(index);
  }

  std::vector<Node> sorted;
  sorted.reserve(graph.nodes.size());
  while (!ready.empty()) {
    sorted.push_back(graph.nodes[ready.top()]);
    ready.pop();
    for (const TensorId id : sorted.back().outputs) {
      for (const size_t reader : std::exchange(readers[id], {})) {
        if (--waits[reader] == 0) ready.push(reader);
      }
    }
  }
  const auto stuck = std::ranges::find_if(waits, [](size_t count) { return count > 0; });
  if (stuck != waits.end()) {
    return Invalid("{} depends on a cycle of nodes", graph.nodes[stuck - waits.begin()].label);
  }
  graph.nodes = std::move(sorted);
  return {};
}

}  // namespace nnferry
