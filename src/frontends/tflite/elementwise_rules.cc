#include "frontends/tflite/rules.h"
#include "ops/binary.h"
#include "ops/bitcast.h"
#include "ops/compare.h"
#include "ops/convert.h"
#include "ops/operands.h"
#include "ops/pairwise.h"
#include "ops/search.h"
#include "ops/select.h"
#include "ops/unary.h"

namespace nnferry::tflite {
namespace {

constexpr Clamp kRelu0To1{0, 1};

Status LowerArithmetic(Builder& b, Binary::Kind kind) {
  const Clamp activation = NNF_TRY(ReadActivation(b.options));
  // LiteRT gives the result the inputs' type, and old models declare float32 for bytes.
  if (const TensorType input = b.type(b.inputs[1]);
      input.is_byte() && b.output_type().is_float32()) {
    NNF_TRY(b.lowering.Retype(b.source.outputs[0], input.data_type));
  }
  return b.Finish(Binary(kind, activation), b.inputs);
}

template <Binary::Kind kind>
Status LowerArithmetic(Builder& b) {
  return LowerArithmetic(b, kind);
}

template <Binary::Kind kind>
Status LowerExtremum(Builder& b) {
  return b.Finish(Binary{kind}, {InOutputUnits(b, b.inputs[0]), InOutputUnits(b, b.inputs[1])});
}

Status LowerSquare(Builder& b) {
  return b.Finish(Binary(Binary::Kind::kMultiply), {b.inputs[0], b.inputs[0]});
}

template <const Clamp& clamp>
Status LowerClamp(Builder& b) {
  return b.Finish(Unary(Unary::Kind::kIdentity, clamp), b.inputs);
}

Status LowerLeakyRelu(Builder& b) {
  const float alpha = NNF_TRY(b.options.Float());
  return b.Finish(Unary(Unary::Kind::kLeakyRelu, {}, alpha), b.inputs);
}

Status LowerGelu(Builder& b) {
  const bool approximate = NNF_TRY(b.options.Bool());
  return b.Finish(Unary(approximate ? Unary::Kind::kGeluTanh : Unary::Kind::kGelu), b.inputs);
}

bool IsComplex(const TensorType& type) { return type.data_type == DataType::kComplex64; }

Result<ComplexParts> PartsOf(Builder& b, TensorId id) {
  NNF_TRY(CheckType("the input", b.type(id), types::kComplex));
  return ComplexParts::Of(b, id);
}

Status LowerMultiply(Builder& b) {
  using Kind = Binary::Kind;
  if (!IsComplex(b.output_type())) return LowerArithmetic(b, Kind::kMultiply);
  const ComplexParts x = NNF_TRY(PartsOf(b, b.inputs[0]));
  const ComplexParts y = NNF_TRY(PartsOf(b, b.inputs[1]));
  const auto times = [&](TensorId p, TensorId q) { return b.Zip(Kind::kMultiply, p, q); };
  const ComplexParts product{
      b.Zip(Kind::kSubtract, times(x.real, y.real), times(x.imaginary, y.imaginary)),
      b.Zip(Kind::kAdd, times(x.real, y.imaginary), times(x.imaginary, y.real))};
  return Give(b, product.Joined(b));
}

template <TensorId ComplexParts::*part>
Status LowerPart(Builder& b) {
  return Give(b, NNF_TRY(PartsOf(b, b.inputs[0])).*part);
}

Status LowerMagnitude(Builder& b) {
  const ComplexParts z = NNF_TRY(PartsOf(b, b.inputs[0]));
  const auto square = [&](TensorId x) { return b.Zip(Binary::Kind::kMultiply, x, x); };
  return b.Finish(Unary(Unary::Kind::kSqrt),
                  {b.Zip(Binary::Kind::kAdd, square(z.real), square(z.imaginary))});
}

Status LowerCast(Builder& b) {
  TensorId x = b.inputs[0];
  if (IsComplex(b.type(x))) {
    if (IsComplex(b.output_type())) return Give(b, x);
    x = ComplexParts::Of(b, x).real;
  }
  if (!IsComplex(b.output_type())) return b.Finish(Cast(), {x});
  return Give(b, ComplexParts{b.Apply(Cast(), {x}, {}), ZerosLike(b, x, {})}.Joined(b));
}

Status LowerBitcast(Builder& b) { return b.Finish(Bitcast(b.output_type().data_type), b.inputs); }

Status LowerElu(Builder& b) { return b.Finish(Unary(Unary::Kind::kElu, {}, 1), b.inputs); }

Status LowerAddN(Builder& b) {
  TensorId sum = b.inputs[0];
  for (const TensorId id : std::span(b.inputs).subspan(1)) sum = b.Zip(Binary::Kind::kAdd, sum, id);
  return Give(b, sum);
}

// Rounds to a grid of 2^bits values that has zero on it. Halves go up.
Status LowerFakeQuant(Builder& b) {
  using Kind = Binary::Kind;
  const float least = NNF_TRY(b.options.Float());
  const float greatest = NNF_TRY(b.options.Float());
  const int32_t bits = NNF_TRY(b.options.Int());
  if (NNF_TRY(b.options.Bool())) return Unsupported("a narrow range is not supported");
  if (bits < 1 || bits > 16 || !(least < greatest)) {
    return Invalid("{} bits cannot cover [{}, {}]", bits, least, greatest);
  }
  const auto steps = static_cast<float>((1 << bits) - 1);
  const float scale = (greatest - least) / steps;
  const float zero = std::round(Clamp{0, steps}(-least / scale));
  const Clamp range{-zero * scale, (steps - zero) * scale};
  TensorId x = b.Map(Unary::Kind::kIdentity, b.inputs[0], range);
  x = b.Zip(Kind::kMultiply, b.Zip(Kind::kSubtract, x, b.Float(range.min)), b.Float(1 / scale));
  x = b.Map(Unary::Kind::kFloor, b.Zip(Kind::kAdd, x, b.Float(0.5F)));
  return Give(b, b.Zip(Kind::kAdd, b.Zip(Kind::kMultiply, x, b.Float(scale)), b.Float(range.min)));
}

Status LowerBucketize(Builder& b) {
  return b.Finish(Bucketize(NNF_TRY(b.options.FloatList())), b.inputs);
}

constexpr BuiltinRule kRules[] = {
    {Code::ABS, {5, 1, 0, 0, Direct<Unary, Unary::Kind::kAbs>}},
    {Code::ADD, {6, 2, 0, 11, LowerArithmetic<Binary::Kind::kAdd>}},
    {Code::ADD_N, {1, 1, kVariadic, 0, LowerAddN}},
    {Code::ATAN2, {1, 2, 0, 0, Direct<Atan2>}},
    {Code::BITCAST, {1, 1, 0, 0, LowerBitcast}},
    {Code::BITWISE_XOR, {1, 2, 0, 0, Direct<Bitwise, Bitwise::Kind::kXor>}},
    {Code::BUCKETIZE, {1, 1, 0, 115, LowerBucketize}},
    {Code::CAST, {10, 1, 0, 0, LowerCast}},
    {Code::CEIL, {1, 1, 0, 0, Direct<Unary, Unary::Kind::kCeil>}},
    {Code::COMPLEX_ABS, {1, 1, 0, 0, LowerMagnitude}},
    {Code::COS, {2, 1, 0, 0, Direct<Unary, Unary::Kind::kCos>}},
    {Code::DEQUANTIZE, {10, 1, 0, 0, Direct<Convert>}},
    {Code::DIV, {2, 2, 0, 29, LowerArithmetic<Binary::Kind::kDivide>}},
    {Code::ELU, {1, 1, 0, 0, LowerElu}},
    {Code::EQUAL, {5, 2, 0, 0, Direct<Compare, Compare::Kind::kEqual>}},
    {Code::EXP, {2, 1, 0, 0, Direct<Unary, Unary::Kind::kExp>}},
    {Code::FAKE_QUANT, {2, 1, 0, 58, LowerFakeQuant}},
    {Code::FLOOR, {1, 1, 0, 0, Direct<Unary, Unary::Kind::kFloor>}},
    {Code::FLOOR_DIV, {3, 2, 0, 0, Direct<Binary, Binary::Kind::kFloorDivide>}},
    {Code::FLOOR_MOD, {2, 2, 0, 0, Direct<Binary, Binary::Kind::kFloorMod>}},
    {Code::GELU, {3, 1, 0, 116, LowerGelu}},
    {Code::GREATER, {3, 2, 0, 0, Direct<Compare, Compare::Kind::kGreater>}},
    {Code::GREATER_EQUAL, {3, 2, 0, 0, Direct<Compare, Compare::Kind::kGreaterEqual>}},
    {Code::HARD_SWISH, {1, 1, 0, 0, Direct<Unary, Unary::Kind::kHardSwish>}},
    {Code::IMAG, {1, 1, 0, 0, LowerPart<&ComplexParts::imaginary>}},
    {Code::LEAKY_RELU, {2, 1, 0, 75, LowerLeakyRelu}},
    {Code::LESS, {3, 2, 0, 0, Direct<Compare, Compare::Kind::kLess>}},
    {Code::LESS_EQUAL, {2, 2, 0, 0, Direct<Compare, Compare::Kind::kLessEqual>}},
    {Code::LOG, {2, 1, 0, 0, Direct<Unary, Unary::Kind::kLog>}},
    {Code::LOGICAL_AND, {1, 2, 0, 0, Direct<Binary, Binary::Kind::kAnd>}},
    {Code::LOGICAL_NOT, {1, 1, 0, 0, Direct<Unary, Unary::Kind::kNot>}},
    {Code::LOGICAL_OR, {1, 2, 0, 0, Direct<Binary, Binary::Kind::kOr>}},
    {Code::LOGISTIC, {3, 1, 0, 0, Direct<Unary, Unary::Kind::kLogistic>}},
    {Code::MAXIMUM, {4, 2, 0, 0, LowerExtremum<Binary::Kind::kMaximum>}},
    {Code::MINIMUM, {4, 2, 0, 0, LowerExtremum<Binary::Kind::kMinimum>}},
    {Code::MUL, {8, 2, 0, 21, LowerMultiply}},
    {Code::NEG, {1, 1, 0, 0, Direct<Unary, Unary::Kind::kNegate>}},
    {Code::NOT_EQUAL, {4, 2, 0, 0, Direct<Compare, Compare::Kind::kNotEqual>}},
    {Code::POW, {1, 2, 0, 0, Direct<Binary, Binary::Kind::kPower>}},
    {Code::PRELU, {1, 2, 0, 0, Direct<Binary, Binary::Kind::kPrelu>}},
    {Code::QUANTIZE, {6, 1, 0, 0, Direct<Convert>}},
    {Code::REAL, {1, 1, 0, 0, LowerPart<&ComplexParts::real>}},
    {Code::RELU, {3, 1, 0, 0, LowerClamp<kRelu>}},
    {Code::RELU6, {3, 1, 0, 0, LowerClamp<kRelu6>}},
    {Code::RELU_0_TO_1, {1, 1, 0, 0, LowerClamp<kRelu0To1>}},
    {Code::RELU_N1_TO_1, {1, 1, 0, 0, LowerClamp<kReluN1To1>}},
    {Code::RIGHT_SHIFT, {1, 2, 0, 0, Direct<Bitwise, Bitwise::Kind::kShiftRight>}},
    {Code::ROUND, {1, 1, 0, 0, Direct<Unary, Unary::Kind::kRound>}},
    {Code::RSQRT, {3, 1, 0, 0, Direct<Unary, Unary::Kind::kRsqrt>}},
    {Code::SELECT, {4, 3, 0, 0, Direct<Select, /*condition_picks_rows=*/true>}},
    {Code::SELECT_V2, {2, 3, 0, 0, Direct<Select>}},
    {Code::SIGN, {2, 1, 0, 0, Direct<Unary, Unary::Kind::kSign>}},
    {Code::SIN, {2, 1, 0, 0, Direct<Unary, Unary::Kind::kSin>}},
    {Code::SQRT, {2, 1, 0, 0, Direct<Unary, Unary::Kind::kSqrt>}},
    {Code::SQUARE, {1, 1, 0, 0, LowerSquare}},
    {Code::SQUARED_DIFFERENCE, {2, 2, 0, 0, Direct<Binary, Binary::Kind::kSquaredDifference>}},
    {Code::SUB, {5, 2, 0, 28, LowerArithmetic<Binary::Kind::kSubtract>}},
    {Code::TANH, {3, 1, 0, 0, Direct<Unary, Unary::Kind::kTanh>}},
};

}  // namespace

std::span<const BuiltinRule> ElementwiseRules() { return kRules; }

}  // namespace nnferry::tflite
