#include "ops/control_flow.h"

#include "base/time_limits.h"
#include "ops/operands.h"

namespace nnferry {
namespace {

constexpr std::string_view kThen = "the then-branch";
constexpr std::string_view kElse = "the else-branch";
constexpr std::string_view kCondition = "the condition";
constexpr std::string_view kBody = "the body";

template <typename T>
Result<T> In(std::string_view subgraph, Result<T> result) {
  if (!result) return Within(subgraph, result.error());
  return result;
}

Status CheckEnds(std::string_view what, const Graph& graph, const std::vector<TensorId>& ends,
                 Types operands) {
  if (ends.size() != operands.size()) {
    return Invalid("it has {} {}s, not {}", ends.size(), what, operands.size());
  }
  for (size_t i = 0; i < ends.size(); ++i) {
    NNF_TRY(CheckCopy(fmt::format("{} {}", what, i), graph[ends[i]].type, *operands[i],
                      types::kAny | types::kPerChannel));
  }
  return {};
}

Status CheckSubgraph(const Graph& graph, Types inputs, Types outputs) {
  if (!graph.variables.empty()) return Unsupported("a subgraph cannot have variables");
  NNF_TRY(Validate(graph));
  NNF_TRY(CheckEnds("input", graph, graph.inputs, inputs));
  return CheckEnds("output", graph, graph.outputs, outputs);
}

Shapes ShapesOf(Inputs inputs) {
  Shapes shapes;
  for (const Input& input : inputs) shapes.push_back(input.shape);
  return shapes;
}

std::vector<Value> ValuesOf(Inputs inputs) {
  std::vector<Value> values;
  for (const Input& input : inputs) values.push_back(ValueOf(input));
  return values;
}

Status CheckBranchesAgree(size_t index, const Shape& one, const Shape& other) {
  if (one == other) return {};
  return Unsupported("output {} is {} in one branch and {} in the other", index, one, other);
}

Status CheckInvariant(size_t index, const Shape& before, const Shape& after) {
  if (before == after) return {};
  return Unsupported("the body changes the shape of value {} from {} to {}", index, before, after);
}

Result<bool> Holds(const Graph& condition, std::span<const Value> values) {
  const Value verdict = NNF_TRY(In(kCondition, Interpret(condition, values))).front();
  NNF_TRY(CheckElements(kCondition, verdict.shape, 1));
  return verdict.data.as<uint8_t>()[0] != 0;
}

}  // namespace

ControlFlow::ControlFlow(const Graph& first, const Graph& second, bool is_dynamic)
    : is_dynamic_(is_dynamic) {
  for (const Graph* graph : {&first, &second}) {
    for (const Node& node : graph->nodes) {
      ++nested_nodes_;
      const auto* inner = node.As<ControlFlow>();
      if (inner == nullptr) continue;
      nesting_ = std::max(nesting_, inner->nesting_ + 1);
      nested_nodes_ += std::min(inner->nested_nodes_, kMaxNodes);
    }
  }
}

Result<Shapes> ControlFlow::InferShapes(Inputs inputs) const {
  if (!is_dynamic_) return FixedShapes(inputs);
  const std::vector<Value> results = NNF_TRY(Run(inputs));
  Shapes shapes;
  for (const Value& result : results) shapes.push_back(result.shape);
  return shapes;
}

Status ControlFlow::Evaluate(Inputs inputs, Outputs outputs,
                             std::span<std::byte> /*scratch*/) const {
  const std::vector<Value> results = NNF_TRY(Run(inputs));
  for (size_t i = 0; i < outputs.size(); ++i) {
    NNF_TRY(CheckBranchesAgree(i, results[i].shape, outputs[i].shape));
  }
  CopyOut(results, outputs);
  return {};
}

Status ControlFlow::CheckLimits() const {
  if (nesting_ > kMaxNesting) {
    return Unsupported("subgraphs nest {} deep, above the limit of {}", nesting_, kMaxNesting);
  }
  if (nested_nodes_ > kMaxNodes) {
    return Unsupported("its subgraphs are above the limit of {} nodes", kMaxNodes);
  }
  return {};
}

std::string_view If::name() const { return "If"; }

Status If::Check(Types inputs, Types outputs) const {
  NNF_TRY(CheckLimits());
  NNF_TRY(CheckArity(inputs, outputs,
                     {.required = std::max<size_t>(inputs.size(), 1), .outputs = outputs.size()}));
  NNF_TRY(CheckType(kCondition, *inputs[0], types::kBool));
  NNF_TRY(In(kThen, CheckSubgraph(*then_branch, inputs.subspan(1), outputs)));
  return In(kElse, CheckSubgraph(*else_branch, inputs.subspan(1), outputs));
}

Result<Shapes> If::FixedShapes(Inputs inputs) const {
  NNF_TRY(CheckElements(kCondition, inputs[0].shape, 1));
  if (declared) return *declared;
  const Shapes arguments = ShapesOf(inputs.subspan(1));
  const KnownShapes if_true = NNF_TRY(In(kThen, PredictShapes(*then_branch, arguments)));
  const KnownShapes if_false = NNF_TRY(In(kElse, PredictShapes(*else_branch, arguments)));
  Shapes shapes;
  for (size_t i = 0; i < if_true.size(); ++i) {
    const std::optional<Shape>& known = if_true[i] ? if_true[i] : if_false[i];
    if (!known)
      return Unsupported("the shape of output {} depends on values that only a run gives", i);
    NNF_TRY(CheckBranchesAgree(i, *known, if_false[i].value_or(*known)));
    shapes.push_back(*known);
  }
  return shapes;
}

Result<std::vector<Value>> If::Run(Inputs inputs) const {
  NNF_TRY(CheckElements(kCondition, inputs[0].shape, 1));
  const bool holds = *inputs[0].as<uint8_t>() != 0;
  return In(holds ? kThen : kElse,
            Interpret(holds ? *then_branch : *else_branch, ValuesOf(inputs.subspan(1))));
}

std::string_view While::name() const { return "While"; }

Status While::Check(Types inputs, Types outputs) const {
  NNF_TRY(CheckLimits());
  NNF_TRY(CheckArity(inputs, outputs, {.required = inputs.size(), .outputs = inputs.size()}));
  for (size_t i = 0; i < inputs.size(); ++i) {
    NNF_TRY(CheckCopy(fmt::format("output {}", i), *outputs[i], *inputs[i],
                      types::kAny | types::kPerChannel));
  }
  const TensorType verdict{DataType::kBool};
  NNF_TRY(In(kCondition, CheckSubgraph(*condition, inputs, std::array{&verdict})));
  return In(kBody, CheckSubgraph(*body, inputs, outputs));
}

Result<Shapes> While::FixedShapes(Inputs inputs) const {
  Shapes shapes = ShapesOf(inputs);
  const std::optional<Shape> verdict =
      NNF_TRY(In(kCondition, PredictShapes(*condition, shapes))).front();
  if (verdict) NNF_TRY(CheckElements(kCondition, *verdict, 1));
  const KnownShapes next = NNF_TRY(In(kBody, PredictShapes(*body, shapes)));
  for (size_t i = 0; i < shapes.size(); ++i)
    NNF_TRY(CheckInvariant(i, shapes[i], next[i].value_or(shapes[i])));
  return shapes;
}

Result<std::vector<Value>> While::Run(Inputs inputs) const {
  const auto start = TimeLimits::Clock::now();
  std::vector<Value> values = ValuesOf(inputs);
  for (;;) {
    const bool goes_on = NNF_TRY(Holds(*condition, values));
    if (!goes_on) return values;
    NNF_TRY(TimeLimits::CheckLoop(start));
    values = NNF_TRY(In(kBody, Interpret(*body, values)));
    for (size_t i = 0; i < values.size() && !ShapeNeedsValueOf(i); ++i) {
      NNF_TRY(CheckInvariant(i, inputs[i].shape, values[i].shape));
    }
  }
}

}  // namespace nnferry
