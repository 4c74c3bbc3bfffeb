#pragma once

#include "graph/graph.h"

namespace nnferry {

// Puts the nodes in an order in which they can run, which is the present one if that will do. It
// refuses a cycle. The nodes' tensor ids must be valid.
Status SortNodes(Graph& graph);

}  // namespace nnferry
