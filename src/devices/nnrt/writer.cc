#include "devices/nnrt/writer.h"

#include "abi/nnrt/types.h"

namespace nnferry::nnrt {
namespace {

Status CheckDescribable(const Tensor& tensor) {
  if (tensor.shape.value().elements() == 0) return Unsupported("it is empty");
  if (ToNnrt(tensor.type.data_type) == OH_NN_UNKNOWN)
    return Unsupported("NNRT has no {}", tensor.type.ToString());
  if (tensor.type.is_quantized() && !tensor.type.is_byte() &&
      tensor.type.data_type != DataType::kInt32) {
    return Unsupported("it is {}, and NNRT quantises to 8 bits alone", tensor.type.ToString());
  }
  return {};
}

// QUANT_DTYPE_CAST's codes reach the driver unchanged, and drivers read them as MindSpore's.
int64_t MindSporeCodeOf(DataType type) {
  return type == DataType::kInt8      ? 32
         : type == DataType::kUint8   ? 37
         : type == DataType::kFloat16 ? 42
                                      : 43;
}

}  // namespace

Status Writer::Begin(const Node& node) {
  node_ = &node;
  unclaimed_ = model_.operations.size();
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    // The lists that decide shapes are not passed on as they are, and may be empty.
    if (!has_input(i) || node.op->ShapeNeedsValueOf(i)) continue;
    const Status status = CheckDescribable(input(i));
    if (!status) return Within(fmt::format("input {}", i), status.error());
  }
  for (size_t i = 0; i < node.outputs.size(); ++i) {
    const Status status = CheckDescribable(output(i));
    if (!status) return Within(fmt::format("output {}", i), status.error());
  }
  return {};
}

Operand Writer::Add(const TensorType& type, const Shape& shape, Buffer data) {
  const OH_NN_Format format = shape.rank() == 4 ? OH_NN_FORMAT_NHWC : OH_NN_FORMAT_NONE;
  ModelTensor tensor{.description = {"", ToNnrt(type.data_type), format, ToNnrt(shape)},
                     .data = std::move(data)};
  // A bias's scales follow from the other operands'.
  if (const Quantization& quantization = type.quantization; type.is_byte()) {
    tensor.quantization = {{quantization.scales.begin(), quantization.scales.end()},
                           quantization.zero_points,
                           std::vector(quantization.scales.size(), kQuantizationBits)};
  }
  model_.tensors.push_back(std::move(tensor));
  return {static_cast<uint32_t>(model_.tensors.size() - 1), type,
          shape.rank() == 0 ? Shape{1} : shape};
}

Operand Writer::In(size_t i) {
  const TensorId id = node_->inputs[i];
  const auto known = values_.find(id);
  if (known != values_.end()) return known->second;
  return values_[id] = Add(input(i).type, input_shape(i), input(i).data);
}

Result<Operand> Writer::InOfOutputType(size_t i) {
  if (input(i).type.is_per_channel())
    return Unsupported("input {} is {}", i, input(i).type.ToString());
  for (size_t out = 0; out < node_->outputs.size(); ++out) {
    if (input(i).type != output(out).type) {
      return Unsupported("input {} and output {} differ in their quantisation", i, out);
    }
  }
  return In(i);
}

Status Writer::Out(const Operand& value, size_t i) {
  Operand result = Reshape(value, output_shape(i));
  // A model's output has to be a tensor of its own, which an operation writes.
  const bool is_new =
      model_.operations.size() > unclaimed_ && model_.operations.back().outputs[0] == result.index;
  if (!is_new && returned_.contains(node_->outputs[i])) {
    result =
        Op(OH_NN_OPS_RESHAPE, {}, {result, Ints(ListOf(result.shape))}, result.type, result.shape);
  }
  values_[node_->outputs[i]] = result;
  unclaimed_ = model_.operations.size();
  return {};
}

Operand Writer::Constant(const TensorType& type, const Shape& shape, Buffer data) {
  return Add(type, shape, std::move(data));
}

Operand Writer::Ints(std::span<const int64_t> values, const Shape& shape) {
  return Add({DataType::kInt32}, shape,
             Buffer::CopyOf(std::vector<int32_t>(values.begin(), values.end())));
}

void Writer::Append(OH_NN_OperationType type, const Parameters& parameters, const Operands& inputs,
                    const Operands& outputs) {
  Operation operation{type};
  for (ModelTensor& tensor : WriteParameters(type, parameters)) {
    operation.parameters.push_back(model_.tensors.size());
    model_.tensors.push_back(std::move(tensor));
  }
  for (const Operand& operand : inputs) operation.inputs.push_back(operand.index);
  for (const Operand& operand : outputs) operation.outputs.push_back(operand.index);
  model_.operations.push_back(std::move(operation));
}

Operand Writer::Op(OH_NN_OperationType type, const Parameters& parameters, const Operands& inputs,
                   const TensorType& result_type, const Shape& shape) {
  Operand result = Add(result_type, shape);
  Append(type, parameters, inputs, {result});
  return result;
}

Operand Writer::Op(OH_NN_OperationType type, const Parameters& parameters, const Operands& inputs) {
  return Op(type, parameters, inputs, output().type, output_shape());
}

Status Writer::Finish(OH_NN_OperationType type, const Parameters& parameters,
                      const Operands& inputs) {
  Operands results;
  for (const TensorId id : node_->outputs) {
    results.push_back(values_[id] = Add(graph_[id].type, graph_[id].shape.value()));
  }
  Append(type, parameters, inputs, results);
  return {};
}

Status Writer::Finish(OH_NN_OperationType type, Parameters parameters, const Operands& inputs,
                      Clamp clamp) {
  const Clamp rest = Fuse(clamp, parameters);
  return Out(Limit(Op(type, parameters, inputs), rest, output().type));
}

Operand Writer::Reshape(const Operand& value, const Shape& shape) {
  const Shape dims = shape.rank() == 0 ? Shape{1} : shape;
  if (dims == value.shape) return value;
  if (Buffer data = model_.tensors[value.index].data) return Add(value.type, dims, std::move(data));
  return Op(OH_NN_OPS_RESHAPE, {}, {value, Ints(ListOf(dims))}, value.type, dims);
}

Operand Writer::Cast(const Operand& value, const TensorType& type) {
  if (value.type == type) return value;
  const int64_t code = ToNnrt(type.data_type);
  return Op(OH_NN_OPS_CAST, {}, {value, Ints({&code, 1})}, type, value.shape);
}

Operand Writer::Convert(const Operand& value, const TensorType& type) {
  if (value.type == type || (!value.type.is_quantized() && !type.is_quantized()))
    return Cast(value, type);
  Parameters parameters;
  parameters.Set(Role::kSourceType, {MindSporeCodeOf(value.type.data_type)})
      .Set(Role::kTargetType, {MindSporeCodeOf(type.data_type)});
  if (value.type.is_per_channel()) parameters.Set(Role::kAxis, {value.type.quantization.axis});
  return Op(OH_NN_OPS_QUANT_DTYPE_CAST, parameters, {value}, type, value.shape);
}

Operand Writer::Limit(const Operand& value, Clamp clamp, const TensorType& type) {
  if (clamp == Clamp()) return Convert(value, type);
  if (clamp == Clamp{.min = 0}) return Op(OH_NN_OPS_RELU, {}, {value}, type, value.shape);
  if (clamp == Clamp{0, 6}) return Op(OH_NN_OPS_RELU6, {}, {value}, type, value.shape);
  return Op(OH_NN_OPS_CLIP,
            Parameters().SetFloats(Role::kMin, {clamp.min}).SetFloats(Role::kMax, {clamp.max}),
            {value}, type, value.shape);
}

Clamp Writer::Fuse(Clamp clamp, Parameters& parameters) {
  const OH_NN_FuseType code = clamp == Clamp{.min = 0} ? OH_NN_FUSED_RELU
                              : clamp == Clamp{0, 6}   ? OH_NN_FUSED_RELU6
                                                       : OH_NN_FUSED_NONE;
  parameters.Set(Role::kActivation, {code});
  return code == OH_NN_FUSED_NONE ? clamp : Clamp();
}

Result<Translation> Writer::Close() && {
  Translation translation;
  for (size_t position = 0; position < graph_.inputs.size(); ++position) {
    const auto value = values_.find(graph_.inputs[position]);
    if (value == values_.end()) continue;
    model_.inputs.push_back(value->second.index);
    translation.input_positions.push_back(position);
  }
  for (const TensorId id : graph_.outputs) model_.outputs.push_back(values_.at(id).index);
  if (model_.inputs.empty() ||
      std::max(model_.inputs.size(), model_.outputs.size()) > kMaxOperands) {
    return Unsupported("it has {} inputs and {} outputs, and NNRT takes 1 to {} of each",
                       model_.inputs.size(), model_.outputs.size(), kMaxOperands);
  }
  translation.model = std::move(model_);
  return translation;
}

}  // namespace nnferry::nnrt
