#include "ops/select.h"

#include <cstring>

#include "ops/operands.h"
#include "ops/rows.h"

namespace nnferry {
namespace {

// The condition's shape, as it is broadcast against values of this rank.
Shape ConditionShape(const Select& op, Shape condition, int rank) {
  if (!op.condition_picks_rows || condition.rank() != 1) return condition;
  while (condition.rank() < rank) condition.push_back(1);
  return condition;
}

}  // namespace

std::string_view Select::name() const { return "Select"; }

Status Select::Check(Types inputs, Types outputs) const {
  NNF_TRY(CheckArity(inputs, outputs, {.required = 3}));
  NNF_TRY(CheckType("the condition", *inputs[0], types::kBool));
  NNF_TRY(CheckType("the first choice", *inputs[1], types::kAny));
  NNF_TRY(CheckCopy("the second choice", *inputs[2], *inputs[1]));
  return CheckCopy("the output", *outputs[0], *inputs[1]);
}

Result<Shapes> Select::InferShapes(Inputs inputs) const {
  const Shape values = NNF_TRY(Broadcast(inputs[1].shape, inputs[2].shape));
  return Shapes{NNF_TRY(Broadcast(ConditionShape(*this, inputs[0].shape, values.rank()), values))};
}

Status Select::Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> /*scratch*/) const {
  const Shape& shape = outputs[0].shape;
  const Rows rows(
      shape, {BroadcastStrides(ConditionShape(*this, inputs[0].shape, shape.rank()), shape),
              BroadcastStrides(inputs[1].shape, shape), BroadcastStrides(inputs[2].shape, shape)});
  VisitSize(outputs[0].type->element_size(), [&](auto size) {
    rows.ForEach([&](int64_t start, const Rows::Strides& at) {
      for (int64_t i = 0; i < rows.length(); ++i) {
        const size_t chosen = inputs[0].as<uint8_t>()[at[0].From(i).offset] != 0 ? 1 : 2;
        std::memcpy(outputs[0].as<std::byte>() + (start + i) * size,
                    inputs[chosen].as<std::byte>() + at[chosen].From(i).offset * size, size);
      }
    });
  });
  return {};
}

}  // namespace nnferry
