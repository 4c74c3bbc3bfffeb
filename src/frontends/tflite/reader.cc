#include "frontends/tflite/reader.h"

#include <utility>

#include "frontends/tflite/file_source.h"
#include "frontends/tflite/lowering.h"

namespace nnferry {
namespace {

// A file cannot tell an empty constant from a tensor without data.
void DefineEmptyConstants(tflite::Lowering& lowering) {
  Graph& graph = lowering.graph();
  std::vector<bool> written(graph.tensors.size());
  for (const TensorId id : graph.inputs) written[id] = true;
  for (const Node& node : graph.nodes) {
    for (const TensorId id : node.outputs) written[id] = true;
  }
  for (TensorId id = 0; id < std::ssize(graph.tensors); ++id) {
    if (written[id] || graph[id].is_constant()) continue;
    const Shape& shape = lowering.declared_shape(id);
    if (shape.elements() != 0) continue;
    graph[id].shape = shape;
    graph[id].data = Buffer::Copy({});
  }
}

}  // namespace

bool LooksLikeTflite(std::span<const std::byte> bytes) {
  constexpr std::string_view kIdentifier = "TFL3";
  constexpr size_t kOffset = 4;
  return bytes.size() >= kOffset + kIdentifier.size() &&
         std::memcmp(bytes.data() + kOffset, kIdentifier.data(), kIdentifier.size()) == 0;
}

Result<Graph> ReadTflite(const Buffer& file) { return ReadTfliteSignature(file, {}); }

Result<Graph> ReadTfliteSignature(const Buffer& file, std::string_view signature) {
  if (!LooksLikeTflite(file.bytes())) return Invalid("it is not a .tflite model");
  const tflite::FileSubgraph subgraph = NNF_TRY(tflite::OpenSubgraph(file, signature));
  tflite::Lowering lowering(*subgraph.source);
  for (int32_t index = 0; index < subgraph.operator_count; ++index) NNF_TRY(lowering.Lower(index));

  Graph& graph = lowering.graph();
  for (const int32_t index : subgraph.inputs) {
    const TensorId id = NNF_TRY(lowering.Import(index));
    graph[id].shape = lowering.declared_shape(id);
    graph.inputs.push_back(id);
  }
  for (const int32_t index : subgraph.outputs) {
    graph.outputs.push_back(NNF_TRY(lowering.Import(index)));
  }
  DefineEmptyConstants(lowering);
  NNF_TRY(Validate(graph));
  return std::move(graph);
}

}  // namespace nnferry
