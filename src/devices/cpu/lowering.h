#pragma once

#include "graph/graph.h"
#include "runtime/weight_cache.h"

namespace nnferry::cpu {

// Rewrites that leave the kernels fewer cases to know. None changes an integer result.

// Spells transposed convolutions, depth multipliers and transposed left operands out in plain
// products and walks.
void LowerProducts(Graph& graph, WeightCache& weights);

// Moves reduced axes that have kept ones between them to the end.
void GatherReducedAxes(Graph& graph);

// Gives quantised int8 activations the uint8 type that the kernels compute on, with Lookups where
// they enter or leave.
void MakeActivationsUnsigned(Graph& graph);

}  // namespace nnferry::cpu
