#include "ops/unary.h"

#include <numbers>

#include "ops/elements.h"
#include "ops/operands.h"

namespace nnferry {
namespace {

using Kind = Unary::Kind;

float Logistic(float x) { return 1 / (1 + std::exp(-x)); }

float GeluTanh(float x) {
  constexpr float kRootOfTwoOverPi =
      std::numbers::sqrt2_v<float> * std::numbers::inv_sqrtpi_v<float>;
  return 0.5F * x * (1 + std::tanh(kRootOfTwoOverPi * (x + 0.044715F * x * x * x)));
}

void Apply(const Unary& op, std::span<float> values) {
  const auto map = [&](auto function) {
    for (float& value : values) value = function(value);
  };
  switch (op.kind) {
    case Kind::kIdentity:
    case Kind::kNot:
      return;
    case Kind::kAbs:
      return map([](float x) { return std::abs(x); });
    case Kind::kNegate:
      return map([](float x) { return -x; });
    case Kind::kSqrt:
      return map([](float x) { return std::sqrt(x); });
    case Kind::kRsqrt:
      return map([](float x) { return 1 / std::sqrt(x); });
    case Kind::kExp:
      return map([](float x) { return std::exp(x); });
    case Kind::kLogistic:
      return map(Logistic);
    case Kind::kTanh:
      return map([](float x) { return std::tanh(x); });
    case Kind::kGelu:
      return map([](float x) { return 0.5F * x * std::erfc(-x / std::numbers::sqrt2_v<float>); });
    case Kind::kGeluTanh:
      return map(GeluTanh);
    case Kind::kHardSwish:
      return map([](float x) { return x * Clamp{0, 6}(x + 3) / 6; });
    case Kind::kSilu:
      return map([](float x) { return x * Logistic(x); });
    case Kind::kLeakyRelu:
      return map([&](float x) { return x >= 0 ? x : x * op.alpha; });
    case Kind::kElu:
      return map([&](float x) { return x >= 0 ? x : op.alpha * std::expm1(x); });
    case Kind::kFloor:
      return map([](float x) { return std::floor(x); });
    case Kind::kCeil:
      return map([](float x) { return std::ceil(x); });
    case Kind::kRound:
      return map([](float x) { return std::rint(x); });
    case Kind::kSign:
      return map([](float x) { return x > 0 ? 1 : x < 0 ? -1 : x; });
    case Kind::kLog:
      return map([](float x) { return std::log(x); });
    case Kind::kSin:
      return map([](float x) { return std::sin(x); });
    case Kind::kCos:
      return map([](float x) { return std::cos(x); });
    case Kind::kErf:
      return map([](float x) { return std::erf(x); });
    case Kind::kSoftplus:
      return map([](float x) { return std::max(x, 0.0F) + std::log1p(std::exp(-std::abs(x))); });
  }
}

void Apply(const Unary& op, std::span<int64_t> values) {
  for (int64_t& value : values) {
    if (op.kind == Kind::kNegate || (op.kind == Kind::kAbs && value < 0)) {
      value = WrappingSubtract(0, value);
    }
    if (op.kind == Kind::kSign) value = std::clamp<int64_t>(value, -1, 1);
    if (op.kind == Kind::kNot) value = 1 - value;
  }
}

template <typename T>
void Run(const Unary& op, const Input& input, const Output& output) {
  ForEachRun<T>(output.shape.elements(), [&](int64_t start, std::span<T> values) {
    Load(input, {start}, values);
    Apply(op, values);
    Store(values, output, start, op.clamp);
  });
}

}  // namespace

std::string_view Unary::name() const {
  constexpr std::string_view kNames[] = {
      "Identity", "Abs",      "Negate",    "Sqrt", "Rsqrt",     "Exp", "Logistic", "Tanh",
      "Gelu",     "GeluTanh", "HardSwish", "Silu", "LeakyRelu", "Elu", "Floor",    "Ceil",
      "Round",    "Sign",     "Log",       "Sin",  "Cos",       "Erf", "Softplus", "Not"};
  return kNames[static_cast<size_t>(kind)];
}

Status Unary::Check(Types inputs, Types outputs) const {
  NNF_TRY(CheckArity(inputs, outputs, {}));
  NNF_TRY(nnferry::Check(clamp));
  const bool exact =
      kind == Kind::kIdentity || kind == Kind::kAbs || kind == Kind::kNegate || kind == Kind::kSign;
  const uint32_t numbers = exact ? types::kNumber : types::kFloat32 | types::kQuantized;
  NNF_TRY(CheckType("the input", *inputs[0], kind == Kind::kNot ? types::kBool : numbers));
  return CheckAlike("the output", *outputs[0], *inputs[0]);
}

Result<Shapes> Unary::InferShapes(Inputs inputs) const { return Shapes{inputs[0].shape}; }

Status Unary::Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> /*scratch*/) const {
  (IsReal(*inputs[0].type) ? Run<float> : Run<int64_t>)(*this, inputs[0], outputs[0]);
  return {};
}

}  // namespace nnferry
