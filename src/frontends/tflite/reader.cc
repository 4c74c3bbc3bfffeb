#include "frontends/tflite/reader.h"

#include <utility>

#include "frontends/files/flat_buffer.h"
#include "frontends/tflite/file_source.h"
#include "frontends/tflite/lowering.h"
#include "frontends/tflite/metadata.h"
#include "ops/emitter.h"
#include "ops/reshape.h"

namespace nnferry {
namespace {

// What the subgraph reads before it writes it lasts from run to run.
void AddVariables(tflite::Lowering& lowering) {
  Graph& graph = lowering.graph();
  for (const auto& [name, entry] : lowering.state().entries()) {
    if (entry.first == kNoTensor) continue;
    const auto given = lowering.initial_values().find(name);
    const Value initial =
        given == lowering.initial_values().end() ? Value{entry.shape} : given->second;
    graph[entry.first].shape = initial.shape;
    const std::string label = "the assignment of a variable";
    const Emitter emitter{graph, label};
    const TensorId next = emitter.Apply(Alias(), {entry.last}, graph[entry.first].type);
    graph.variables.push_back({entry.first, next, initial.data});
  }
}

}  // namespace

bool LooksLikeTflite(std::span<const std::byte> bytes) { return HasIdentifier(bytes, "TFL3"); }

Result<Graph> ReadTflite(const Buffer& file) { return ReadTfliteSignature(file, {}); }

Result<std::vector<Signature>> ListTfliteSignatures(const Buffer& file) {
  return tflite::SignaturesOf(file);
}

Result<Graph> ReadTfliteSignature(const Buffer& file, std::string_view signature) {
  if (!LooksLikeTflite(file.bytes())) return Invalid("it is not a .tflite model");
  const tflite::SourceSubgraph subgraph = NNF_TRY(tflite::OpenSubgraph(file, signature));
  tflite::Lowering lowering(*subgraph.source);
  Graph& graph = lowering.graph();
  for (const int32_t index : subgraph.inputs) lowering.MarkInput(index);
  for (int32_t index = 0; index < subgraph.operator_count; ++index) NNF_TRY(lowering.Lower(index));

  for (const int32_t index : subgraph.inputs) {
    const TensorId id = NNF_TRY(lowering.Import(index));
    graph[id].shape = lowering.declared_shape(id);
    graph.inputs.push_back(id);
  }
  for (const int32_t index : subgraph.outputs) {
    graph.outputs.push_back(NNF_TRY(lowering.Latest(index)));
  }
  tflite::Annotate(graph, subgraph.metadata);
  AddVariables(lowering);
  lowering.DefineEmptyConstants();
  NNF_TRY(Validate(graph));
  return std::move(graph);
}

}  // namespace nnferry
