#pragma once

#include "graph/graph.h"

namespace nnferry::tflite {

// TensorFlow's converter writes `list[i] = item`, as in each turn of a recurrent loop, as a join of
// list[:i], the item and list[i + 1:]. Those slices would make each turn a plan of its own, so this
// replaces them with one update, whose shapes are fixed. Each node has been validated.
void RecogniseListUpdates(Graph& graph);

}  // namespace nnferry::tflite
