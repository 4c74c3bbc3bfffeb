#pragma once

#include <functional>
#include <queue>
#include <utility>

#include "graph/graph.h"

namespace nnferry {

// An order in which steps can run, which is the present one if that will do, as the author's is
// usually kind to caches. Each step has a `label`, and `inputs` and `outputs` that number values
// below `value_count`. An input with any other number is taken as omitted. It refuses a cycle.
template <class Step>
Result<std::vector<size_t>> RunOrder(const std::vector<Step>& steps, size_t value_count) {
  std::vector<bool> pending(value_count);
  for (const Step& step : steps) {
    for (const size_t value : step.outputs) pending[value] = true;
  }
  std::vector<std::vector<size_t>> readers(value_count);
  std::vector<size_t> waits(steps.size());
  std::priority_queue<size_t, std::vector<size_t>, std::greater<>> ready;
  for (size_t index = 0; index < steps.size(); ++index) {
    for (const size_t value : steps[index].inputs) {
      if (value >= value_count || !pending[value]) continue;
      readers[value].push_back(index);
      ++waits[index];
    }
    if (waits[index] == 0) ready.push(index);
  }

  std::vector<size_t> order;
  while (!ready.empty()) {
    order.push_back(ready.top());
    ready.pop();
    for (const size_t value : steps[order.back()].outputs) {
      for (const size_t reader : std::exchange(readers[value], {})) {
        if (--waits[reader] == 0) ready.push(reader);
      }
    }
  }
  for (size_t index = 0; index < steps.size(); ++index) {
    if (waits[index] > 0) return Invalid("{} depends on a cycle of nodes", steps[index].label);
  }
  return order;
}

// Puts the nodes, whose tensor ids must be valid, in their RunOrder.
Status SortNodes(Graph& graph);

}  // namespace nnferry
