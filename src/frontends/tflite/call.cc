#include "frontends/tflite/call.h"

#include "frontends/tflite/list_updates.h"
#include "ops/reshape.h"

namespace nnferry::tflite {
namespace {

Status Bind(Builder& b, Call& call, int32_t argument, int32_t parameter, bool is_inline) {
  Lowering& inner = *call.lowering;
  if (b.lowering.handles().contains(argument)) {
    inner.handles()[parameter] = b.lowering.handles()[argument];
    return {};
  }
  inner.MarkInput(parameter);
  const TensorId given = NNF_TRY(b.lowering.Latest(argument));
  const TensorId id = NNF_TRY(inner.Import(parameter));
  if (is_inline) {
    b.AddNode(std::make_shared<Alias>(), {given}, {id});
    return {};
  }
  // Converters may leave the shapes inside a subgraph undeclared, or as placeholders.
  const Shape& outside = b.lowering.declared_shape(given);
  call.input_shapes.push_back(outside.rank() > 0 ? outside : inner.declared_shape(id));
  inner.graph().inputs.push_back(id);
  ++call.argument_count;
  return {};
}

Result<Call> Lower(Builder& b, int32_t index, std::span<const int32_t> arguments, bool is_inline) {
  Call call{.subgraph = NNF_TRY(b.lowering.source().GetSubgraph(index))};
  const SourceSubgraph& subgraph = call.subgraph;
  call.lowering = NNF_TRY(b.lowering.Nested(subgraph, index, is_inline));
  Lowering& inner = *call.lowering;
  if (arguments.size() != subgraph.inputs.size()) {
    return Invalid("it takes {} inputs, not {}", subgraph.inputs.size(), arguments.size());
  }
  for (size_t i = 0; i < arguments.size(); ++i) {
    NNF_TRY(Bind(b, call, arguments[i], subgraph.inputs[i], is_inline));
  }
  for (int32_t op = 0; op < subgraph.operator_count; ++op) NNF_TRY(inner.Lower(op));
  for (const int32_t output : subgraph.outputs) {
    if (!inner.handles().contains(output)) call.results.push_back(NNF_TRY(inner.Latest(output)));
  }
  return call;
}

}  // namespace

Result<std::vector<TensorId>> TensorsAmong(Builder& b, std::span<const int32_t> operands) {
  std::vector<TensorId> ids;
  for (const int32_t index : operands) {
    if (!b.lowering.handles().contains(index)) ids.push_back(NNF_TRY(b.lowering.Latest(index)));
  }
  return ids;
}

Result<Call> Call::Apart(Builder& b, int32_t index, std::span<const int32_t> arguments) {
  Result<Call> call = Lower(b, index, arguments, false);
  if (!call) return Within(fmt::format("subgraph {}", index), call.error());
  call->lowering->graph().outputs = call->results;
  return call;
}

Result<Call> Call::Inline(Builder& b, int32_t index) {
  return Lower(b, index, b.source.inputs, true);
}

Result<std::vector<TensorId>> Call::CallersResults(Builder& b) const {
  const std::span<const int32_t> outputs = b.source.outputs;
  if (outputs.size() != subgraph.outputs.size()) {
    return Invalid("it has {} outputs, but its subgraph has {}", outputs.size(),
                   subgraph.outputs.size());
  }
  for (size_t i = 0; i < outputs.size(); ++i) {
    const auto handle = lowering->handles().find(subgraph.outputs[i]);
    if (handle != lowering->handles().end()) b.lowering.handles()[outputs[i]] = handle->second;
  }
  return TensorsAmong(b, outputs);
}

Status Call::Seal() {
  lowering->DefineEmptyConstants();
  Graph& graph = lowering->graph();
  // The variables follow the arguments, in the order of their names.
  for (const auto& [name, entry] : lowering->state().entries()) {
    const auto initial = lowering->initial_values().find(name);
    input_shapes.push_back(initial == lowering->initial_values().end() ? entry.shape
                                                                       : initial->second.shape);
  }
  NNF_TRY(Validate(graph));
  RecogniseListUpdates(graph);
  return {};
}

KnownShapes Call::PredictedShapes() const {
  return PredictShapes(lowering->graph(), input_shapes).value_or(KnownShapes());
}

}  // namespace nnferry::tflite
