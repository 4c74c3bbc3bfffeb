#include "devices/nnapi/writer.h"

#include <algorithm>
#include <cmath>

#include "abi/nnapi/codes.h"

namespace nnferry::nnapi::vendor {
namespace {

// Nearly every operation stops there.
constexpr int kMostAxes = 4;

Shape AtLeastVector(const Shape& shape) { return shape.rank() == 0 ? Shape{1} : shape; }

uint32_t SetOf(const TensorType& type) {
  if (type.is_quantized_byte()) return kQuantized;
  if (type.is_float32()) return kFloat;
  if (type.data_type == DataType::kFloat16) return kHalf;
  if (type.data_type == DataType::kBool) return kBool;
  return type.data_type == DataType::kInt32 && !type.is_quantized() ? kInt : 0;
}

struct Coding {
  int32_t code;
  int level;
};

std::optional<Coding> CodingOf(const TensorType& type) {
  if (type.data_type == DataType::kInt32 && !type.is_per_channel()) {
    return Coding{ANEURALNETWORKS_TENSOR_INT32, 1};
  }
  if (type.data_type == DataType::kInt8 && type.is_per_channel()) {
    const auto is_zero = [](int32_t zero_point) { return zero_point == 0; };
    if (!std::ranges::all_of(type.quantization.zero_points, is_zero)) return std::nullopt;
    return Coding{ANEURALNETWORKS_TENSOR_QUANT8_SYMM_PER_CHANNEL, 3};
  }
  switch (SetOf(type)) {
    case kFloat:
      return Coding{ANEURALNETWORKS_TENSOR_FLOAT32, 1};
    case kHalf:
      return Coding{ANEURALNETWORKS_TENSOR_FLOAT16, 3};
    case kBool:
      return Coding{ANEURALNETWORKS_TENSOR_BOOL8, 3};
    case kQuantized:
      if (type.data_type == DataType::kUint8) return Coding{ANEURALNETWORKS_TENSOR_QUANT8_ASYMM, 1};
      return Coding{ANEURALNETWORKS_TENSOR_QUANT8_ASYMM_SIGNED, 4};
    default:
      return std::nullopt;
  }
}

std::string Role(std::string_view side, size_t index, const Tensor& tensor) {
  if (tensor.name.empty()) return fmt::format("{} {}", side, index);
  return fmt::format("{} {} ('{}')", side, index, tensor.name);
}

}  // namespace

std::optional<int32_t> FuseCodeOf(Clamp clamp) {
  const Clamp* found = std::ranges::find(kFusedClamps, clamp);
  if (found == std::end(kFusedClamps)) return std::nullopt;
  return static_cast<int32_t>(found - kFusedClamps);
}

Writer::Writer(const Graph& graph, const Dialect& dialect) : graph_(graph), dialect_(dialect) {
  const auto is_dynamic = [&](TensorId id) { return graph[id].dynamic_axes != 0; };
  is_dynamic_ = dialect.dynamic_dimensions && dialect.level >= 3 &&
                std::ranges::any_of(graph.inputs, is_dynamic);
}

std::string Writer::RoleOf(size_t i) const { return Role("input", i, input(i)); }

Value Writer::In(size_t i, uint32_t types) {
  const Tensor& tensor = input(i);
  if ((SetOf(tensor.type) & types) == 0) {
    Refuse(
        fmt::format("{} is {}, which NNAPI does not take here", RoleOf(i), tensor.type.ToString()));
  }
  const auto [entry, is_new] = values_.try_emplace(node_->inputs[i]);
  if (is_new) entry->second = Add(tensor.type, tensor.shape.value(), tensor.data, RoleOf(i));
  entry->second.role = RoleOf(i);
  return entry->second;
}

void Writer::Out(const Value& value, size_t i) {
  if (value.type != output(i).type) {
    Refuse(fmt::format("{} is {}, where NNAPI gives {}", Role("output", i, output(i)),
                       output(i).type.ToString(), value.type.ToString()));
  }
  const Shape shape = AtLeastVector(output(i).shape.value());
  values_[node_->outputs[i]] = value.shape == shape ? value : Reshape(value, shape);
}

Value Writer::Add(const TensorType& type, const Shape& shape, Buffer data, std::string role) {
  Value value{static_cast<uint32_t>(blueprint_.operands.size()), type, AtLeastVector(shape),
              std::move(role)};
  const std::optional<Coding> coding = CodingOf(type);
  if (coding) {
    NeedLevel(coding->level, fmt::format("{}, which is {},", value.role, type.ToString()));
  } else {
    Refuse(fmt::format("{} is {}, which NNAPI has no type for", value.role, type.ToString()));
  }
  if (shape.rank() > kMostAxes) {
    Refuse(fmt::format("{} is {}, and NNAPI takes {} axes at most", value.role, shape, kMostAxes));
  }
  if (shape.elements() == 0) Refuse(fmt::format("{} is empty", value.role));
  if (shape.elements() * type.element_size() > UINT32_MAX) {
    Refuse(fmt::format("{} is above NNAPI's limit of 4 GiB", value.role));
  }

  Blueprint::Operand& operand = blueprint_.operands.emplace_back();
  operand.code = coding ? coding->code : 0;
  operand.dims.assign(value.shape.begin(), value.shape.end());
  operand.value = std::move(data);
  if (type.is_per_channel()) {
    if (!dialect_.has_per_channel_weights) {
      Refuse(fmt::format("{} is per channel, which this library cannot be told", value.role));
    }
    operand.channel_scales = type.quantization.scales;
    operand.channel_axis = type.quantization.axis;
  } else if (type.is_quantized()) {
    operand.scale = type.scale();
    operand.zero_point = type.zero_point();
  }
  return value;
}

Value Writer::Constant(const TensorType& type, const Shape& shape, Buffer data, std::string role) {
  return Add(type, shape, std::move(data), std::move(role));
}

Value Writer::FloatTensor(float value) {
  return Constant({}, {1}, Buffer::CopyOf(std::array{value}));
}

Value Writer::Ints(const Shape& list) {
  const std::vector<int32_t> values(list.begin(), list.end());
  return Constant({DataType::kInt32}, {list.rank()}, Buffer::CopyOf(values));
}

template <typename T>
Value Writer::Scalar(int32_t code, T value) {
  blueprint_.operands.push_back({.code = code, .value = Buffer::CopyOf(std::array{value})});
  return {static_cast<uint32_t>(blueprint_.operands.size() - 1)};
}

Value Writer::Int(int64_t value) {
  return Scalar(ANEURALNETWORKS_INT32, static_cast<int32_t>(value));
}

Value Writer::Float(float value) { return Scalar(ANEURALNETWORKS_FLOAT32, value); }

Value Writer::Bool(bool value) { return Scalar(ANEURALNETWORKS_BOOL, value); }

Value Writer::Fuse(Clamp clamp) {
  const std::optional<int32_t> code = FuseCodeOf(clamp);
  if (!code) Refuse(fmt::format("NNAPI cannot limit its result to [{}, {}]", clamp.min, clamp.max));
  return Int(code.value_or(0));
}

void Writer::Append(int32_t code, int level, const Values& inputs, const Values& outputs) {
  NeedLevel(level, "this form of the operation");
  Blueprint::Operation& operation = blueprint_.operations.emplace_back(Blueprint::Operation{code});
  for (const Value& value : inputs) operation.inputs.push_back(value.index);
  for (const Value& value : outputs) operation.outputs.push_back(value.index);
}

Value Writer::Op(int32_t code, int level, const Values& inputs, const TensorType& type,
                 const Shape& shape) {
  Value result = Add(type, shape, {}, Role("output", 0, output()));
  Append(code, level, inputs, {result});
  return result;
}

Value Writer::Op(int32_t code, int level, const Values& inputs) {
  return Op(code, level, inputs, inputs[0].type, inputs[0].shape);
}

void Writer::OpToOutputs(int32_t code, int level, const Values& inputs) {
  Values results;
  for (size_t i = 0; i < node_->outputs.size(); ++i) {
    results.push_back(
        Add(output(i).type, output(i).shape.value(), {}, Role("output", i, output(i))));
    Out(results.back(), i);
  }
  Append(code, level, inputs, results);
}

Value Writer::Reshape(const Value& value, const Shape& shape) {
  if (SetOf(value.type) == kBool)
    Refuse(fmt::format("NNAPI cannot reshape {}, which is bool", value.role));
  Shape dims = AtLeastVector(shape);
  if (is_dynamic_) dims[0] = -1;  // The same for every batch.
  return Op(ANEURALNETWORKS_RESHAPE, SetOf(value.type) == kInt ? 6 : 1, {value, Ints(dims)},
            value.type, shape);
}

Value Writer::Dequantize(const Value& value) {
  if (!value.type.is_quantized()) return value;
  return Op(ANEURALNETWORKS_DEQUANTIZE, 1, {value}, {}, value.shape);
}

Value Writer::Quantize(const Value& value, const TensorType& type) {
  if (!type.is_quantized()) return value;
  return Op(ANEURALNETWORKS_QUANTIZE, 3, {value}, type, value.shape);
}

Value Writer::Limit(const Value& real, Clamp clamp) {
  constexpr int32_t kByFuseCode[] = {0, ANEURALNETWORKS_RELU, ANEURALNETWORKS_RELU1,
                                     ANEURALNETWORKS_RELU6};
  if (const std::optional<int32_t> code = FuseCodeOf(clamp)) {
    return code == ANEURALNETWORKS_FUSED_NONE ? real : Op(kByFuseCode[*code], 1, {real});
  }
  Value value = real;
  if (!std::isinf(clamp.min))
    value = Op(ANEURALNETWORKS_MAXIMUM, 3, {value, FloatTensor(clamp.min)});
  if (!std::isinf(clamp.max))
    value = Op(ANEURALNETWORKS_MINIMUM, 3, {value, FloatTensor(clamp.max)});
  return value;
}

void Writer::NeedLevel(int level, std::string_view what) {
  if (level <= dialect_.level) return;
  Refuse(
      fmt::format("{} needs feature level {}, and the device has {}", what, level, dialect_.level));
}

void Writer::NeedSameType(const Value& input, size_t i) {
  if (input.type == output(i).type) return;
  Refuse(fmt::format("{} and {} differ in type, scale or zero point", input.role,
                     Role("output", i, output(i))));
}

void Writer::Refuse(std::string reason) {
  if (!refusal_) refusal_ = std::move(reason);
}

Blueprint Writer::Finish() && {
  const auto add_ports = [&](const std::vector<TensorId>& ids,
                             std::vector<Blueprint::Port>& ports) {
    for (size_t i = 0; i < ids.size(); ++i) {
      const auto value = values_.find(ids[i]);
      if (value == values_.end()) continue;
      const uint32_t index = value->second.index;
      ports.push_back(
          {index, i, static_cast<size_t>(graph_[ids[i]].byte_size()), blueprint_.operands[index]});
    }
  };
  add_ports(graph_.inputs, blueprint_.inputs);
  add_ports(graph_.outputs, blueprint_.outputs);
  if (is_dynamic_) ForgetDimensions();
  return std::move(blueprint_);
}

// The vendor infers all that follows from the inputs.
void Writer::ForgetDimensions() {
  blueprint_.has_unknown_dimensions = true;
  for (const Blueprint::Operation& operation : blueprint_.operations) {
    for (const uint32_t index : operation.outputs)
      std::ranges::fill(blueprint_.operands[index].dims, 0);
  }
  for (const Blueprint::Port& port : blueprint_.inputs) {
    const Tensor& input = graph_[graph_.inputs[port.position]];
    for (int axis = 0; axis < input.shape->rank(); ++axis) {
      if ((input.dynamic_axes >> axis & 1) != 0) blueprint_.operands[port.index].dims[axis] = 0;
    }
  }
}

}  // namespace nnferry::nnapi::vendor
