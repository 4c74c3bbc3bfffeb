#include "frontends/tflite/call.h"
#include "frontends/tflite/rules.h"

namespace nnferry::tflite {
namespace {

// A handle is no tensor of ours: it stands for the name of a resource variable.

Status LowerHandle(Builder& b) {
  if (b.source.outputs.size() != 1) return Invalid("it should have one output");
  const std::string container = NNF_TRY(b.options.Text());
  const std::string name = NNF_TRY(b.options.Text());
  b.lowering.handles()[b.source.outputs[0]] =
      fmt::format("{}:{}/{}", container.size(), container, name);
  return {};
}

Result<std::string> VariableOf(Builder& b, size_t inputs, size_t outputs) {
  if (b.source.inputs.size() != inputs || b.source.outputs.size() != outputs) {
    return Invalid("it should have {} inputs and {} outputs", inputs, outputs);
  }
  const auto handle = b.lowering.handles().find(b.source.inputs[0]);
  if (handle == b.lowering.handles().end()) return Unsupported("its variable is not a known one");
  return handle->second;
}

Status LowerRead(Builder& b) {
  const std::string name = NNF_TRY(VariableOf(b, 1, 1));
  b.outputs = {NNF_TRY(b.lowering.Import(b.source.outputs[0]))};
  const Shape shape = b.lowering.declared_shape(b.outputs[0]);
  return Give(b, b.lowering.state().Read(name, b.output_type(), shape));
}

Status LowerAssign(Builder& b) {
  const std::string name = NNF_TRY(VariableOf(b, 2, 0));
  const TensorId value = NNF_TRY(b.lowering.Latest(b.source.inputs[1]));
  b.lowering.state().Write(name, value, b.lowering.declared_shape(value));
  return {};
}

// What it assigns, once, is the variables' initial values.
Status LowerCallOnce(Builder& b) {
  Call call = NNF_TRY(Call::Apart(b, NNF_TRY(b.options.Int()), {}));
  Graph& graph = call.lowering->graph();
  const State::Entries& assigned = call.lowering->state().entries();
  for (const auto& [name, entry] : assigned) {
    if (entry.first != kNoTensor) return Unsupported("its subgraph reads a variable");
    graph.outputs.push_back(entry.last);
  }
  NNF_TRY(Validate(graph));
  const std::vector<Value> values = NNF_TRY(Interpret(graph, {}));
  auto value = values.end() - std::ssize(assigned);
  for (const auto& [name, entry] : assigned) b.lowering.initial_values().emplace(name, *value++);
  return {};
}

Status LowerComposite(Builder& b) {
  NNF_TRY(b.options.Text());  // Its name.
  const Call call = NNF_TRY(Call::Inline(b, NNF_TRY(b.options.Int())));
  b.outputs = NNF_TRY(call.CallersResults(b));
  return Give(b, call.results);
}

// Makes each variable that either subgraph uses an operand and a result of the node, and of both
// subgraphs. A loop's condition gives no results but its verdict.
Status PassVariables(Builder& b, Call& first, Call& second, bool first_is_condition) {
  std::map<std::string, std::pair<TensorType, Shape>> used;
  for (const Call* call : {&first, &second}) {
    for (const auto& [name, entry] : call->lowering->state().entries()) {
      if (call == &first && first_is_condition && entry.first != entry.last) {
        return Unsupported("its condition changes a variable");
      }
      used.emplace(name, std::pair(call->lowering->graph()[entry.last].type, entry.shape));
    }
  }
  for (const auto& [name, declared] : used) {
    const auto& [type, shape] = declared;
    for (Call* call : {&first, &second}) {
      Graph& graph = call->lowering->graph();
      State& state = call->lowering->state();
      const TensorId last = state.Read(name, type, shape);
      const TensorId given = state.entries().at(name).first;
      graph.inputs.push_back(given != kNoTensor ? given : graph.Add({.type = type}));
      if (call != &first || !first_is_condition) graph.outputs.push_back(last);
    }
    b.inputs.push_back(b.lowering.state().Read(name, type, shape));
    b.outputs.push_back(b.graph.Add({.type = type}));
    b.lowering.state().Write(name, b.outputs.back(), shape);
  }
  return {};
}

// A node whose results may have any shape runs twice, so the declared shapes are tried first.

bool BranchesDiffer(const Call& first, const Call& second) {
  const KnownShapes one = first.PredictedShapes();
  const KnownShapes other = second.PredictedShapes();
  for (size_t i = 0; i < std::min(one.size(), other.size()); ++i) {
    if (!one[i] || one[i] != other[i]) return true;
  }
  return false;
}

// Where values decide a shape, the converter declares a dynamic axis if the loop changes it.
bool BodyChangesShapes(const Builder& b, const Call& body) {
  const Graph& graph = body.lowering->graph();
  const KnownShapes next = body.PredictedShapes();
  for (size_t i = 0; i < std::min(next.size(), body.argument_count); ++i) {
    const uint32_t loosened = graph[graph.outputs[i]].dynamic_axes & ~b[b.inputs[i]].dynamic_axes;
    if (next[i] ? *next[i] != body.input_shapes[i] : loosened != 0) return true;
  }
  return false;
}

Status LowerIf(Builder& b) {
  if (b.source.inputs.empty()) return Invalid("it has no condition");
  const std::span<const int32_t> arguments = b.source.inputs.subspan(1);
  Call then_branch = NNF_TRY(Call::Apart(b, NNF_TRY(b.options.Int()), arguments));
  Call else_branch = NNF_TRY(Call::Apart(b, NNF_TRY(b.options.Int()), arguments));
  b.inputs = NNF_TRY(TensorsAmong(b, b.source.inputs));
  b.outputs = NNF_TRY(then_branch.CallersResults(b));
  NNF_TRY(PassVariables(b, then_branch, else_branch, false));
  NNF_TRY(then_branch.Seal());
  NNF_TRY(else_branch.Seal());
  const bool is_dynamic = BranchesDiffer(then_branch, else_branch);
  return b.Finish(If(then_branch.TakeGraph(), else_branch.TakeGraph(), is_dynamic), b.inputs);
}

Status LowerWhile(Builder& b) {
  Call condition = NNF_TRY(Call::Apart(b, NNF_TRY(b.options.Int()), b.source.inputs));
  Call body = NNF_TRY(Call::Apart(b, NNF_TRY(b.options.Int()), b.source.inputs));
  b.inputs = NNF_TRY(TensorsAmong(b, b.source.inputs));
  b.outputs = NNF_TRY(body.CallersResults(b));
  NNF_TRY(PassVariables(b, condition, body, true));
  NNF_TRY(condition.Seal());
  NNF_TRY(body.Seal());
  const bool is_dynamic = BodyChangesShapes(b, body);
  return b.Finish(While(condition.TakeGraph(), body.TakeGraph(), is_dynamic), b.inputs);
}

constexpr BuiltinRule kRules[] = {
    {Code::ASSIGN_VARIABLE, {1, 0, 0, 0, LowerAssign, Trait::kControl}},
    {Code::CALL_ONCE, {1, 0, 0, 103, LowerCallOnce, Trait::kControl}},
    {Code::IF, {1, 0, 0, 92, LowerIf, Trait::kControl}},
    {Code::READ_VARIABLE, {1, 0, 0, 0, LowerRead, Trait::kControl}},
    {Code::STABLEHLO_COMPOSITE, {1, 0, 0, kLaterOptions + 21, LowerComposite, Trait::kControl}},
    {Code::VAR_HANDLE, {1, 0, 0, 111, LowerHandle, Trait::kControl}},
    {Code::WHILE, {1, 0, 0, 93, LowerWhile, Trait::kControl}},
};

}  // namespace

std::span<const BuiltinRule> ControlRules() { return kRules; }

}  // namespace nnferry::tflite
