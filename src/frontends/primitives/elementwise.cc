// Arithmetic, activations, comparisons and changes of type.

#include <cmath>

#include "frontends/primitives/rules.h"
#include "ops/binary.h"
#include "ops/compare.h"
#include "ops/convert.h"
#include "ops/elements.h"
#include "ops/require.h"
#include "ops/reshape.h"
#include "ops/select.h"
#include "ops/unary.h"

namespace nnferry::primitives {
namespace {

const TensorType kBool{DataType::kBool};

bool ExceedsInt32(const TensorType& type) {
  return type.data_type == DataType::kInt64 || type.data_type == DataType::kUint32;
}

// A type that holds the values of all these tensors, and that arithmetic works in.
TensorType Promote(const Builder& b, std::initializer_list<TensorId> ids) {
  TensorType common = b.type(*ids.begin());
  for (const TensorId id : ids) {
    const TensorType type = b.type(id);
    if (IsReal(type)) return {};
    if (type == common && type != kBool) continue;
    common = {ExceedsInt32(type) || ExceedsInt32(common) ? DataType::kInt64 : DataType::kInt32};
  }
  return common;
}

bool AllQuantized(const Builder& b, std::initializer_list<TensorId> ids) {
  return std::ranges::all_of(ids, [&](TensorId id) { return b.type(id).is_quantized_byte(); });
}

// scale * x + shift, in float32.
TensorId Affine(const Builder& b, TensorId x, float scale, float shift) {
  TensorId result = b.Real(x);
  if (scale != 1) result = b.Zip(BinaryKind::kMultiply, result, b.Float(scale));
  return shift == 0 ? result : b.Zip(BinaryKind::kAdd, result, b.Float(shift));
}

template <UnaryKind kind>
Status Map(const Builder& b) {
  return LowerUnary(b, kind);
}

template <BinaryKind kind>
Status Zip(const Builder& b) {
  return LowerBinary(b, kind);
}

template <UnaryKind kind>
Status LowerRounding(const Builder& b) {
  return IsReal(b.type(b.inputs[0])) ? LowerUnary(b, kind) : b.Give(b.inputs[0]);
}

Status LowerRelu(const Builder& b) { return LowerUnary(b, UnaryKind::kIdentity, {.min = 0}); }
Status LowerRelu6(const Builder& b) { return LowerUnary(b, UnaryKind::kIdentity, {0, 6}); }

Status LowerClip(const Builder& b) {
  return LowerUnary(b, UnaryKind::kIdentity,
                    {b.given.Float(Role::kMin), b.given.Float(Role::kMax)});
}

Status LowerGelu(const Builder& b) {
  return LowerUnary(b, b.given.Flag(Role::kApproximate) ? UnaryKind::kGeluTanh : UnaryKind::kGelu);
}

Status LowerHardSigmoid(const Builder& b) {
  return b.Give(b.Clamped(Affine(b, b.inputs[0], 1.0F / 6, 0.5F), {0, 1}));
}

Status LowerExp(const Builder& b) {
  constexpr float kNatural = -1;
  const float base = b.given.Float(Role::kBase, kNatural);
  if (base != kNatural && !(base > 0)) return Invalid("the base is {}, not -1 or above 0", base);
  const float log = base == kNatural ? 1 : std::log(base);
  const TensorId exponent = Affine(b, b.inputs[0], b.given.Float(Role::kScale, 1) * log,
                                   b.given.Float(Role::kShift) * log);
  return b.Give(Unary(UnaryKind::kExp), {exponent}, {});
}

Status LowerPow(const Builder& b) {
  const float scale = b.given.Float(Role::kScale, 1);
  const float shift = b.given.Float(Role::kShift);
  if (scale == 1 && shift == 0) return LowerBinary(b, BinaryKind::kPower);
  return b.Give(Binary(BinaryKind::kPower),
                {Affine(b, b.inputs[0], scale, shift), b.Real(b.inputs[1])}, {});
}

Status LowerSquare(const Builder& b) {
  Builder twice = b;
  twice.inputs = {b.inputs[0], b.inputs[0]};
  return LowerBinary(twice, BinaryKind::kMultiply);
}

Status LowerReciprocal(const Builder& b) {
  return b.Give(Binary(BinaryKind::kDivide), {b.Float(1), b.Real(b.inputs[0])}, {});
}

// The remainder has the sign of the dividend, as in C.
Status LowerMod(const Builder& b) {
  const TensorType type = Promote(b, {b.inputs[0], b.inputs[1]});
  const TensorId x = b.As(b.inputs[0], type);
  const TensorId y = b.As(b.inputs[1], type);
  if (!type.is_float32()) {
    const TensorId whole = b.Zip(BinaryKind::kMultiply, b.Zip(BinaryKind::kDivide, x, y), y);
    return b.Give(Binary(BinaryKind::kSubtract), {x, whole}, type);
  }
  const TensorId size =
      b.Zip(BinaryKind::kFloorMod, b.Map(UnaryKind::kAbs, x), b.Map(UnaryKind::kAbs, y));
  return b.Give(Binary(BinaryKind::kMultiply), {size, b.Map(UnaryKind::kSign, x)}, type);
}

Status LowerEltwise(const Builder& b) {
  constexpr BinaryKind kModes[] = {BinaryKind::kMultiply, BinaryKind::kAdd, BinaryKind::kMaximum};
  const int64_t mode = b.given.Int(Role::kMode);
  if (mode < 0 || mode >= std::ssize(kModes)) return Invalid("{} is not a mode", mode);
  return LowerBinary(b, kModes[mode]);
}

template <Compare::Kind kind>
Status LowerCompare(const Builder& b) {
  if (AllQuantized(b, {b.inputs[0], b.inputs[1]})) return b.Give(Compare(kind), b.inputs, kBool);
  const TensorType type = Promote(b, {b.inputs[0], b.inputs[1]});
  return b.Give(Compare(kind), {b.As(b.inputs[0], type), b.As(b.inputs[1], type)}, kBool);
}

template <BinaryKind kind>
Status LowerLogical(const Builder& b) {
  return b.Give(Binary(kind), {b.As(b.inputs[0], kBool), b.As(b.inputs[1], kBool)}, kBool);
}

Status LowerNot(const Builder& b) {
  return b.Give(Unary(UnaryKind::kNot), {b.As(b.inputs[0], kBool)}, kBool);
}

template <bool condition_picks_rows>
Status LowerSelect(const Builder& b) {
  const TensorType type = b.output_type();
  return b.Finish(Select(condition_picks_rows),
                  {b.As(b.inputs[0], kBool), b.As(b.inputs[1], type), b.As(b.inputs[2], type)});
}

Status LowerAssert(const Builder& b) {
  return b.Move(Require(), {b.inputs[1], b.As(b.inputs[0], kBool)});
}

// Callers disagree on the codes of types, so these two go by the tensors' own.
Status LowerCast(const Builder& b) { return b.Give(b.inputs[0]); }

Status QuantiseChannels(const Builder& b) {
  const Quantization quantization = b.output_type().quantization;
  const auto along_axis = [&](const auto& values, DataType type) {
    const TensorId list = b.graph.AddConstant({type}, {std::ssize(values)}, Buffer::CopyOf(values));
    return b.AlignedAt(list, quantization.axis, b.input_shape(0).rank());
  };
  const TensorId scales = NNF_TRY(along_axis(quantization.scales, DataType::kFloat32));
  const TensorId zero_points = NNF_TRY(along_axis(quantization.zero_points, DataType::kInt32));
  const TensorId steps =
      b.Map(UnaryKind::kRound, b.Zip(BinaryKind::kDivide, b.Real(b.inputs[0]), scales));
  const TensorId stored = b.Zip(BinaryKind::kAdd, steps, zero_points);
  return b.Finish(Alias(), {b.As(stored, {b.output_type().data_type})});
}

Status LowerQuantCast(const Builder& b) {
  return b.output_type().is_per_channel() ? b.WithShapes(&QuantiseChannels) : LowerCast(b);
}

}  // namespace

Status LowerUnary(const Builder& b, UnaryKind kind, Clamp clamp) {
  const Unary op(kind, clamp, b.given.Float(Role::kAlpha));
  const TensorId x = b.inputs[0];
  if (AllQuantized(b, {x, b.outputs[0]})) return b.Finish(op, {x});
  const bool exact =
      kind == UnaryKind::kIdentity || kind == UnaryKind::kAbs || kind == UnaryKind::kNegate;
  const TensorType type = exact ? Promote(b, {x, b.outputs[0]}) : TensorType();
  return b.Give(op, {b.As(x, type)}, type);
}

Status LowerBinary(const Builder& b, BinaryKind kind) {
  const Binary op(kind, NNF_TRY(b.Activation()));
  if (AllQuantized(b, {b.inputs[0], b.inputs[1], b.outputs[0]})) return b.Finish(op, b.inputs);
  const TensorType type = Promote(b, {b.inputs[0], b.inputs[1], b.outputs[0]});
  return b.Give(op, {b.As(b.inputs[0], type), b.As(b.inputs[1], type)}, type);
}

std::span<const Rule> ElementwiseRules() {
  static constexpr Rule kRules[] = {
      {OH_NN_OPS_ABS, &Map<UnaryKind::kAbs>},
      {OH_NN_OPS_ADD, &Zip<BinaryKind::kAdd>},
      {OH_NN_OPS_ASSERT, &LowerAssert},
      {OH_NN_OPS_BIAS_ADD, &Zip<BinaryKind::kAdd>},
      {OH_NN_OPS_CAST, &LowerCast},
      {OH_NN_OPS_CEIL, &LowerRounding<UnaryKind::kCeil>},
      {OH_NN_OPS_CLIP, &LowerClip},
      {OH_NN_OPS_COS, &Map<UnaryKind::kCos>},
      {OH_NN_OPS_DIV, &Zip<BinaryKind::kDivide>},
      {OH_NN_OPS_ELTWISE, &LowerEltwise},
      {OH_NN_OPS_EQUAL, &LowerCompare<Compare::Kind::kEqual>},
      {OH_NN_OPS_ERF, &Map<UnaryKind::kErf>},
      {OH_NN_OPS_EXP, &LowerExp},
      {OH_NN_OPS_FLOOR, &LowerRounding<UnaryKind::kFloor>},
      {OH_NN_OPS_GELU, &LowerGelu},
      {OH_NN_OPS_GREATER, &LowerCompare<Compare::Kind::kGreater>},
      {OH_NN_OPS_GREATER_EQUAL, &LowerCompare<Compare::Kind::kGreaterEqual>},
      {OH_NN_OPS_HARD_SIGMOID, &LowerHardSigmoid},
      {OH_NN_OPS_HSWISH, &Map<UnaryKind::kHardSwish>},
      {OH_NN_OPS_LEAKY_RELU, &Map<UnaryKind::kLeakyRelu>},
      {OH_NN_OPS_LESS, &LowerCompare<Compare::Kind::kLess>},
      {OH_NN_OPS_LESS_EQUAL, &LowerCompare<Compare::Kind::kLessEqual>},
      {OH_NN_OPS_LOG, &Map<UnaryKind::kLog>},
      {OH_NN_OPS_LOGICAL_AND, &LowerLogical<BinaryKind::kAnd>},
      {OH_NN_OPS_LOGICAL_NOT, &LowerNot},
      {OH_NN_OPS_LOGICAL_OR, &LowerLogical<BinaryKind::kOr>},
      {OH_NN_OPS_MAXIMUM, &Zip<BinaryKind::kMaximum>},
      {OH_NN_OPS_MINIMUM, &Zip<BinaryKind::kMinimum>},
      {OH_NN_OPS_MOD, &LowerMod},
      {OH_NN_OPS_MUL, &Zip<BinaryKind::kMultiply>},
      {OH_NN_OPS_NEG, &Map<UnaryKind::kNegate>},
      {OH_NN_OPS_NOT_EQUAL, &LowerCompare<Compare::Kind::kNotEqual>},
      {OH_NN_OPS_POW, &LowerPow},
      {OH_NN_OPS_PRELU, &Zip<BinaryKind::kPrelu>},
      {OH_NN_OPS_QUANT_DTYPE_CAST, &LowerQuantCast},
      {OH_NN_OPS_RECIPROCAL, &LowerReciprocal},
      {OH_NN_OPS_RELU, &LowerRelu},
      {OH_NN_OPS_RELU6, &LowerRelu6},
      {OH_NN_OPS_ROUND, &LowerRounding<UnaryKind::kRound>},
      {OH_NN_OPS_RSQRT, &Map<UnaryKind::kRsqrt>},
      {OH_NN_OPS_SELECT, &LowerSelect<true>},
      {OH_NN_OPS_SIGMOID, &Map<UnaryKind::kLogistic>},
      {OH_NN_OPS_SIN, &Map<UnaryKind::kSin>},
      {OH_NN_OPS_SQRT, &Map<UnaryKind::kSqrt>},
      {OH_NN_OPS_SQUARE, &LowerSquare},
      {OH_NN_OPS_SQUARED_DIFFERENCE, &Zip<BinaryKind::kSquaredDifference>},
      {OH_NN_OPS_SUB, &Zip<BinaryKind::kSubtract>},
      {OH_NN_OPS_SWISH, &Map<UnaryKind::kSilu>},
      {OH_NN_OPS_TANH, &Map<UnaryKind::kTanh>},
      {OH_NN_OPS_WHERE, &LowerSelect<false>},
  };
  return kRules;
}

}  // namespace nnferry::primitives
