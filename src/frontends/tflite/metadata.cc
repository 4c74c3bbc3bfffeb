#include "frontends/tflite/metadata.h"

#include "frontends/files/flat_buffer.h"
#include "metadata_generated.h"

namespace nnferry::tflite {
namespace {

constexpr int8_t kAxisLabels = 2;
// Far above what models use. Any number of tables could point at one long list.
constexpr size_t kMostEntries = 1024;

TensorHints HintsOf(const notes::Tensor& tensor) {
  TensorHints hints;
  if (tensor.content() != nullptr && tensor.content()->properties_as_Audio() != nullptr) {
    hints.sample_rate = tensor.content()->properties_as_Audio()->sample_rate();
  }
  for (size_t i = 0; i < CountOf(tensor.processes()); ++i) {
    const notes::Normalisation* given = tensor.processes()->Get(i)->options_as_Normalisation();
    if (given == nullptr || CountOf(given->mean()) + CountOf(given->std()) > kMostEntries) continue;
    hints.mean = ListOf(given->mean());
    hints.deviation = ListOf(given->std());
    break;
  }
  // Later label files are translations.
  for (size_t i = 0; i < CountOf(tensor.files()) && hints.label_file.empty(); ++i) {
    const notes::File& file = *tensor.files()->Get(i);
    if (file.kind() == kAxisLabels) {
      hints.label_file = Printable(TextOf(file.name()).substr(0, kMostEntries));
    }
  }
  return hints;
}

void Annotate(Graph& graph, const std::vector<TensorId>& ids,
              const Tables<notes::Tensor>* tensors) {
  if (CountOf(tensors) != ids.size()) return;
  for (size_t i = 0; i < ids.size(); ++i) {
    graph[ids[i]].hints = std::make_shared<TensorHints>(HintsOf(*tensors->Get(i)));
  }
}

}  // namespace

void Annotate(Graph& graph, const Buffer& metadata) {
  if (!HasIdentifier(metadata.bytes(), notes::ModelIdentifier())) return;
  const Buffer aligned = Buffer::Copy(metadata.bytes());
  flatbuffers::Verifier verifier = VerifierOf(aligned);
  if (!notes::VerifyModelBuffer(verifier)) return;
  const Tables<notes::Subgraph>* subgraphs = notes::GetModel(aligned.data())->subgraphs();
  if (CountOf(subgraphs) == 0) return;
  Annotate(graph, graph.outputs, subgraphs->Get(0)->outputs());
  Annotate(graph, graph.inputs, subgraphs->Get(0)->inputs());
}

}  // namespace nnferry::tflite
