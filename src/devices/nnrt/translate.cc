#include "devices/nnrt/translate.h"

namespace nnferry::nnrt {
namespace {

Status WriteNode(Writer& w, const Node& node) {
  NNF_TRY(w.Begin(node));
  for (const auto family : {&WriteLayer, &WriteElementwise, &WriteMovement}) {
    if (std::optional<Status> status = family(w)) return *std::move(status);
  }
  return Unsupported("NNRT has no operation for {}", node.op->name());
}

}  // namespace

Result<Translation> WriteGraph(const Graph& graph) {
  Writer w(graph);
  for (const Node& node : graph.nodes) NNF_TRY(WriteNode(w, node));
  return std::move(w).Close();
}

}  // namespace nnferry::nnrt
