#include "frontends/nnrt/translate.h"

#include "abi/nnrt/operations.h"
#include "abi/nnrt/types.h"
#include "base/log.h"
#include "frontends/common/support.h"
#include "frontends/files/flat_buffer.h"
#include "frontends/primitives/lowering.h"
#include "frontends/primitives/rules.h"
#include "graph/sort.h"

namespace nnferry::nnrt {
namespace {

// What a model does not store with a tensor, because it follows from the rest.
struct Use {
  int channel_axis = 0;
  bool is_input = false;
  // Whether int32 values stand for real ones by their own scales.
  bool is_scaled = false;
};

// The bias of a quantised product is not among them: its scales follow from the other operands'.
std::span<const uint32_t> ScaledInputs(const Model& model, const Operation& operation) {
  const std::span<const uint32_t> inputs = operation.inputs;
  switch (operation.type) {
    case OH_NN_OPS_ADD:
    case OH_NN_OPS_BIAS_ADD:
    case OH_NN_OPS_QUANT_DTYPE_CAST:
      return inputs;
    case OH_NN_OPS_CONV2D:
    case OH_NN_OPS_CONV2D_TRANSPOSE:
    case OH_NN_OPS_DEPTHWISE_CONV2D_NATIVE:
    case OH_NN_OPS_FULL_CONNECTION:
      return inputs.last(
          inputs.size() == 3 && model.tensors[inputs[0]].quantization.scales.empty() ? 1 : 0);
    default:
      return {};
  }
}

std::vector<Use> FindUses(const Draft& draft) {
  const Model& model = draft.model();
  std::vector<Use> uses(model.tensors.size());
  for (const uint32_t index : model.inputs) uses[index].is_input = true;
  const auto set_axis = [&](uint32_t index, int64_t axis) {
    const int rank = static_cast<int>(model.tensors[index].description.shape.size());
    uses[index].channel_axis = ResolveAxis(axis, rank).value_or(-1);
  };
  for (size_t i = 0; i < model.operations.size(); ++i) {
    const Operation& operation = model.operations[i];
    const Parameters& given = draft.parameters(i);
    for (const uint32_t index : ScaledInputs(model, operation)) uses[index].is_scaled = true;
    if (operation.type == OH_NN_OPS_MATMUL) {
      set_axis(operation.inputs[1], given.Flag(Role::kTransposeB) ? -2 : -1);
    } else if (operation.type == OH_NN_OPS_QUANT_DTYPE_CAST) {
      set_axis(operation.inputs[0], given.Int(Role::kAxis));
      set_axis(operation.outputs[0], given.Int(Role::kAxis));
    }
  }
  return uses;
}

Result<Tensor> TensorOf(const ModelTensor& tensor, const Use& use) {
  TensorType type{NNF_TRY(FromNnrt(tensor.description.data_type))};
  // On other types the scales mean nothing.
  if (type.is_byte() || type.data_type == DataType::kInt16 ||
      (use.is_scaled && type.data_type == DataType::kInt32)) {
    const NN_QuantParam& given = tensor.quantization;
    type.quantization = {{given.scales.begin(), given.scales.end()},
                         given.zero_points,
                         given.scales.size() > 1 ? use.channel_axis : 0};
  }
  return primitives::Declare(Printable(tensor.description.name), std::move(type),
                             tensor.description.shape, use.is_input ? Buffer() : tensor.data);
}

primitives::Primitive PrimitiveOf(const Draft& draft, size_t index) {
  const Operation& operation = draft.model().operations[index];
  Parameters given = draft.parameters(index);
  if (operation.type == OH_NN_OPS_INSTANCE_NORM &&
      draft.model().tensors[operation.inputs[0]].description.format == OH_NN_FORMAT_NHWC) {
    given.Set(Role::kAxis, std::vector<int64_t>{-1});
  }
  return {fmt::format("operation {} ({})", index, NameOf(operation.type)),
          primitives::RuleOf(operation.type), std::move(given), operation.inputs,
          operation.outputs};
}

// A graph of one operation, whose operands that are no constants are its inputs.
Result<Graph> Isolate(const Draft& draft, std::span<const Use> uses, size_t index) {
  primitives::Primitive primitive = PrimitiveOf(draft, index);
  std::vector<Result<Tensor>> tensors;
  std::vector<uint32_t> inputs;
  for (std::vector<uint32_t>* list : {&primitive.inputs, &primitive.outputs}) {
    for (uint32_t& operand : *list) {
      const Tensor tensor = NNF_TRY(TensorOf(draft.model().tensors[operand], uses[operand]));
      operand = tensors.size();
      if (list == &primitive.inputs && !tensor.is_constant()) inputs.push_back(operand);
      tensors.emplace_back(tensor);
    }
  }
  primitives::Lowering lowering(std::move(tensors));
  NNF_TRY(lowering.Add(primitive));
  Graph graph = NNF_TRY(std::move(lowering).Finish(inputs, primitive.outputs));
  // Such a shape is only a placeholder. One that is left out may be a scalar's, or not known.
  for (const TensorId id : graph.inputs) {
    if (graph[id].dynamic_axes != 0 || graph[id].shape.value().rank() == 0) graph[id].shape.reset();
  }
  return graph;
}

Status CheckAvailable(const Draft& draft, std::span<const Use> uses, size_t index,
                      const std::shared_ptr<const Device>& device) {
  const auto labels = NNF_TRY(UnsupportedLabels(NNF_TRY(Isolate(draft, uses, index)), {device}));
  if (labels.empty()) return {};
  return Unsupported("{} does not support {}", device->info().name, *labels.begin());
}

}  // namespace

Result<Graph> Translate(const Draft& draft) {
  const Model& model = draft.model();
  const std::vector<Use> uses = FindUses(draft);
  std::vector<Result<Tensor>> tensors;
  tensors.reserve(uses.size());
  for (size_t i = 0; i < uses.size(); ++i) tensors.push_back(TensorOf(model.tensors[i], uses[i]));
  primitives::Lowering lowering(std::move(tensors));
  for (size_t i = 0; i < model.operations.size(); ++i) NNF_TRY(lowering.Add(PrimitiveOf(draft, i)));
  Graph graph = NNF_TRY(std::move(lowering).Finish(model.inputs, model.outputs));
  NNF_TRY(SortNodes(graph));
  return graph;
}

std::vector<bool> FindAvailable(const Draft& draft, const std::shared_ptr<const Device>& device) {
  const std::vector<Use> uses = FindUses(draft);
  std::vector<bool> available(draft.model().operations.size());
  for (size_t i = 0; i < available.size(); ++i) {
    const Status status = CheckAvailable(draft, uses, i, device);
    if (!status) Log(LogLevel::kInfo, status.error().message);
    available[i] = status.has_value();
  }
  return available;
}

}  // namespace nnferry::nnrt
