#include "frontends/common/support.h"

#include <algorithm>

#include "passes/specialise.h"

namespace nnferry {
namespace {

// Leaves out the nodes whose shapes wait for a run, and lists their labels. What they would read
// becomes an output, so that its producer stays.
std::vector<std::string> DropUnshapedNodes(Graph& graph) {
  std::vector<bool> shaped(graph.tensors.size());
  for (size_t id = 0; id < shaped.size(); ++id) shaped[id] = graph.tensors[id].shape.has_value();
  std::erase_if(graph.inputs, [&](TensorId id) { return !shaped[id]; });
  graph.outputs.clear();

  std::vector<std::string> labels;
  std::erase_if(graph.nodes, [&](const Node& node) {
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      const TensorId id = node.inputs[i];
      if (id == kNoTensor || graph[id].is_constant()) continue;
      if (shaped[id] && !node.op->ShapeNeedsValueOf(i)) continue;
      labels.push_back(node.label);
      return true;
    }
    for (const TensorId id : node.outputs) {
      shaped[id] = true;
      graph.outputs.push_back(id);
    }
    return false;
  });
  return labels;
}

}  // namespace

Result<std::unordered_set<std::string>> UnsupportedLabels(Graph graph, const Devices& devices) {
  NNF_TRY(Validate(graph));
  NNF_TRY(FoldConstants(graph));
  const std::vector<std::string> unshaped = DropUnshapedNodes(graph);
  std::unordered_set<std::string> labels;
  const auto is_processor = [](const auto& device) {
    return device->info().type == DeviceInfo::Type::kCpu;
  };
  if (std::ranges::none_of(devices, is_processor)) labels.insert(unshaped.begin(), unshaped.end());

  Shapes shapes;
  for (const TensorId id : graph.inputs) shapes.push_back(graph[id].shape.value());
  NNF_TRY(Specialise(graph, shapes));
  for (const Node& node : graph.nodes) {
    const auto accepts = [&](const auto& device) {
      return device->Accepts(graph, node).has_value();
    };
    if (std::ranges::none_of(devices, accepts)) labels.insert(node.label);
  }
  return labels;
}

}  // namespace nnferry
