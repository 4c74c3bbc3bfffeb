#include "ops/composite.h"

#include <algorithm>

#include "ops/interpret.h"
#include "ops/operands.h"

namespace nnferry {

Status Composite::Expand(Graph& graph, const Node& node) const {
  const size_t first = graph.nodes.size();
  Emitter emitter{graph, node.label, node.inputs, node.outputs};
  const Status status = expansion_(emitter);
  if (!status) return Within(node.label, status.error());
  for (size_t i = first; i < graph.nodes.size(); ++i) NNF_TRY(Validate(graph, graph.nodes[i]));
  return {};
}

Status Composite::Check(Types inputs, Types outputs) const {
  return CheckArity(inputs, outputs,
                    {.required = 0, .optional = inputs.size(), .outputs = output_types_.size()});
}

bool Composite::ShapeNeedsValueOf(size_t input) const {
  return std::ranges::find(parameters_, input) != parameters_.end();
}

Result<Graph> Composite::Isolate(Inputs inputs) const {
  Graph graph;
  Node node;
  for (size_t i = 0; i < inputs.size(); ++i) {
    const Input& input = inputs[i];
    const TensorId id =
        input.present() ? graph.Add({.type = *input.type, .shape = input.shape}) : kNoTensor;
    node.inputs.push_back(id);
    if (id == kNoTensor) continue;
    if (ShapeNeedsValueOf(i)) {
      graph[id].data = ValueOf(input).data;
    } else {
      graph.inputs.push_back(id);
    }
  }
  for (const TensorType& type : output_types_) node.outputs.push_back(graph.Add({.type = type}));
  graph.outputs = node.outputs;
  NNF_TRY(Expand(graph, node));
  return graph;
}

Result<Shapes> Composite::InferShapes(Inputs inputs) const {
  const Graph graph = NNF_TRY(Isolate(inputs));
  Shapes shapes;
  for (const TensorId id : graph.inputs) shapes.push_back(graph[id].shape.value());
  const KnownShapes predicted = NNF_TRY(PredictShapes(graph, shapes));
  shapes.clear();
  for (const std::optional<Shape>& shape : predicted) shapes.push_back(shape.value());
  return shapes;
}

Status Composite::Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> /*scratch*/) const {
  std::vector<Value> values;
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (inputs[i].present() && !ShapeNeedsValueOf(i)) values.push_back(ValueOf(inputs[i]));
  }
  const Graph graph = NNF_TRY(Isolate(inputs));
  CopyOut(NNF_TRY(Interpret(graph, values)), outputs);
  return {};
}

TensorId Defer(const Emitter& emitter, const std::vector<TensorId>& operands,
               const TensorType& result_type, std::function<Result<TensorId>(Emitter&)> expansion,
               std::vector<size_t> parameters) {
  auto yield = [expansion = std::move(expansion)](Emitter& e) -> Status {
    e.Yield(NNF_TRY(expansion(e)));
    return {};
  };
  return emitter.Apply(Composite(std::move(yield), {result_type}, std::move(parameters)), operands,
                       result_type);
}

}  // namespace nnferry
