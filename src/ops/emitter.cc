#include "ops/emitter.h"

#include <algorithm>

#include "ops/binary.h"
#include "ops/convert.h"
#include "ops/operands.h"
#include "ops/reshape.h"
#include "ops/transpose.h"
#include "ops/unary.h"

namespace nnferry {

std::vector<TensorType> Emitter::TypesOfOutputs() const {
  std::vector<TensorType> types;
  types.reserve(outputs.size());
  for (const TensorId id : outputs) types.push_back(type(id));
  return types;
}

Result<Shape> Emitter::Indices(std::string_view what, TensorId id, int64_t count) const {
  NNF_TRY(CheckType(what, graph[id].type, types::kIndex));
  return ReadIndices(what, {&graph[id].type, shape(id), graph[id].data.data()}, count);
}

void Emitter::AddNode(std::shared_ptr<const Op> op, const std::vector<TensorId>& operands,
                      std::vector<TensorId> results) const {
  graph.nodes.push_back({std::move(op), operands, std::move(results), label});
}

void Emitter::Yield(TensorId value, size_t output) const {
  if (type(value) == type(outputs[output])) {
    AddNode(std::make_shared<Alias>(), {value}, {outputs[output]});
  } else {
    AddNode(std::make_shared<Convert>(), {value}, {outputs[output]});
  }
}

TensorId Emitter::Ints(const std::vector<int32_t>& values) const {
  return graph.AddConstant({DataType::kInt32}, {std::ssize(values)}, Buffer::CopyOf(values));
}

TensorId Emitter::Dims(const Shape& dims) const {
  return graph.AddConstant({DataType::kInt64}, {dims.rank()},
                           Buffer::CopyOf(std::span(dims.begin(), dims.end())));
}

TensorId Emitter::Float(float value) const {
  return graph.AddConstant({}, {}, Buffer::CopyOf(std::span(&value, 1)));
}

TensorId Emitter::Reinterpret(TensorId id, const Quantization& quantization) const {
  if (graph[id].type.quantization == quantization) return id;
  Tensor twin = graph[id];
  twin.type.quantization = quantization;
  return twin.is_constant() ? graph.Add(std::move(twin)) : Apply(Alias(), {id}, twin.type);
}

TensorId Emitter::Converted(TensorId id, const TensorType& to) const {
  return id == kNoTensor || graph[id].type == to ? id : Apply(Convert(), {id}, to);
}

TensorId Emitter::Map(UnaryKind kind, TensorId x, Clamp clamp) const {
  return Apply(Unary(kind, clamp), {x}, type(x));
}

TensorId Emitter::Zip(BinaryKind kind, TensorId a, TensorId b) const {
  return Apply(Binary(kind), {a, b}, type(a));
}

TensorId Emitter::Reshaped(TensorId id, const Shape& dims) const {
  return Apply(Reshape(), {id, Dims(dims)}, type(id));
}

TensorId Emitter::Transposed(TensorId id, const std::vector<int32_t>& axes) const {
  TensorType result = type(id);
  if (int& axis = result.quantization.axis; result.is_per_channel()) {
    axis = static_cast<int>(std::ranges::find(axes, axis) - axes.begin());
  }
  return Apply(Transpose(), {id, Ints(axes)}, result);
}

}  // namespace nnferry
