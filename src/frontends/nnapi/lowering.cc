#include "frontends/nnapi/lowering.h"

#include <unordered_map>

#include "frontends/nnapi/control_flow.h"
#include "frontends/nnapi/rules.h"
#include "ops/composite.h"
#include "ops/convert.h"
#include "ops/elements.h"
#include "ops/operands.h"
#include "ops/reshape.h"
#include "ops/slice.h"

namespace nnferry::nnapi {
namespace {

using Source = Operand::Source;
// A model that several operations run is lowered once.
using Subgraphs = std::unordered_map<const Model*, Subgraph>;

bool IsHalf(const OperandType& type) { return type.info->data_type == DataType::kFloat16; }

Result<Tensor> Import(uint32_t index, const Operand& operand) {
  const TensorType declared = operand.type.tensor_type();
  Tensor tensor{.name = fmt::format("operand {}", index),
                .type = IsHalf(operand.type) ? TensorType{} : declared};
  const bool has_shape = operand.source == Source::kConstant ||
                         (operand.source == Source::kInput && operand.type.is_specified());
  if (has_shape) tensor.shape = NNF_TRY(operand.type.shape());
  if (operand.source != Source::kConstant) return tensor;
  tensor.data = operand.value;
  if (IsHalf(operand.type)) {
    Storage floats(tensor.byte_size());
    Load({&declared, {}, operand.value.data()}, {},
         std::span(floats.as<float>(), floats.size() / sizeof(float)));
    tensor.data = Buffer(std::move(floats));
  }
  return tensor;
}

// The shapes that an operand may have.
Result<std::optional<Shape>> Pattern(const OperandType& type) {
  if (type.dims.empty() || type.dims.size() > kMaxRank) return std::nullopt;
  Shape shape = NNF_TRY(type.shape());
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (shape[axis] == 0) shape[axis] = kAnyLength;
  }
  return shape;
}

Status ApplyRule(const Model& model, const Operation& operation, const Emitter& e) {
  const auto inputs = model.TypesOf(operation.inputs);
  const auto outputs = model.TypesOf(operation.outputs);
  Builder builder{e, inputs, outputs};
  return operation.rule->lower(builder);
}

// Any scalar may be computed by the model, and then the lowering waits for its value.
Status ApplyRuleWhenReady(const Model& model, const Operation& operation, const Emitter& e) {
  std::vector<size_t> parameters;
  bool ready = true;
  for (size_t i = 0; i < e.inputs.size(); ++i) {
    if (!operation.roles[i].is_parameter || e.inputs[i] == kNoTensor) continue;
    parameters.push_back(i);
    ready = ready && e[e.inputs[i]].is_constant();
  }
  if (ready) return ApplyRule(model, operation, e);

  // Lists that decide shapes, such as axes, must then be known too.
  for (size_t i = 0; i < e.inputs.size(); ++i) {
    if (operation.roles[i].is_list && e.inputs[i] != kNoTensor) parameters.push_back(i);
  }
  const auto expand = [owner = model.shared_from_this(), &operation](Emitter& inner) {
    return ApplyRule(*owner, operation, inner);
  };
  return e.Finish(Composite(expand, e.TypesOfOutputs(), parameters), e.inputs);
}

// The rows that count are cut from full-sized outputs, so only a new count needs a new plan.
Status ApplyCountingRule(const Model& model, const Operation& operation, const Emitter& e) {
  Emitter padded = e;
  for (TensorId& id : padded.outputs) id = e.graph.Add({.type = e.type(id)});
  const TensorId count = padded.outputs.emplace_back(e.graph.Add({.type = {DataType::kInt32}}));
  NNF_TRY(ApplyRuleWhenReady(model, operation, padded));
  for (size_t i = 0; i < e.outputs.size(); ++i) {
    const std::vector<TensorId> operands = {padded.outputs[i], e.Ints({0}), count, e.Ints({1})};
    e.AddNode(std::make_shared<StridedSlice>(StridedSlice::Masks{}), operands, {e.outputs[i]});
  }
  return {};
}

Result<Graph> LowerInFloat32(const Model& model, const std::vector<bool>& omitted,
                             Subgraphs& subgraphs);

Status LowerOperation(const Model& model, const Operation& operation, const Emitter& e,
                      Subgraphs& subgraphs) {
  if (IsControlFlow(operation)) {
    return LowerControlFlow(model, operation, e, [&](const Model& inner) -> Result<Subgraph> {
      if (!subgraphs.contains(&inner)) {
        auto graph = std::make_shared<const Graph>(NNF_TRY(LowerInFloat32(inner, {}, subgraphs)));
        subgraphs[&inner] = std::move(graph);
      }
      return subgraphs[&inner];
    });
  }
  for (size_t i = 0; i < e.inputs.size(); ++i) {
    if (e.inputs[i] == kNoTensor && !operation.roles[i].is_optional) {
      return Invalid("input {} cannot be omitted", i);
    }
  }
  return (operation.rule->counts_rows ? ApplyCountingRule : ApplyRuleWhenReady)(model, operation,
                                                                                e);
}

Result<Graph> LowerInFloat32(const Model& model, const std::vector<bool>& omitted,
                             Subgraphs& subgraphs) {
  Graph graph;
  std::vector<TensorId> ids;
  for (uint32_t index = 0; index < model.operand_count(); ++index) {
    Result<Tensor> tensor = Import(index, model[index]);
    if (!tensor) return Within(fmt::format("operand {}", index), tensor.error());
    const TensorId id = graph.Add(*std::move(tensor));
    const Source source = model[index].source;
    ids.push_back(source == Source::kOmitted || source == Source::kModel ? kNoTensor : id);
  }
  for (size_t i = 0; i < model.inputs().size(); ++i) {
    TensorId& id = ids[model.inputs()[i]];
    if (i < omitted.size() && omitted[i]) id = kNoTensor;
    if (id != kNoTensor) graph.inputs.push_back(id);
  }
  graph.outputs.assign(model.outputs().begin(), model.outputs().end());
  for (const size_t index : model.run_order()) {
    const Operation& operation = model.operations()[index];
    Emitter e{graph, operation.label};
    for (const uint32_t output : operation.outputs)
      e.outputs.push_back(graph.Add(graph.tensors[output]));
    for (const uint32_t input : operation.inputs) e.inputs.push_back(ids[input]);
    const Status status = LowerOperation(model, operation, e, subgraphs);
    if (!status) return Within(operation.label, status.error());
    for (size_t i = 0; i < e.outputs.size(); ++i) {
      const TensorId operand = ids[operation.outputs[i]];
      e.AddNode(std::make_shared<Alias>(NNF_TRY(Pattern(model[operand].type))), {e.outputs[i]},
                {operand});
    }
  }
  return graph;
}

}  // namespace

Result<Graph> Lower(const Model& model, const std::vector<bool>& omitted) {
  Subgraphs subgraphs;
  Graph graph = NNF_TRY(LowerInFloat32(model, omitted, subgraphs));
  // A conversion goes by the name of the last operation that reads or writes its tensor.
  std::vector<const std::string*> labels(model.operand_count(), &model.operations().front().label);
  for (const Operation& operation : model.operations()) {
    for (const uint32_t index : operation.inputs) labels[index] = &operation.label;
  }
  for (const Operation& operation : model.operations()) {
    for (const uint32_t index : operation.outputs) labels[index] = &operation.label;
  }
  const auto half_of = [&](TensorId id) {
    return graph.Add({graph[id].name, {DataType::kFloat16}, graph[id].shape});
  };
  std::vector<Node> entries;
  for (TensorId& id : graph.inputs) {
    if (!IsHalf(model[id].type)) continue;
    entries.push_back({std::make_shared<Convert>(), {half_of(id)}, {id}, *labels[id]});
    graph[id].shape.reset();
    id = entries.back().inputs[0];
  }
  graph.nodes.insert(graph.nodes.begin(), entries.begin(), entries.end());
  for (TensorId& id : graph.outputs) {
    if (!IsHalf(model[id].type)) continue;
    graph.nodes.push_back({std::make_shared<Convert>(), {id}, {half_of(id)}, *labels[id]});
    id = graph.nodes.back().outputs[0];
  }
  return graph;
}

}  // namespace nnferry::nnapi
