#include "ops/compare.h"

#include <functional>

#include "ops/operands.h"
#include "ops/rows.h"

namespace nnferry {
namespace {

using Kind = Compare::Kind;

template <typename T>
void Apply(Kind kind, std::span<const T> a, std::span<const T> b, uint8_t* results) {
  const auto map = [&](auto holds) {
    std::transform(a.begin(), a.end(), b.begin(), results, holds);
  };
  switch (kind) {
    case Kind::kLess:
      return map(std::less<T>());
    case Kind::kLessEqual:
      return map(std::less_equal<T>());
    case Kind::kGreater:
      return map(std::greater<T>());
    case Kind::kGreaterEqual:
      return map(std::greater_equal<T>());
    case Kind::kEqual:
      return map(std::equal_to<T>());
    case Kind::kNotEqual:
      return map(std::not_equal_to<T>());
  }
}

template <typename T>
void Run(Kind kind, Inputs inputs, const Output& output) {
  ForEachBroadcastRun<T>(inputs[0], inputs[1], output.shape,
                         [&](int64_t start, std::span<const T> a, std::span<const T> b) {
                           Apply(kind, a, b, output.as<uint8_t>() + start);
                         });
}

}  // namespace

std::string_view Compare::name() const {
  constexpr std::string_view kNames[] = {"Less",         "LessEqual", "Greater",
                                         "GreaterEqual", "Equal",     "NotEqual"};
  return kNames[static_cast<size_t>(kind)];
}

Status Compare::Check(Types inputs, Types outputs) const {
  NNF_TRY(CheckArity(inputs, outputs, {.required = 2}));
  NNF_TRY(CheckType("the first input", *inputs[0], types::kNumber | types::kBool));
  NNF_TRY(CheckAlike("the second input", *inputs[1], *inputs[0]));
  return CheckType("the output", *outputs[0], types::kBool);
}

Result<Shapes> Compare::InferShapes(Inputs inputs) const {
  return Shapes{NNF_TRY(Broadcast(inputs[0].shape, inputs[1].shape))};
}

Status Compare::Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> /*scratch*/) const {
  (IsReal(*inputs[0].type) ? Run<float> : Run<int64_t>)(kind, inputs, outputs[0]);
  return {};
}

}  // namespace nnferry
