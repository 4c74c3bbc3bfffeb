#include "passes/simplify.h"

namespace nnferry {

void Simplify(Graph& graph) {
  KeepChannelsLast(graph);
  SimplifyMovement(graph);
  FusePadding(graph);
  FuseLayerNorms(graph);
  FuseActivations(graph);
}

}  // namespace nnferry
