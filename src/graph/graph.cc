#include "graph/graph.h"

#include <utility>

namespace nnferry {
namespace {

std::string Describe(const Graph& graph, TensorId id) {
  return graph[id].name.empty() ? fmt::format("tensor {}", id)
                                : fmt::format("tensor '{}'", graph[id].name);
}

Status ValidateTensor(const Graph& graph, TensorId id) {
  if (id < 0 || id >= std::ssize(graph.tensors)) return Invalid("there is no tensor {}", id);
  const Status status = Validate(graph[id]);
  if (!status) return Within(Describe(graph, id), status.error());
  return {};
}

Status ValidateOperands(const Graph& graph, const Node& node) {
  std::vector<const TensorType*> inputs;
  std::vector<const TensorType*> outputs;
  for (const TensorId id : node.inputs) {
    if (id != kNoTensor) NNF_TRY(ValidateTensor(graph, id));
    inputs.push_back(id == kNoTensor ? nullptr : &graph[id].type);
  }
  for (const TensorId id : node.outputs) {
    NNF_TRY(ValidateTensor(graph, id));
    outputs.push_back(&graph[id].type);
  }
  return node.op->Check(inputs, outputs);
}

// Follows which tensors have a value, through a run of the graph.
class Definitions {
 public:
  explicit Definitions(const Graph& graph) : graph_(graph), written_(graph.tensors.size()) {}

  Status Write(TensorId id) {
    if (Has(id)) return Invalid("{} is written twice, or is a constant", Describe(graph_, id));
    written_[id] = true;
    return {};
  }

  Status Read(TensorId id) const {
    if (!Has(id)) return Invalid("{} is read before it is written", Describe(graph_, id));
    return {};
  }

  Status Run(const Node& node) {
    for (const TensorId id : node.inputs) {
      if (id != kNoTensor) NNF_TRY(Read(id));
    }
    for (const TensorId id : node.outputs) NNF_TRY(Write(id));
    return {};
  }

 private:
  bool Has(TensorId id) const { return written_[id] || graph_[id].is_constant(); }

  const Graph& graph_;
  std::vector<bool> written_;
};

Status ValidateVariable(const Graph& graph, const Variable& variable) {
  NNF_TRY(ValidateTensor(graph, variable.current));
  NNF_TRY(ValidateTensor(graph, variable.next));
  const Tensor& current = graph[variable.current];
  if (!current.shape || current.type != graph[variable.next].type ||
      current.type.is_per_channel() ||
      (variable.initial && std::cmp_not_equal(variable.initial.size(), current.byte_size()))) {
    return Invalid("variable {} needs one fixed shape and type", Describe(graph, variable.current));
  }
  return {};
}

}  // namespace

TensorId Graph::Add(Tensor tensor) {
  tensors.push_back(std::move(tensor));
  return static_cast<TensorId>(tensors.size() - 1);
}

TensorId Graph::AddConstant(TensorType type, const Shape& shape, Buffer data) {
  return Add({.type = std::move(type), .shape = shape, .data = std::move(data)});
}

std::vector<Input> Graph::InputsOf(const Node& node) const {
  std::vector<Input> operands(node.inputs.size());
  for (size_t i = 0; i < operands.size(); ++i) {
    if (node.inputs[i] == kNoTensor) continue;
    const Tensor& tensor = tensors[node.inputs[i]];
    operands[i] = {&tensor.type, tensor.shape.value(), tensor.data.data()};
  }
  return operands;
}

std::vector<Output> Graph::OutputsOf(const Node& node) const {
  std::vector<Output> operands;
  operands.reserve(node.outputs.size());
  for (const TensorId id : node.outputs) {
    operands.push_back({&tensors[id].type, tensors[id].shape.value()});
  }
  return operands;
}

Status Validate(const Graph& graph, const Node& node) {
  const Status status = ValidateOperands(graph, node);
  if (!status) return Within(node.label, status.error());
  return {};
}

Status Validate(const Graph& graph) {
  if (std::ssize(graph.nodes) > kMaxNodes) {
    return Unsupported("the model has {} nodes; the limit is {}", graph.nodes.size(), kMaxNodes);
  }
  Definitions definitions(graph);
  for (const TensorId id : graph.inputs) {
    NNF_TRY(ValidateTensor(graph, id));
    NNF_TRY(definitions.Write(id));
  }
  for (const Variable& variable : graph.variables) {
    NNF_TRY(ValidateVariable(graph, variable));
    NNF_TRY(definitions.Write(variable.current));
  }
  for (const Node& node : graph.nodes) {
    NNF_TRY(Validate(graph, node));
    const Status status = definitions.Run(node);
    if (!status) return Within(node.label, status.error());
  }
  for (const TensorId id : graph.outputs) {
    NNF_TRY(ValidateTensor(graph, id));
    NNF_TRY(definitions.Read(id));
  }
  for (const Variable& variable : graph.variables) NNF_TRY(definitions.Read(variable.next));
  return {};
}

}  // namespace nnferry
