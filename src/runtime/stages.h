#pragma once

#include <vector>

#include "graph/graph.h"

namespace nnferry {

// A part of a model whose shapes all follow from its inputs. Most models are one stage; another
// begins wherever a shape depends on a value that a node computes at run time.
//
// Stages pass tensors through numbered slots: first the model's inputs and the variables' current
// values, then its outputs and the variables' next values, then whatever else crosses.
struct Stage {
  Graph graph;  // Without variables.
  std::vector<size_t> input_slots;
  std::vector<size_t> output_slots;
  // For each input, whether shapes depend on its values. The stage is compiled for those values.
  std::vector<bool> decides_shapes;
};

// There is always at least one stage.
std::vector<Stage> CutIntoStages(const Graph& graph);

}  // namespace nnferry
