#include "devices/nnapi/translate.h"

namespace nnferry::nnapi::vendor {

Result<Blueprint> Translate(const Graph& graph, const Dialect& dialect) {
  Writer w(graph, dialect);
  for (const Node& node : graph.nodes) {
    w.Begin(node);
    if (!WriteProduct(w) && !WriteElementwise(w) && !WriteMovement(w) && !WriteSpatial(w)) {
      return Unsupported("NNAPI has no operation for {}", node.op->name());
    }
    if (w.refusal()) return Unsupported("{}", *w.refusal());
  }
  Blueprint blueprint = std::move(w).Finish();
  if (blueprint.inputs.empty()) return Unsupported("an NNAPI model must have an input");
  return blueprint;
}

}  // namespace nnferry::nnapi::vendor
