#include "ops/binary.h"

#include "ops/operands.h"
#include "ops/rows.h"

namespace nnferry {
namespace {

using Kind = Binary::Kind;

template <typename T, typename Function>
void Map(std::span<T> a, std::span<const T> b, Function function) {
  for (size_t i = 0; i < a.size(); ++i) a[i] = function(a[i], b[i]);
}

// Turns the remainder of a truncating division into that of a flooring one.
template <typename T>
T WithSignOf(T divisor, T remainder) {
  return remainder != 0 && (remainder < 0) != (divisor < 0) ? remainder + divisor : remainder;
}

void Apply(Kind kind, std::span<float> a, std::span<const float> b) {
  switch (kind) {
    case Kind::kAdd:
      return Map(a, b, [](float x, float y) { return x + y; });
    case Kind::kSubtract:
      return Map(a, b, [](float x, float y) { return x - y; });
    case Kind::kMultiply:
      return Map(a, b, [](float x, float y) { return x * y; });
    case Kind::kDivide:
      return Map(a, b, [](float x, float y) { return x / y; });
    case Kind::kFloorDivide:
      // In float32, a quotient just below an integer could round up to it.
      return Map(a, b, [](double x, double y) { return static_cast<float>(std::floor(x / y)); });
    case Kind::kMaximum:
      return Map(a, b, [](float x, float y) { return x > y || std::isnan(x) ? x : y; });
    case Kind::kMinimum:
      return Map(a, b, [](float x, float y) { return x < y || std::isnan(x) ? x : y; });
    case Kind::kSquaredDifference:
      return Map(a, b, [](float x, float y) { return (x - y) * (x - y); });
    case Kind::kPrelu:
      return Map(a, b, [](float x, float y) { return x >= 0 ? x : x * y; });
    case Kind::kPower:
      return Map(a, b, [](float x, float y) { return std::pow(x, y); });
    case Kind::kFloorMod:
      return Map(a, b, [](float x, float y) { return WithSignOf(y, std::fmod(x, y)); });
    case Kind::kAnd:
    case Kind::kOr:
      return;
  }
}

// Dividing the least int64 by -1 would trap.
int64_t Divide(int64_t x, int64_t y) { return y == -1 ? WrappingSubtract(0, x) : x / y; }

int64_t FloorDivide(int64_t x, int64_t y) {
  const int64_t quotient = Divide(x, y);
  const bool rounded_up = (x < 0) != (y < 0) && quotient * y != x;
  return rounded_up ? quotient - 1 : quotient;
}

// A negative exponent gives the whole part of the result.
int64_t Power(int64_t base, int64_t exponent) {
  if (exponent < 0 && base != 1 && base != -1) return 0;
  int64_t result = 1;
  for (; exponent != 0; exponent /= 2, base = WrappingMultiply(base, base)) {
    if (exponent % 2 != 0) result = WrappingMultiply(result, base);
  }
  return result;
}

int64_t SquaredDifference(int64_t x, int64_t y) {
  const int64_t difference = WrappingSubtract(x, y);
  return WrappingMultiply(difference, difference);
}

void Apply(Kind kind, std::span<int64_t> a, std::span<const int64_t> b) {
  switch (kind) {
    case Kind::kAdd:
      return Map(a, b, WrappingAdd);
    case Kind::kSubtract:
      return Map(a, b, WrappingSubtract);
    case Kind::kMultiply:
      return Map(a, b, WrappingMultiply);
    case Kind::kDivide:
      return Map(a, b, Divide);
    case Kind::kFloorDivide:
      return Map(a, b, FloorDivide);
    case Kind::kMaximum:
    case Kind::kOr:
      return Map(a, b, [](int64_t x, int64_t y) { return std::max(x, y); });
    case Kind::kMinimum:
    case Kind::kAnd:
      return Map(a, b, [](int64_t x, int64_t y) { return std::min(x, y); });
    case Kind::kSquaredDifference:
      return Map(a, b, SquaredDifference);
    case Kind::kPrelu:
      return Map(a, b, [](int64_t x, int64_t y) { return x >= 0 ? x : WrappingMultiply(x, y); });
    case Kind::kPower:
      return Map(a, b, Power);
    case Kind::kFloorMod:
      return Map(a, b, [](int64_t x, int64_t y) { return y == -1 ? 0 : WithSignOf(y, x % y); });
  }
}

bool HasZero(const Input& input) {
  bool found = false;
  ForEachRun<int64_t>(input.shape.elements(), [&](int64_t start, std::span<int64_t> values) {
    Load(input, {start}, values);
    found = found || std::find(values.begin(), values.end(), 0) != values.end();
  });
  return found;
}

template <typename T>
void Run(const Binary& op, Inputs inputs, const Output& output) {
  ForEachBroadcastRun<T>(inputs[0], inputs[1], output.shape,
                         [&](int64_t start, std::span<T> a, std::span<const T> b) {
                           Apply(op.kind, a, b);
                           Store(a, output, start, op.clamp);
                         });
}

}  // namespace

std::string_view Binary::name() const {
  constexpr std::string_view kNames[] = {"Add",         "Subtract", "Multiply", "Divide",
                                         "FloorDivide", "Maximum",  "Minimum",  "SquaredDifference",
                                         "Prelu",       "Power",    "FloorMod", "And",
                                         "Or"};
  return kNames[static_cast<size_t>(kind)];
}

Status Binary::Check(Types inputs, Types outputs) const {
  NNF_TRY(CheckArity(inputs, outputs, {.required = 2}));
  NNF_TRY(nnferry::Check(clamp));
  const bool logical = kind == Kind::kAnd || kind == Kind::kOr;
  NNF_TRY(CheckType("the first input", *inputs[0], logical ? types::kBool : types::kNumber));
  NNF_TRY(CheckAlike("the second input", *inputs[1], *inputs[0]));
  return CheckAlike("the output", *outputs[0], *inputs[0]);
}

Result<Shapes> Binary::InferShapes(Inputs inputs) const {
  return Shapes{NNF_TRY(Broadcast(inputs[0].shape, inputs[1].shape))};
}

Status Binary::Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> /*scratch*/) const {
  if (IsReal(*inputs[0].type)) {
    Run<float>(*this, inputs, outputs[0]);
    return {};
  }
  const bool divides =
      kind == Kind::kDivide || kind == Kind::kFloorDivide || kind == Kind::kFloorMod;
  if (divides && outputs[0].shape.elements() > 0 && HasZero(inputs[1])) {
    return Invalid("an integer is divided by zero");
  }
  Run<int64_t>(*this, inputs, outputs[0]);
  return {};
}

}  // namespace nnferry
