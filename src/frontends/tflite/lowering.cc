#include "frontends/tflite/lowering.h"

#include <algorithm>

#include "frontends/tflite/operators.h"
#include "frontends/tflite/tensors.h"
#include "ops/control_flow.h"
#include "ops/indexing.h"

namespace nnferry::tflite {
namespace {

using Trait = OperatorRule::Trait;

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

bool IsHalf(const Graph& graph, TensorId id) {
  return id != kNoTensor && graph[id].type.data_type == DataType::kFloat16;
}

}  // namespace

Lowering::Lowering(Source& source)
    : source_(source), model_(std::make_shared<Model>()), scope_(std::make_shared<Scope>()) {}

Result<std::unique_ptr<Lowering>> Lowering::Nested(const SourceSubgraph& subgraph, int32_t index,
                                                   bool is_inline) {
  if (depth_ == kMaxNesting) {
    return Unsupported("subgraphs nest deeper than the limit of {}", kMaxNesting);
  }
  model_->nested_operators += 1 + subgraph.operator_count;
  if (model_->nested_operators > kMaxNodes) {
    return Unsupported("its subgraphs are above the limit of {} nodes", kMaxNodes);
  }
  auto nested = std::make_unique<Lowering>(*subgraph.source);
  nested->model_ = model_;
  if (is_inline) nested->scope_ = scope_;
  nested->depth_ = depth_ + 1;
  nested->subgraph_ = index;
  if (is_inline) nested->prefix_ = fmt::format("{}subgraph {}, ", prefix_, index);
  return nested;
}

Status Lowering::Lower(int32_t operator_index) {
  const Result<SourceOperator> op = source_.GetOperator(operator_index);
  if (!op) return Within(fmt::format("node {}", operator_index), op.error());
  const std::string label = prefix_ + LabelOf(operator_index, *op);

  const auto attempt = [&](bool through_float32) {
    std::vector<Node>& nodes = graph().nodes;
    const size_t first = nodes.size();
    Status status = Translate(operator_index, *op, label, through_float32);
    if (!status) status = Within(label, status.error());
    for (size_t i = first; status && i < nodes.size(); ++i) status = Validate(graph(), nodes[i]);
    if (!status) nodes.resize(first);
    return status;
  };
  // Operators move float16, but compute in float32.
  const Status status = attempt(false);
  return !status && HasHalfOperand(*op) ? attempt(true) : status;
}

bool Lowering::HasHalfOperand(const SourceOperator& op) const {
  const OperatorRule* rule = FindRule(op);
  const auto is_half = [&](int32_t index) {
    return ids_.contains(index) && IsHalf(graph(), ids_.at(index));
  };
  return rule != nullptr && rule->trait != Trait::kControl &&
         (std::ranges::any_of(op.inputs, is_half) || std::ranges::any_of(op.outputs, is_half));
}

Status Lowering::Translate(int32_t index, const SourceOperator& op, const std::string& label,
                           bool through_float32) {
  const OperatorRule* rule = FindRule(op);
  if (rule == nullptr) return Unsupported("this operator is not supported");
  if (op.version > rule->version) {
    return Unsupported("version {} is not supported, only up to {}", op.version, rule->version);
  }
  const std::unique_ptr<OptionReader> options = source_.GetOptions(index, rule->options_kind);
  Builder builder{{graph(), label}, *this, op, *options};
  if (rule->trait == Trait::kControl) return rule->lower(builder);

  NNF_TRY(CheckOperands(*rule, op));
  for (const int32_t input : op.inputs) {
    const TensorId id = input == kNoTensor ? kNoTensor : NNF_TRY(Latest(input));
    const TensorId scales = declared(id).block_scales;
    TensorId real = id;
    if (scales != kNoTensor && rule->trait != Trait::kReadsBlocks) {
      real = ScaleBlocks(builder, id, builder.Converted(scales));
    } else if (through_float32 && IsHalf(graph(), id)) {
      real = builder.Converted(id);
    }
    if (real != id) scope_->declarations[real].shape = declared_shape(id);
    builder.inputs.push_back(real);
  }
  if (rule->optional_inputs != OperatorRule::kVariadic) {
    builder.inputs.resize(rule->inputs + rule->optional_inputs, kNoTensor);
  }
  Emitter ending{graph(), label};
  for (const int32_t output : op.outputs) {
    const TensorId id = NNF_TRY(Import(output));
    if (graph()[id].is_constant()) return Invalid("it writes to constant '{}'", graph()[id].name);
    ending.outputs.push_back(id);
    ending.inputs.push_back(through_float32 && IsHalf(graph(), id) ? graph().Add({}) : id);
  }
  builder.outputs = ending.inputs;
  NNF_TRY(rule->lower(builder));
  for (size_t i = 0; i < ending.outputs.size(); ++i) {
    if (ending.inputs[i] != ending.outputs[i]) ending.Yield(ending.inputs[i], i);
  }
  return {};
}

Result<TensorId> Lowering::Import(int32_t tensor_index) {
  if (const auto known = ids_.find(tensor_index); known != ids_.end()) return known->second;
  if (tensor_index < 0 || static_cast<size_t>(tensor_index) >= source_.tensor_count()) {
    return Invalid("there is no tensor {}", tensor_index);
  }
  const Result<TensorId> id = Add(tensor_index);
  if (!id) return Within(fmt::format("tensor {}", tensor_index), id.error());
  return ids_[tensor_index] = *id;
}

Result<TensorId> Lowering::Latest(int32_t tensor_index) {
  const auto updated = updated_.find(tensor_index);
  return updated == updated_.end() ? Import(tensor_index) : updated->second;
}

void Lowering::Update(int32_t tensor_index, TensorId value) {
  const Shape shape = declared_shape(ids_.at(tensor_index));
  scope_->declarations[value].shape = shape;
  updated_[tensor_index] = value;
  const std::string name = LocalName(std::to_string(tensor_index));
  if (state().entries().contains(name)) state().Write(name, value, shape);
}

Status Lowering::Retype(int32_t tensor_index, DataType type) {
  SourceTensor given = NNF_TRY(source_.GetTensor(tensor_index));
  given.element = {type};
  const TensorId id = ids_.at(tensor_index);
  graph()[id] = NNF_TRY(TensorOf(given, declared_shape(id)));
  return {};
}

Result<TensorId> Lowering::Add(int32_t tensor_index) {
  SourceTensor given = NNF_TRY(source_.GetTensor(tensor_index));
  Declaration declaration{.shape = NNF_TRY(Shape::From(given.dims)),
                          .is_packed = given.element.packed_bits != 0};
  Tensor tensor = NNF_TRY(TensorOf(given, declaration.shape));
  if (given.blocks) {
    declaration.block_scales = graph().Add(NNF_TRY(BlockScalesOf(source_, *given.blocks, tensor)));
  }
  const bool is_state = given.is_variable && !inputs_.contains(tensor_index);
  const TensorId id = is_state ? state().Read(LocalName(std::to_string(tensor_index)), tensor.type,
                                              declaration.shape)
                               : graph().Add(std::move(tensor));
  scope_->declarations[id] = declaration;
  return id;
}

const Declaration& Lowering::declared(TensorId id) const {
  static const Declaration kNone;
  const auto found = scope_->declarations.find(id);
  return found == scope_->declarations.end() ? kNone : found->second;
}

void Lowering::DefineEmptyConstants() {
  Graph& graph = scope_->graph;
  std::vector<bool> written(graph.tensors.size());
  for (const TensorId id : graph.inputs) written[id] = true;
  for (const Variable& variable : graph.variables) written[variable.current] = true;
  for (const Node& node : graph.nodes) {
    for (const TensorId id : node.outputs) written[id] = true;
  }
  for (const auto& [id, declaration] : scope_->declarations) {
    if (written[id] || graph[id].is_constant() || declaration.shape.elements() != 0) continue;
    graph[id].shape = declaration.shape;
    graph[id].data = Buffer::Copy({});
  }
}

}  // namespace nnferry::tflite
