#pragma once

#include "frontends/nnapi/builder.h"

namespace nnferry::nnapi {

// All that the front end knows about one operation.
struct Rule {
  int32_t code;
  std::string_view name;
  Signature signature;
  Status (*lower)(Builder&);
  // What the signature cannot say, and Android checks when the operation is added.
  Status (*check)(OperandTypes inputs, OperandTypes outputs) = nullptr;
  // The lowering writes one more output, the number of rows of the others that count.
  bool counts_rows = false;
};

// The first two members of a Rule.
#define NNFERRY_OPERATION(name) ANEURALNETWORKS_##name, #name

std::span<const Rule> ArithmeticRules();
std::span<const Rule> DetectionRules();
std::span<const Rule> ImageRules();
std::span<const Rule> MovementRules();
std::span<const Rule> RecurrentRules();

// Null for an unknown code.
const Rule* FindRule(int32_t code);

// The roles of the operation's inputs, or what is wrong with its operands.
Result<std::vector<Role>> CheckOperation(const Model& model, const Operation& operation);

// For a Rule's check. An unknown rank passes.
Status CheckKnownRank(std::string_view what, const OperandType& type, size_t least,
                      size_t greatest);
// That each operand has the scale and zero point of `model`.
Status CheckSameScale(OperandTypes operands, const OperandType& model);

}  // namespace nnferry::nnapi
