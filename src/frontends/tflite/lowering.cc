#include "frontends/tflite/lowering.h"

#include <algorithm>

#include "frontends/tflite/operators.h"

namespace nnferry::tflite {
namespace {

// Names reach error messages, which are one line and may go to a terminal.
std::string Printable(std::string_view name) {
  std::string text(name);
  std::replace_if(
      text.begin(), text.end(), [](unsigned char c) { return c < ' ' || c == 0x7f; }, '?');
  return text;
}

// Old converters left scales on tensors of every type, and a scale of 0 on those with none. LiteRT
// ignores them, as it does a bias's own scales.
TensorType TypeOf(SourceTensor& tensor) {
  TensorType type{tensor.data_type};
  Quantization& declared = tensor.quantization;
  const size_t count = declared.scales.size();
  const bool can_be_quantized = type.is_byte() || type.data_type == DataType::kInt16;
  if (!can_be_quantized || count == 0 || (count == 1 && declared.scales[0] == 0)) return type;

  if (declared.zero_points.size() <= 1) {
    const int32_t shared = declared.zero_points.empty() ? 0 : declared.zero_points[0];
    declared.zero_points.assign(count, shared);
  }
  if (count == 1) declared.axis = 0;
  type.quantization = std::move(declared);
  return type;
}

uint32_t DynamicAxes(const SourceTensor& tensor) {
  if (tensor.dims_signature.size() != tensor.dims.size()) return 0;
  uint32_t axes = 0;
  for (size_t axis = 0; axis < tensor.dims.size(); ++axis) {
    if (tensor.dims_signature[axis] < 0) axes |= 1U << axis;
  }
  return axes;
}

Result<Buffer> DenseAlignedData(const SourceTensor& tensor, const Shape& shape) {
  const size_t element_size = SizeOf(tensor.data_type);
  if (tensor.sparsity) return Densify(*tensor.sparsity, shape, element_size, tensor.data.bytes());
  const bool aligned = reinterpret_cast<uintptr_t>(tensor.data.data()) % element_size == 0;
  return aligned ? tensor.data : Buffer::Copy(tensor.data.bytes());
}

Status CheckOperands(const OperatorRule& rule, const SourceOperator& op) {
  const bool variadic = rule.optional_inputs == OperatorRule::kVariadic;
  const size_t count = op.inputs.size();
  if (count < rule.inputs || (!variadic && count > size_t{rule.inputs} + rule.optional_inputs)) {
    return Invalid("it cannot take {} inputs", count);
  }
  for (size_t i = 0; i < (variadic ? count : rule.inputs); ++i) {
    if (op.inputs[i] == kNoTensor) return Invalid("input {} is missing", i);
  }
  if (op.outputs.empty()) return Invalid("it has no outputs");
  return {};
}

}  // namespace

Status Lowering::Lower(int32_t operator_index) {
  const Result<SourceOperator> op = source_.GetOperator(operator_index);
  if (!op) return Within(fmt::format("node {}", operator_index), op.error());
  const std::string label = fmt::format("node {} ({})", operator_index, Printable(NameOf(*op)));

  const size_t first = graph_.nodes.size();
  Status status = Translate(operator_index, *op, label);
  if (!status) status = Within(label, status.error());
  for (size_t i = first; status && i < graph_.nodes.size(); ++i) {
    status = Validate(graph_, graph_.nodes[i]);
  }
  if (!status) graph_.nodes.resize(first);
  return status;
}

Status Lowering::Translate(int32_t index, const SourceOperator& op, const std::string& label) {
  const OperatorRule* rule = FindRule(op);
  if (rule == nullptr) return Unsupported("this operator is not supported");
  if (op.version > rule->version) {
    return Unsupported("version {} is not supported, only up to {}", op.version, rule->version);
  }
  NNF_TRY(CheckOperands(*rule, op));

  std::vector<TensorId> inputs = NNF_TRY(ImportAll(op.inputs, /*optional=*/true));
  if (rule->optional_inputs != OperatorRule::kVariadic) {
    inputs.resize(rule->inputs + rule->optional_inputs, kNoTensor);
  }
  std::vector<TensorId> outputs = NNF_TRY(ImportAll(op.outputs, /*optional=*/false));
  for (const TensorId id : outputs) {
    if (graph_[id].is_constant()) return Invalid("it writes to constant '{}'", graph_[id].name);
  }
  const std::unique_ptr<OptionReader> options = source_.GetOptions(index, rule->options_kind);
  Builder builder{{graph_, label, std::move(inputs), std::move(outputs)}, *this, op, *options};
  return rule->lower(builder);
}

Result<std::vector<TensorId>> Lowering::ImportAll(std::span<const int32_t> indices, bool optional) {
  std::vector<TensorId> ids;
  ids.reserve(indices.size());
  for (const int32_t index : indices) {
    ids.push_back(optional && index == kNoTensor ? kNoTensor : NNF_TRY(Import(index)));
  }
  return ids;
}

Result<TensorId> Lowering::Import(int32_t tensor_index) {
  if (tensor_index < 0 || tensor_index >= std::ssize(ids_)) {
    return Invalid("there is no tensor {}", tensor_index);
  }
  if (ids_[tensor_index] == kNoTensor) {
    const Result<TensorId> id = Add(tensor_index);
    if (!id) return Within(fmt::format("tensor {}", tensor_index), id.error());
    ids_[tensor_index] = *id;
  }
  return ids_[tensor_index];
}

Result<TensorId> Lowering::Add(int32_t tensor_index) {
  SourceTensor declared = NNF_TRY(source_.GetTensor(tensor_index));
  if (declared.is_variable) return Unsupported("stateful tensors are not supported");
  const Shape shape = NNF_TRY(Shape::From(declared.dims));
  Tensor tensor{.name = Printable(declared.name),
                .type = TypeOf(declared),
                .dynamic_axes = DynamicAxes(declared)};
  if (declared.data) {
    tensor.shape = shape;
    tensor.data = NNF_TRY(DenseAlignedData(declared, shape));
  }
  const TensorId id = graph_.Add(std::move(tensor));
  declared_shapes_.resize(id + 1);
  declared_shapes_[id] = shape;
  return id;
}

}  // namespace nnferry::tflite
