#include "api/model.h"

#include <algorithm>

#include "api/registry.h"
#include "api/settings.h"
#include "base/mapped_file.h"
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

Result<Model> CompileModel(Graph graph, const Options& options) {
  const DeviceChoice devices = NNF_TRY(ChooseDevices(options));
  auto model = std::make_shared<Model::Impl>();
  model->compilation = NNF_TRY(Compilation::Create(std::move(graph), devices, options));
  model->device = Describe(*(devices.named.empty() ? devices.candidates : devices.named).front());

  const Graph& compiled = model->compilation->graph();
  for (const TensorId id : compiled.inputs) model->inputs.push_back(DescribeInput(compiled[id]));
  const auto shapes = NNF_TRY(StatedOutputShapes(model->compilation));
  for (size_t i = 0; i < shapes.size(); ++i) {
    model->outputs.push_back(Describe(compiled[compiled.outputs[i]], shapes[i]));
  }
  return Model(std::move(model));
}

Result<Model> Model::Load(const std::string& path, const Settings& settings) {
  return CatchAll([&]() -> Result<Model> {
    const Options options = NNF_TRY(ParseSettings(settings));
    Result<Graph> graph = ReadModel(NNF_TRY(MapFile(path)), options.signature);
    if (!graph) return Within(path, graph.error());
    return CompileModel(*std::move(graph), options);
  });
}

Result<Model> Model::FromBytes(std::span<const std::byte> bytes, const Settings& settings) {
  return CatchAll([&]() -> Result<Model> {
    const Options options = NNF_TRY(ParseSettings(settings));
    return CompileModel(NNF_TRY(ReadModel(Buffer::Copy(bytes), options.signature)), options);
  });
}

std::span<const TensorDescription> Model::inputs() const { return impl_->inputs; }
std::span<const TensorDescription> Model::outputs() const { return impl_->outputs; }
const DeviceDescription& Model::device() const { return impl_->device; }

}  // namespace nnferry
