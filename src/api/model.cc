#include "api/model.h"

#include <algorithm>

#include "api/registry.h"
#include "api/settings.h"
#include "runtime/execution.h"

namespace nnferry {
namespace {

TensorDescription DescribeInput(const Tensor& tensor) {
  TensorDescription description = Describe(tensor, tensor.shape);
  for (int axis = 0; axis < kMaxRank; ++axis) {
    if ((tensor.dynamic_axes >> axis & 1) != 0) description.dynamic_axes.push_back(axis);
  }
  return description;
}

// Compiles for the shapes that the model states, which tells the outputs' shapes and finds errors
// early. Along a dynamic axis the stated length is only a placeholder, and need not work.
Result<std::vector<std::optional<Shape>>> StatedOutputShapes(
    const std::shared_ptr<const Compilation>& compilation) {
  const Graph& graph = compilation->graph();
  std::vector<std::optional<Shape>> outputs(graph.outputs.size());
  Shapes inputs;
  for (const TensorId id : graph.inputs) {
    if (!graph[id].shape) return outputs;
    inputs.push_back(*graph[id].shape);
  }
  Execution execution(compilation);
  if (const Status prepared = execution.Prepare(inputs); !prepared) {
    const auto is_dynamic = [&](TensorId id) { return graph[id].dynamic_axes != 0; };
    if (std::any_of(graph.inputs.begin(), graph.inputs.end(), is_dynamic)) return outputs;
    return Failure(prepared.error());
  }
  for (size_t i = 0; i < outputs.size(); ++i) outputs[i] = execution.output_shape(i);
  return outputs;
}

void SetSignatureNames(std::span<TensorDescription> tensors, std::span<const std::string> names) {
  for (size_t i = 0; i < std::min(tensors.size(), names.size()); ++i) {
    tensors[i].signature_name = names[i];
  }
}

struct ModelFile {
  Graph graph;
  std::vector<Signature> signatures;
};

Result<ModelFile> ReadModelFile(const Buffer& bytes, std::string_view signature) {
  ModelFile file{.graph = NNF_TRY(ReadModel(bytes, signature))};
  file.signatures = NNF_TRY(ReadSignatures(bytes));
  return file;
}

Result<Model> FromBuffer(const Buffer& bytes, const Settings& settings) {
  const Options options = NNF_TRY(ParseSettings(settings));
  ModelFile file = NNF_TRY(ReadModelFile(bytes, options.signature));
  return CompileModel(std::move(file.graph), options, std::move(file.signatures));
}

}  // namespace

TensorDescription Describe(const Tensor& tensor, const std::optional<Shape>& shape) {
  const Quantization& quantization = tensor.type.quantization;
  TensorDescription description{.name = tensor.name,
                                .type = tensor.type.data_type,
                                .scales = quantization.scales,
                                .zero_points = quantization.zero_points,
                                .quantized_axis = quantization.axis};
  if (tensor.hints) description.hints = *tensor.hints;
  if (shape) description.shape.emplace(shape->begin(), shape->end());
  return description;
}

Result<Model> CompileModel(Graph graph, const Options& options, std::vector<Signature> signatures) {
  const DeviceChoice devices = NNF_TRY(ChooseDevices(options));
  auto model = std::make_shared<Model::Impl>();
  model->compilation = NNF_TRY(Compilation::Create(std::move(graph), devices, options));
  model->signatures = std::move(signatures);
  model->device = Describe(*(devices.named.empty() ? devices.candidates : devices.named).front());

  const Graph& compiled = model->compilation->graph();
  for (const TensorId id : compiled.inputs) model->inputs.push_back(DescribeInput(compiled[id]));
  const auto shapes = NNF_TRY(StatedOutputShapes(model->compilation));
  for (size_t i = 0; i < shapes.size(); ++i) {
    model->outputs.push_back(Describe(compiled[compiled.outputs[i]], shapes[i]));
  }
  const auto loaded = std::ranges::find_if(model->signatures, [&](const Signature& each) {
    return options.signature.empty() ? each.is_default : each.key == options.signature;
  });
  if (loaded != model->signatures.end()) {
    SetSignatureNames(model->inputs, loaded->inputs);
    SetSignatureNames(model->outputs, loaded->outputs);
  }
  return Model(std::move(model));
}

Result<Model> Model::Load(const std::string& path, const Settings& settings) {
  return CatchAll([&]() -> Result<Model> {
    const Options options = NNF_TRY(ParseSettings(settings));
    Result<ModelFile> file = ReadModelFile(NNF_TRY(ModelBytes(path)), options.signature);
    if (!file) return Within(path, file.error());
    return CompileModel(std::move(file->graph), options, std::move(file->signatures));
  });
}

Result<Model> Model::FromBytes(std::span<const std::byte> bytes, const Settings& settings) {
  return CatchAll([&] { return FromBuffer(Buffer::Copy(bytes), settings); });
}

Result<Model> Model::FromBorrowedBytes(std::span<const std::byte> bytes, const Settings& settings) {
  return CatchAll([&] { return FromBuffer(Buffer::Borrow(bytes), settings); });
}

std::span<const TensorDescription> Model::inputs() const { return impl_->inputs; }
std::span<const TensorDescription> Model::outputs() const { return impl_->outputs; }
std::span<const Signature> Model::signatures() const { return impl_->signatures; }
bool Model::has_state() const { return !impl_->compilation->graph().variables.empty(); }
const DeviceDescription& Model::device() const { return impl_->device; }

}  // namespace nnferry
