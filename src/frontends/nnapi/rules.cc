#include "frontends/nnapi/rules.h"

#include "frontends/nnapi/control_flow.h"

namespace nnferry::nnapi {
namespace {

Status LowerOem(Builder& /*b*/) { return Unsupported("no device runs OEM operations"); }

// Those whose operands no signature describes.
constexpr Rule kIrregular[] = {
    {NNFERRY_OPERATION(IF)},
    {NNFERRY_OPERATION(WHILE)},
    {kOemOperation, "OEM_OPERATION", {}, LowerOem},
};

}  // namespace

const Rule* FindRule(int32_t code) {
  for (const std::span<const Rule> rules :
       {ImageRules(), ArithmeticRules(), MovementRules(), RecurrentRules(), DetectionRules(),
        std::span<const Rule>(kIrregular)}) {
    for (const Rule& rule : rules) {
      if (rule.code == code) return &rule;
    }
  }
  return nullptr;
}

Result<std::vector<Role>> CheckOperation(const Model& model, const Operation& operation) {
  const Rule& rule = *operation.rule;
  if (rule.signature.pattern.empty()) {
    if (IsControlFlow(operation)) NNF_TRY(CheckControlFlow(model, operation));
    return std::vector<Role>(operation.inputs.size());
  }
  const auto inputs = model.TypesOf(operation.inputs);
  const auto outputs = model.TypesOf(operation.outputs);
  std::vector<Role> roles = NNF_TRY(Match(rule.signature, inputs, outputs));
  if (rule.check != nullptr) NNF_TRY(rule.check(inputs, outputs));
  return roles;
}

Status CheckKnownRank(std::string_view what, const OperandType& type, size_t least,
                      size_t greatest) {
  const size_t rank = type.dims.size();
  if (rank == 0 || (rank >= least && rank <= greatest)) return {};
  if (least == greatest)
    return Invalid("{} is {}, but must have rank {}", what, type.ToString(), least);
  return Invalid("{} is {}, but must have rank {} to {}", what, type.ToString(), least, greatest);
}

Status CheckSameScale(OperandTypes operands, const OperandType& model) {
  for (const OperandType* type : operands) {
    if (type->tensor_type() == model.tensor_type()) continue;
    return Invalid("the scale {} and zero point {} must be {} and {}", type->scale,
                   type->zero_point, model.scale, model.zero_point);
  }
  return {};
}

}  // namespace nnferry::nnapi
