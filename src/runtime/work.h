#pragma once

#include "graph/graph.h"

namespace nnferry {

// What a node of a specialised graph asks of any device. Cost estimates start from it.
struct Work {
  double multiply_adds = 0;
  double bytes = 0;  // Read and written.
};

Work WorkOf(const Graph& graph, const Node& node);

}  // namespace nnferry
