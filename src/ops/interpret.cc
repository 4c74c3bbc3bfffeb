#include "ops/interpret.h"

#include <algorithm>

#include "ops/shape_of.h"

namespace nnferry {
namespace {

bool ReadsData(const Node& node) { return node.As<ShapeOf>() == nullptr; }

bool HasData(const Input& input) {
  return !input.present() || input.data != nullptr || input.shape.elements() == 0;
}

Status CheckChannels(size_t index, const Input& input) {
  if (!input.present() || !input.type->is_per_channel()) return {};
  const Status status = Validate(Tensor{.type = *input.type, .shape = input.shape});
  if (!status) return Within(fmt::format("input {}", index), status.error());
  return {};
}

Result<Shapes> ApplyShapeRule(const Node& node, Inputs inputs) {
  for (size_t i = 0; i < inputs.size(); ++i) {
    NNF_TRY(CheckChannels(i, inputs[i]));
    if (node.op->ShapeNeedsValueOf(i) && !HasData(inputs[i])) {
      return Unsupported("its shape depends on the values of input {}, which only a run gives", i);
    }
  }
  Shapes shapes = NNF_TRY(node.op->InferShapes(inputs));
  if (shapes.size() != node.outputs.size()) {
    return Invalid("it has {} outputs, not {}", node.outputs.size(), shapes.size());
  }
  for (const Shape& shape : shapes) NNF_TRY(shape.Validate());
  return shapes;
}

// `outputs` come without data.
Result<std::vector<Buffer>> Evaluate(const Node& node, Inputs inputs, std::vector<Output> outputs) {
  std::vector<Buffer> buffers;
  for (Output& output : outputs) {
    Storage storage(output.byte_size());
    output.data = storage.data();
    buffers.emplace_back(std::move(storage));
  }
  const Storage scratch(node.op->ScratchBytes(inputs));
  const Status status = node.op->Evaluate(inputs, outputs, {scratch.data(), scratch.size()});
  if (!status) return Within(node.label, status.error());
  return buffers;
}

// What is known of each tensor of a graph, as its nodes are visited in order.
class Frame {
 public:
  Frame(const Graph& graph, std::span<const Value> inputs)
      : graph_(graph), values_(graph.tensors.size()) {
    for (size_t id = 0; id < values_.size(); ++id) {
      const Tensor& tensor = graph.tensors[id];
      if (tensor.is_constant() && tensor.shape) values_[id] = {*tensor.shape, tensor.data};
    }
    for (size_t i = 0; i < inputs.size(); ++i) values_[graph.inputs[i]] = inputs[i];
  }

  const std::optional<Value>& operator[](TensorId id) const { return values_[id]; }

  // Learns the outputs' shapes, and with `evaluate` their data, as far as the inputs are known.
  Status Visit(const Node& node, bool evaluate) {
    std::vector<Input> inputs(node.inputs.size());
    for (size_t i = 0; i < inputs.size(); ++i) {
      const TensorId id = node.inputs[i];
      if (id == kNoTensor) continue;
      const std::optional<Value>& value = values_[id];
      if (!value) return {};
      inputs[i] = {&graph_[id].type, value->shape, value->data.data()};
      if (value->data) continue;
      if (node.op->ShapeNeedsValueOf(i)) return {};
      evaluate = evaluate && !ReadsData(node);
    }
    const Shapes shapes = NNF_TRY(InferShapes(node, inputs));
    std::vector<Output> outputs;
    for (size_t i = 0; i < shapes.size(); ++i)
      outputs.push_back({&graph_[node.outputs[i]].type, shapes[i]});
    std::vector<Buffer> data(shapes.size());
    if (evaluate) data = NNF_TRY(Evaluate(node, inputs, std::move(outputs)));
    for (size_t i = 0; i < shapes.size(); ++i) values_[node.outputs[i]] = {shapes[i], data[i]};
    return {};
  }

 private:
  const Graph& graph_;
  std::vector<std::optional<Value>> values_;
};

// For each node, whether some shape depends on the values that it computes.
std::vector<bool> NodesThatShapesNeed(const Graph& graph) {
  std::vector<bool> tensors(graph.tensors.size());
  std::vector<bool> nodes(graph.nodes.size());
  for (size_t index = nodes.size(); index-- > 0;) {
    const Node& node = graph.nodes[index];
    nodes[index] = std::any_of(node.outputs.begin(), node.outputs.end(),
                               [&](TensorId id) { return static_cast<bool>(tensors[id]); });
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      const bool needed = node.op->ShapeNeedsValueOf(i) || (nodes[index] && ReadsData(node));
      if (needed && node.inputs[i] != kNoTensor) tensors[node.inputs[i]] = true;
    }
  }
  return nodes;
}

}  // namespace

Result<Shapes> InferShapes(const Node& node, Inputs inputs) {
  Result<Shapes> shapes = ApplyShapeRule(node, inputs);
  if (!shapes) return Within(node.label, shapes.error());
  return shapes;
}

bool IsFoldable(const Graph& graph, const Node& node) {
  return !ReadsData(node) || std::all_of(node.inputs.begin(), node.inputs.end(), [&](TensorId id) {
    return id == kNoTensor || graph[id].is_constant();
  });
}

Result<std::vector<Buffer>> EvaluateNode(const Graph& graph, const Node& node) {
  return Evaluate(node, graph.InputsOf(node), graph.OutputsOf(node));
}

Value ValueOf(const Input& input) {
  return {input.shape, Buffer::Borrow(std::span(input.as<std::byte>(), input.byte_size()))};
}

void CopyOut(std::span<const Value> values, Outputs outputs) {
  for (size_t i = 0; i < outputs.size(); ++i) {
    std::copy_n(values[i].data.data(), outputs[i].byte_size(), outputs[i].as<std::byte>());
  }
}

Result<std::vector<Value>> Interpret(const Graph& graph, std::span<const Value> inputs) {
  Frame frame(graph, inputs);
  for (const Node& node : graph.nodes) NNF_TRY(frame.Visit(node, true));
  std::vector<Value> outputs;
  outputs.reserve(graph.outputs.size());
  for (const TensorId id : graph.outputs) outputs.push_back(frame[id].value_or(Value()));
  return outputs;
}

Result<KnownShapes> PredictShapes(const Graph& graph, std::span<const Shape> inputs) {
  std::vector<Value> values;
  for (const Shape& shape : inputs) values.push_back({shape});
  Frame frame(graph, values);
  const std::vector<bool> needed = NodesThatShapesNeed(graph);
  for (size_t i = 0; i < needed.size(); ++i) NNF_TRY(frame.Visit(graph.nodes[i], needed[i]));
  KnownShapes shapes;
  for (const TensorId id : graph.outputs) {
    const std::optional<Value>& value = frame[id];
    shapes.push_back(value ? std::optional(value->shape) : std::nullopt);
  }
  return shapes;
}

}  // namespace nnferry
