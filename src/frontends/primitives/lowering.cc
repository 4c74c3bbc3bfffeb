#include "frontends/primitives/lowering.h"

#include "frontends/primitives/rules.h"
#include "ops/convert.h"
#include "ops/rearrange.h"

namespace nnferry::primitives {
namespace {

bool IsHalf(const Tensor& tensor) { return tensor.type.data_type == DataType::kFloat16; }

Node Conversion(TensorId from, TensorId to, const Tensor& tensor) {
  return {std::make_shared<Convert>(), {from}, {to}, fmt::format("tensor '{}'", tensor.name)};
}

}  // namespace

Result<TensorId> Lowering::Import(uint32_t index) {
  if (index >= declared_.size()) return Invalid("there is no tensor {}", index);
  if (ids_[index] != kNoTensor) return ids_[index];
  const Result<Tensor>& tensor = declared_[index];
  if (!tensor) return Within(fmt::format("tensor {}", index), tensor.error());
  if (tensor->is_constant() && !IsHalf(*tensor)) return ids_[index] = graph_.Add(*tensor);
  ids_[index] =
      graph_.Add({.name = tensor->name, .type = IsHalf(*tensor) ? TensorType() : tensor->type});
  if (tensor->is_constant())
    widenings_.push_back(Conversion(graph_.Add(*tensor), ids_[index], *tensor));
  return ids_[index];
}

Status Lowering::Translate(const Primitive& primitive) {
  Builder b{{graph_, primitive.label}, primitive.parameters};
  for (const uint32_t index : primitive.inputs) b.inputs.push_back(NNF_TRY(Import(index)));
  for (const uint32_t index : primitive.outputs) {
    const TensorId id = NNF_TRY(Import(index));
    const Tensor& tensor = *declared_[index];
    if (tensor.is_constant()) return Invalid("it writes to tensor {}, which is a constant", index);
    // The whole point of a cast to float16 may be its rounding.
    const bool rounds = IsHalf(tensor) && primitive.lower == RuleOf(OH_NN_OPS_CAST);
    // These models write [1] for a scalar, and then use it as a list.
    const bool single = tensor.shape == Shape{1} && tensor.dynamic_axes == 0;
    b.outputs.push_back(rounds || single ? graph_.Add({.type = rounds ? tensor.type : b.type(id)})
                                         : id);
  }
  NNF_TRY(primitive.lower(b));

  const std::vector<TensorId> results = b.outputs;
  for (size_t i = 0; i < results.size(); ++i) {
    b.outputs[i] = ids_[primitive.outputs[i]];
    if (results[i] == b.outputs[i]) continue;
    const bool single = declared_[primitive.outputs[i]]->shape == Shape{1};
    b.Yield(single ? AtLeastOneAxis(b, results[i]) : results[i], i);
  }
  return {};
}

Status Lowering::Add(const Primitive& primitive) {
  const size_t first = graph_.nodes.size();
  Status status = Translate(primitive);
  if (!status) status = Within(primitive.label, status.error());
  for (size_t i = first; status && i < graph_.nodes.size(); ++i) {
    status = Validate(graph_, graph_.nodes[i]);
  }
  if (!status) graph_.nodes.resize(first);
  return status;
}

Result<Graph> Lowering::Finish(std::span<const uint32_t> inputs,
                               std::span<const uint32_t> outputs) && {
  for (const uint32_t index : inputs) {
    TensorId id = NNF_TRY(Import(index));
    const Tensor& tensor = *declared_[index];
    if (IsHalf(tensor)) {
      widenings_.push_back(Conversion(graph_.Add(tensor), id, tensor));
      id = widenings_.back().inputs[0];
    }
    graph_[id] = tensor;
    graph_.inputs.push_back(id);
  }
  for (const uint32_t index : outputs) {
    TensorId id = NNF_TRY(Import(index));
    if (const Tensor& tensor = *declared_[index]; IsHalf(tensor)) {
      graph_.nodes.push_back(Conversion(id, graph_.Add({tensor.name, tensor.type}), tensor));
      id = graph_.nodes.back().outputs[0];
    }
    graph_.outputs.push_back(id);
  }
  graph_.nodes.insert(graph_.nodes.begin(), widenings_.begin(), widenings_.end());
  return std::move(graph_);
}

Result<Tensor> Declare(std::string name, TensorType type, std::span<const int32_t> dims,
                       Buffer data) {
  Tensor tensor{.name = std::move(name), .type = std::move(type), .data = std::move(data)};
  std::vector<int32_t> lengths(dims.begin(), dims.end());
  for (size_t axis = 0; axis < std::min<size_t>(lengths.size(), kMaxRank); ++axis) {
    if (lengths[axis] != -1) continue;
    lengths[axis] = 1;
    tensor.dynamic_axes |= 1U << axis;
  }
  tensor.shape = NNF_TRY(Shape::From(lengths));
  if (tensor.is_constant()) NNF_TRY(Validate(tensor));
  return tensor;
}

}  // namespace nnferry::primitives
