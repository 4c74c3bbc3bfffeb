#include "ops/require.h"

#include "ops/operands.h"

namespace nnferry {

Status Require::Check(Types inputs, Types outputs) const {
  NNF_TRY(CheckArity(inputs, outputs, {.required = 2}));
  NNF_TRY(CheckType("the condition", *inputs[1], types::kBool));
  return CheckCopy("the output", *outputs[0], *inputs[0]);
}

Status Require::Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> /*scratch*/) const {
  const std::span condition(inputs[1].as<uint8_t>(), inputs[1].shape.elements());
  if (std::ranges::find(condition, 0) != condition.end()) return Invalid("the condition is false");
  std::copy_n(inputs[0].as<std::byte>(), inputs[0].byte_size(), outputs[0].as<std::byte>());
  return {};
}

}  // namespace nnferry
