// Operators that work element by element.

#include "devices/nnrt/translate.h"
#include "ops/binary.h"
#include "ops/compare.h"
#include "ops/convert.h"
#include "ops/select.h"
#include "ops/unary.h"

namespace nnferry::nnrt {
namespace {

template <typename Kind, size_t kCount>
std::optional<OH_NN_OperationType> Find(const std::pair<Kind, OH_NN_OperationType> (&table)[kCount],
                                        Kind kind) {
  for (const auto& [listed, type] : table) {
    if (listed == kind) return type;
  }
  return std::nullopt;
}

Status WriteUnary(Writer& w, const Unary& op) {
  using enum UnaryKind;
  constexpr std::pair<UnaryKind, OH_NN_OperationType> kTypes[] = {
      {kAbs, OH_NN_OPS_ABS},       {kNegate, OH_NN_OPS_NEG},
      {kSqrt, OH_NN_OPS_SQRT},     {kRsqrt, OH_NN_OPS_RSQRT},
      {kExp, OH_NN_OPS_EXP},       {kLogistic, OH_NN_OPS_SIGMOID},
      {kTanh, OH_NN_OPS_TANH},     {kGelu, OH_NN_OPS_GELU},
      {kGeluTanh, OH_NN_OPS_GELU}, {kHardSwish, OH_NN_OPS_HSWISH},
      {kSilu, OH_NN_OPS_SWISH},    {kLeakyRelu, OH_NN_OPS_LEAKY_RELU},
      {kFloor, OH_NN_OPS_FLOOR},   {kCeil, OH_NN_OPS_CEIL},
      {kRound, OH_NN_OPS_ROUND},   {kLog, OH_NN_OPS_LOG},
      {kSin, OH_NN_OPS_SIN},       {kCos, OH_NN_OPS_COS},
      {kErf, OH_NN_OPS_ERF},       {kNot, OH_NN_OPS_LOGICAL_NOT}};
  if (op.kind == kIdentity) return w.Out(w.Limit(w.In(0), op.clamp, w.output().type));
  const std::optional<OH_NN_OperationType> type = Find(kTypes, op.kind);
  if (!type) return Unsupported("NNRT has no operation for {}", op.name());
  Parameters parameters;
  if (op.kind == kLeakyRelu) parameters.SetFloats(Role::kAlpha, {op.alpha});
  if (op.kind == kGeluTanh) parameters.Set(Role::kApproximate, {1});
  return w.Out(w.Limit(w.Op(*type, parameters, {w.In(0)}), op.clamp, w.output().type));
}

// NNRT's slopes are one value, or a list along the channels.
Status WritePrelu(Writer& w, const Binary& op) {
  const Operand slopes = w.In(1);
  if (w.input_shape(0) != w.output_shape() || slopes.shape.elements() != slopes.shape.back()) {
    return Unsupported("input 1 is {}, not one slope for each channel", slopes.shape);
  }
  const Operand result =
      w.Op(OH_NN_OPS_PRELU, {}, {w.In(0), w.Reshape(slopes, {slopes.shape.back()})});
  return w.Out(w.Limit(result, op.clamp, result.type));
}

Status WriteBinary(Writer& w, const Binary& op) {
  using enum BinaryKind;
  constexpr std::pair<BinaryKind, OH_NN_OperationType> kFusing[] = {{kAdd, OH_NN_OPS_ADD},
                                                                    {kSubtract, OH_NN_OPS_SUB},
                                                                    {kMultiply, OH_NN_OPS_MUL},
                                                                    {kDivide, OH_NN_OPS_DIV}};
  constexpr std::pair<BinaryKind, OH_NN_OperationType> kPlain[] = {
      {kMaximum, OH_NN_OPS_MAXIMUM},
      {kMinimum, OH_NN_OPS_MINIMUM},
      {kSquaredDifference, OH_NN_OPS_SQUARED_DIFFERENCE},
      {kPower, OH_NN_OPS_POW},
      {kAnd, OH_NN_OPS_LOGICAL_AND},
      {kOr, OH_NN_OPS_LOGICAL_OR}};
  if (op.kind == kPrelu) return WritePrelu(w, op);
  const Operands operands = {w.In(0), w.In(1)};
  const TensorType& result = w.output().type;
  if (const auto type = Find(kFusing, op.kind)) return w.Finish(*type, {}, operands, op.clamp);
  if (const auto type = Find(kPlain, op.kind))
    return w.Out(w.Limit(w.Op(*type, {}, operands), op.clamp, result));
  return Unsupported("NNRT has no operation for {} where input 0 is {}", op.name(),
                     operands[0].type.ToString());
}

Status WriteCompare(Writer& w, const Compare& op) {
  constexpr OH_NN_OperationType kTypes[] = {OH_NN_OPS_LESS,    OH_NN_OPS_LESS_EQUAL,
                                            OH_NN_OPS_GREATER, OH_NN_OPS_GREATER_EQUAL,
                                            OH_NN_OPS_EQUAL,   OH_NN_OPS_NOT_EQUAL};
  return w.Finish(kTypes[static_cast<size_t>(op.kind)], {}, {w.In(0), w.In(1)});
}

// Of NNRT's two selections, WHERE is the one that broadcasts.
Status WriteSelect(Writer& w, const Select& op) {
  Operand condition = w.In(0);
  if (op.condition_picks_rows && w.input_shape(0).rank() == 1) {
    Shape rows = condition.shape;
    while (rows.rank() < w.output_shape().rank()) rows.push_back(1);
    condition = w.Reshape(condition, rows);
  }
  return w.Finish(OH_NN_OPS_WHERE, {},
                  {condition, NNF_TRY(w.InOfOutputType(1)), NNF_TRY(w.InOfOutputType(2))});
}

Status WriteConvert(Writer& w, const Convert& /*op*/) {
  const TensorType& from = w.input(0).type;
  if (from.is_quantized() && !from.is_byte()) return Unsupported("input 0 is {}", from.ToString());
  return w.Out(w.Convert(w.In(0), w.output().type));
}

Status WriteCast(Writer& w, const Cast& /*op*/) {
  if (w.input(0).type.is_quantized() || w.output().type.is_quantized()) {
    return Unsupported("input 0 or the output is quantised, and NNRT casts real values");
  }
  return w.Out(w.Cast(w.In(0), w.output().type));
}

}  // namespace

std::optional<Status> WriteElementwise(Writer& w) {
  return Dispatch(w, WriteUnary, WriteBinary, WriteCompare, WriteSelect, WriteConvert, WriteCast);
}

}  // namespace nnferry::nnrt
