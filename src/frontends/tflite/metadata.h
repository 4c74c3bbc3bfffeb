#pragma once

#include "graph/graph.h"

namespace nnferry::tflite {

// Notes on the graph's inputs and outputs what a TFLITE_METADATA buffer says of the first subgraph.
// LiteRT runs a model whatever that buffer holds, so one that cannot be read says nothing.
void Annotate(Graph& graph, const Buffer& metadata);

}  // namespace nnferry::tflite
