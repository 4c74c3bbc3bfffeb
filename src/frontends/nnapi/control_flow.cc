#include "frontends/nnapi/control_flow.h"

#include <algorithm>

#include "frontends/nnapi/rules.h"

namespace nnferry::nnapi {
namespace {

// An operation's two models, and the operands after them.
struct Parts {
  static Result<Parts> Of(const Model& model, const Operation& operation) {
    const size_t first = operation.rule->code == ANEURALNETWORKS_IF ? 1 : 0;
    if (operation.inputs.size() < 3 || operation.outputs.empty()) {
      return Invalid("it needs at least 3 inputs and an output");
    }
    Parts parts{.first_value = first + 2};
    for (const size_t i : {0, 1}) {
      parts.models[i] = model[operation.inputs[first + i]].model.get();
      if (parts.models[i] == nullptr)
        return Invalid("input {} has not been set to a model", first + i);
    }
    parts.values = model.TypesOf(std::span(operation.inputs).subspan(parts.first_value));
    return parts;
  }

  std::array<const Model*, 2> models;
  size_t first_value;
  std::vector<const OperandType*> values;
};

Status CheckAgree(std::string_view what, OperandTypes inner, OperandTypes outer) {
  if (inner.size() != outer.size()) {
    return Invalid("a referenced model has {} {}s, not {}", inner.size(), what, outer.size());
  }
  for (size_t i = 0; i < inner.size(); ++i) {
    if (inner[i]->HasElementsOf(*outer[i]) && Combine(inner[i]->dims, outer[i]->dims)) continue;
    return Invalid("{} {} of a referenced model is {} with the scale {}, not {} with {}", what, i,
                   inner[i]->ToString(), inner[i]->scale, outer[i]->ToString(), outer[i]->scale);
  }
  return {};
}

Status CheckCondition(OperandTypes types) {
  if (types.size() == 1 && types[0]->code() == ANEURALNETWORKS_TENSOR_BOOL8 &&
      types[0]->dims == Dims{1}) {
    return {};
  }
  return Invalid("the condition must be one TENSOR_BOOL8 [1]");
}

bool AreSpecified(OperandTypes types) {
  return std::ranges::all_of(types, &OperandType::is_specified);
}

}  // namespace

bool IsControlFlow(const Operation& operation) {
  return operation.rule->code == ANEURALNETWORKS_IF ||
         operation.rule->code == ANEURALNETWORKS_WHILE;
}

Status CheckControlFlow(const Model& model, const Operation& operation) {
  const Parts parts = NNF_TRY(Parts::Of(model, operation));
  const auto outputs = model.TypesOf(operation.outputs);
  std::array<std::vector<const OperandType*>, 2> results;
  for (const size_t i : {0, 1}) {
    const Model& inner = *parts.models[i];
    NNF_TRY(CheckAgree("input", inner.TypesOf(inner.inputs()), parts.values));
    results[i] = inner.TypesOf(inner.outputs());
  }
  if (operation.rule->code == ANEURALNETWORKS_IF) {
    NNF_TRY(CheckCondition(model.TypesOf(std::span(operation.inputs).first(1))));
    NNF_TRY(CheckAgree("output", results[0], outputs));
    return CheckAgree("output", results[1], outputs);
  }
  NNF_TRY(CheckCondition(results[0]));
  const OperandTypes next = results[1];
  if (next.size() < outputs.size() || next.size() > parts.values.size()) {
    return Invalid("the body has {} outputs, not {} to {}", next.size(), outputs.size(),
                   parts.values.size());
  }
  NNF_TRY(CheckAgree("output", next.first(outputs.size()), outputs));
  const Model& body = *parts.models[1];
  return CheckAgree("output", next, body.TypesOf(std::span(body.inputs()).first(next.size())));
}

Status LowerControlFlow(const Model& model, const Operation& operation, const Emitter& e,
                        FunctionRef<Result<Subgraph>(const Model&)> lower) {
  const Parts parts = NNF_TRY(Parts::Of(model, operation));
  const Subgraph first = NNF_TRY(lower(*parts.models[0]));
  const Subgraph second = NNF_TRY(lower(*parts.models[1]));
  std::vector<TensorId> values(e.inputs.begin() + static_cast<int>(parts.first_value),
                               e.inputs.end());
  if (std::ranges::count(values, kNoTensor) > 0) return Invalid("its operands cannot be omitted");
  const auto results = [&](size_t i) {
    return parts.models[i]->TypesOf(parts.models[i]->outputs());
  };

  if (operation.rule->code == ANEURALNETWORKS_IF) {
    values.insert(values.begin(), e.inputs[0]);
    const auto same = [](const OperandType* a, const OperandType* b) { return a->dims == b->dims; };
    auto stated = model.TypesOf(operation.outputs);
    if (!AreSpecified(stated) && std::ranges::equal(results(0), results(1), same)) {
      stated = results(0);
    }
    If op(first, second, !AreSpecified(stated));
    if (AreSpecified(stated)) {
      op.declared.emplace();
      for (const OperandType* type : stated) op.declared->push_back(NNF_TRY(type->shape()));
    }
    return e.Finish(std::move(op), values);
  }
  // The IR's body gives every value, and its loop has an output for each.
  auto body = std::make_shared<Graph>(*second);
  body->outputs.insert(body->outputs.end(), body->inputs.begin() + std::ssize(body->outputs),
                       body->inputs.end());
  std::vector<TensorId> outputs = e.outputs;
  while (outputs.size() < values.size())
    outputs.push_back(e.graph.Add({.type = e.type(values[outputs.size()])}));
  const Model& declared = *parts.models[1];
  const bool fixed =
      AreSpecified(results(1)) &&
      AreSpecified(declared.TypesOf(std::span(declared.inputs()).first(declared.outputs().size())));
  e.AddNode(std::make_shared<While>(first, std::move(body), !fixed), values, outputs);
  return {};
}

}  // namespace nnferry::nnapi
