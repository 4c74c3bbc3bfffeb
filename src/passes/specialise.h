#pragma once

#include <span>

#include "graph/graph.h"

namespace nnferry {

// Evaluates the nodes whose inputs are all constant, whatever the shapes of the graph's inputs.
Status FoldConstants(Graph& graph);

// Makes the graph that devices compile, for these input shapes: every shape is inferred, all that
// then becomes constant is folded, and each output is a distinct tensor that a node writes. No
// shape may depend on a value that is known only at run time.
Status Specialise(Graph& graph, std::span<const Shape> input_shapes);

}  // namespace nnferry
