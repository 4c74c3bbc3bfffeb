// Operators that work element by element. Where NNAPI has no quantised form of one, it is written
// in floats between DEQUANTIZE and QUANTIZE, which is also how we define it.

#include <numbers>

#include "devices/nnapi/translate.h"
#include "ops/binary.h"
#include "ops/compare.h"
#include "ops/convert.h"
#include "ops/select.h"
#include "ops/softmax.h"
#include "ops/unary.h"

namespace nnferry::nnapi::vendor {
namespace {

constexpr uint32_t kReal = kFloat | kQuantized;

Value Arithmetic(Writer& w, int32_t code, const Value& a, const Value& b, Clamp clamp = {}) {
  const int level = code == ANEURALNETWORKS_ADD || code == ANEURALNETWORKS_MUL ? 1 : 2;
  return w.Op(code, level, {a, b, w.Fuse(clamp)}, a.type, Broadcast(a.shape, b.shape).value());
}

Value Add(Writer& w, const Value& a, float b) {
  return Arithmetic(w, ANEURALNETWORKS_ADD, a, w.FloatTensor(b));
}

Value Multiply(Writer& w, const Value& a, const Value& b) {
  return Arithmetic(w, ANEURALNETWORKS_MUL, a, b);
}

// Whether the result has the input's type, and the one scale that NNAPI allows for it.
bool HasFixedScale(Writer& w, float scale, int32_t unsigned_zero_point) {
  const DataType type = w.input(0).type.data_type;
  const int32_t zero_point = unsigned_zero_point - (type == DataType::kInt8 ? 128 : 0);
  return w.output().type == TensorType::Quantized(type, scale, zero_point);
}

Value GeluTanh(Writer& w, const Value& x) {
  constexpr auto kSlope = static_cast<float>(std::numbers::sqrt2 * std::numbers::inv_sqrtpi);
  const Value cubic = Multiply(w, Multiply(w, x, x), w.FloatTensor(0.044715F * kSlope));
  const Value curve = w.Op(ANEURALNETWORKS_TANH, 1, {Multiply(w, x, Add(w, cubic, kSlope))});
  return Multiply(w, Multiply(w, x, w.FloatTensor(0.5F)), Add(w, curve, 1));
}

Value FloatUnary(Writer& w, const Unary& op, const Value& x) {
  const auto direct = [&](int32_t code, int level) { return w.Op(code, level, {x}); };
  switch (op.kind) {
    case UnaryKind::kIdentity:
      return op.clamp == Clamp() ? w.Reshape(x, x.shape) : x;
    case UnaryKind::kAbs:
      return direct(ANEURALNETWORKS_ABS, 3);
    case UnaryKind::kNegate:
      return direct(ANEURALNETWORKS_NEG, 3);
    case UnaryKind::kSqrt:
      return direct(ANEURALNETWORKS_SQRT, 3);
    case UnaryKind::kRsqrt:
      return direct(ANEURALNETWORKS_RSQRT, 3);
    case UnaryKind::kExp:
      return direct(ANEURALNETWORKS_EXP, 3);
    case UnaryKind::kLog:
      return direct(ANEURALNETWORKS_LOG, 3);
    case UnaryKind::kSin:
      return direct(ANEURALNETWORKS_SIN, 3);
    case UnaryKind::kFloor:
      return direct(ANEURALNETWORKS_FLOOR, 1);
    case UnaryKind::kLogistic:
      return direct(ANEURALNETWORKS_LOGISTIC, 1);
    case UnaryKind::kTanh:
      return direct(ANEURALNETWORKS_TANH, 1);
    case UnaryKind::kHardSwish:
      if (w.dialect().level >= 4) return direct(ANEURALNETWORKS_HARD_SWISH, 4);
      return Multiply(w, Multiply(w, x, w.FloatTensor(1.0F / 6)), w.Limit(Add(w, x, 3), {0, 6}));
    case UnaryKind::kSilu:
      return Multiply(w, x, direct(ANEURALNETWORKS_LOGISTIC, 1));
    case UnaryKind::kGeluTanh:
      return GeluTanh(w, x);
    case UnaryKind::kLeakyRelu:
      return w.Op(ANEURALNETWORKS_PRELU, 3, {x, w.FloatTensor(op.alpha)});
    case UnaryKind::kElu:
      return w.Op(ANEURALNETWORKS_ELU, 4, {x, w.Float(op.alpha)});
    default:
      w.Refuse(fmt::format("NNAPI has no operation for {}", op.name()));
      return x;
  }
}

void WriteUnary(Writer& w, const Unary& op) {
  if (op.kind == UnaryKind::kNot) {
    return w.OpToOutputs(ANEURALNETWORKS_LOGICAL_NOT, 3, {w.In(0, kBool)});
  }
  const Value x = w.In(0, kReal);
  const TensorType& type = w.output().type;
  const bool is_unlimited = op.clamp == Clamp();
  if (x.type.is_quantized() && x.type.data_type == type.data_type) {
    if (op.kind == UnaryKind::kIdentity && x.type == type && FuseCodeOf(op.clamp).value_or(0) > 0) {
      return w.Out(w.Limit(x, op.clamp));
    }
    if (op.kind == UnaryKind::kLogistic && is_unlimited && HasFixedScale(w, 1.0F / 256, 0)) {
      return w.OpToOutputs(ANEURALNETWORKS_LOGISTIC, 1, {x});
    }
    if (op.kind == UnaryKind::kTanh && is_unlimited && HasFixedScale(w, 1.0F / 128, 128)) {
      return w.OpToOutputs(ANEURALNETWORKS_TANH, 3, {x});
    }
    if (op.kind == UnaryKind::kHardSwish && is_unlimited && w.dialect().level >= 4) {
      return w.OpToOutputs(ANEURALNETWORKS_HARD_SWISH, 4, {x});
    }
  }
  w.Out(w.Quantize(w.Limit(FloatUnary(w, op, w.Dequantize(x)), op.clamp), type));
}

// The operations that end in a FuseCode.
std::optional<int32_t> ArithmeticCode(BinaryKind kind) {
  if (kind == BinaryKind::kAdd) return ANEURALNETWORKS_ADD;
  if (kind == BinaryKind::kSubtract) return ANEURALNETWORKS_SUB;
  if (kind == BinaryKind::kMultiply) return ANEURALNETWORKS_MUL;
  if (kind == BinaryKind::kDivide) return ANEURALNETWORKS_DIV;
  return std::nullopt;
}

// The operations that take just the two operands.
std::optional<int32_t> PairCode(BinaryKind kind) {
  if (kind == BinaryKind::kMaximum) return ANEURALNETWORKS_MAXIMUM;
  if (kind == BinaryKind::kMinimum) return ANEURALNETWORKS_MINIMUM;
  if (kind == BinaryKind::kPrelu) return ANEURALNETWORKS_PRELU;
  if (kind == BinaryKind::kPower) return ANEURALNETWORKS_POW;
  if (kind == BinaryKind::kAnd) return ANEURALNETWORKS_LOGICAL_AND;
  if (kind == BinaryKind::kOr) return ANEURALNETWORKS_LOGICAL_OR;
  return std::nullopt;
}

bool IsExtremum(BinaryKind kind) {
  return kind == BinaryKind::kMaximum || kind == BinaryKind::kMinimum;
}

Value FloatBinary(Writer& w, const Binary& op, const Value& a, const Value& b) {
  const std::optional<int32_t> code = ArithmeticCode(op.kind);
  if (code && FuseCodeOf(op.clamp)) return Arithmetic(w, *code, a, b, op.clamp);
  Value result = a;
  if (code) {
    result = Arithmetic(w, *code, a, b);
  } else if (const std::optional<int32_t> pair = PairCode(op.kind)) {
    result = w.Op(*pair, 3, {a, b}, {}, w.output().shape.value());
  } else if (op.kind == BinaryKind::kSquaredDifference) {
    const Value difference = Arithmetic(w, ANEURALNETWORKS_SUB, a, b);
    result = Multiply(w, difference, difference);
  } else {
    w.Refuse(fmt::format("NNAPI has no operation for {}", op.name()));
  }
  return w.Limit(result, op.clamp);
}

// False if NNAPI has no quantised form of it.
bool WriteQuantizedBinary(Writer& w, const Binary& op, const Value& a, const Value& b) {
  const TensorType& type = w.output().type;
  if (a.type.data_type != type.data_type || b.type.data_type != type.data_type) return false;
  const bool is_alike = a.type == type && b.type == type;
  if (op.clamp == Clamp() && (op.kind == BinaryKind::kPrelu || (IsExtremum(op.kind) && is_alike))) {
    w.OpToOutputs(PairCode(op.kind).value(), 3, {a, b});
    return true;
  }
  const std::optional<int32_t> code = ArithmeticCode(op.kind);
  if (!code || code == ANEURALNETWORKS_DIV || !FuseCodeOf(op.clamp)) return false;
  if (code == ANEURALNETWORKS_MUL && type.scale() <= a.type.scale() * b.type.scale()) return false;
  w.OpToOutputs(*code, code == ANEURALNETWORKS_SUB ? 3 : 1, {a, b, w.Fuse(op.clamp)});
  return true;
}

void WriteIntegerBinary(Writer& w, const Binary& op) {
  const Values operands = {w.In(0, kInt), w.In(1, kInt)};
  if (op.clamp != Clamp()) w.Refuse("NNAPI does not limit plain integers");
  if (IsExtremum(op.kind)) return w.OpToOutputs(PairCode(op.kind).value(), 3, operands);
  // NNAPI's integer division rounds down.
  const std::optional<int32_t> code =
      ArithmeticCode(op.kind == BinaryKind::kFloorDivide ? BinaryKind::kDivide : op.kind);
  if (!code || op.kind == BinaryKind::kDivide) {
    return w.Refuse(fmt::format("NNAPI has no {} for {}, which is int32", op.name(), w.RoleOf(0)));
  }
  w.OpToOutputs(*code, 4, {operands[0], operands[1], w.Fuse({})});
}

void WriteBinary(Writer& w, const Binary& op) {
  const TensorType& type = w.output().type;
  if (op.kind == BinaryKind::kAnd || op.kind == BinaryKind::kOr) {
    return w.OpToOutputs(PairCode(op.kind).value(), 3, {w.In(0, kBool), w.In(1, kBool)});
  }
  if (!type.is_float32() && !type.is_quantized()) return WriteIntegerBinary(w, op);
  const Value a = w.In(0, kReal);
  const Value b = w.In(1, kReal);
  if (w.refusal() || (type.is_quantized() && WriteQuantizedBinary(w, op, a, b))) return;
  const Value real_a = w.Dequantize(a);
  w.Out(w.Quantize(FloatBinary(w, op, real_a, w.Dequantize(b)), type));
}

void WriteCompare(Writer& w, const Compare& op) {
  constexpr int32_t kCodes[] = {ANEURALNETWORKS_LESS,    ANEURALNETWORKS_LESS_EQUAL,
                                ANEURALNETWORKS_GREATER, ANEURALNETWORKS_GREATER_EQUAL,
                                ANEURALNETWORKS_EQUAL,   ANEURALNETWORKS_NOT_EQUAL};
  Values operands = {w.In(0, kReal | kInt | kBool), w.In(1, kReal | kInt | kBool)};
  if (operands[0].type.data_type != operands[1].type.data_type) {
    for (Value& operand : operands) operand = w.Dequantize(operand);
  }
  w.OpToOutputs(kCodes[static_cast<size_t>(op.kind)], 3, operands);
}

void WriteSelect(Writer& w, const Select& /*op*/) {
  constexpr uint32_t kTypes = kReal | kHalf | kInt;
  const Values operands = {w.In(0, kBool), w.In(1, kTypes), w.In(2, kTypes)};
  for (size_t i = 0; i < operands.size(); ++i) {
    if (i > 0) w.NeedSameType(operands[i]);
    if (w.input(i).shape != w.output().shape) {
      w.Refuse(fmt::format("NNAPI does not broadcast {} in a selection", operands[i].role));
    }
  }
  w.OpToOutputs(ANEURALNETWORKS_SELECT, 3, operands);
}

void WriteConvert(Writer& w, const Convert& /*op*/) {
  const TensorType& type = w.output().type;
  const Value x = w.In(0, kReal | kHalf);
  if (x.type == type) return w.Out(w.Reshape(x, x.shape));
  if (type.is_quantized()) return w.Out(w.Quantize(w.Dequantize(x), type));
  const bool is_plain = x.type.is_quantized() && type.is_float32();
  w.OpToOutputs(x.type.is_quantized() ? ANEURALNETWORKS_DEQUANTIZE : ANEURALNETWORKS_CAST,
                is_plain ? 1 : 3, {x});
}

void WriteCast(Writer& w, const Cast& /*op*/) {
  const TensorType& type = w.output().type;
  if (type.is_quantized() || type.data_type == DataType::kBool) {
    w.Refuse(fmt::format("NNAPI does not cast to output 0, which is {}", type.ToString()));
  }
  w.OpToOutputs(ANEURALNETWORKS_CAST, 3, {w.In(0, kFloat | kHalf | kInt)});
}

void WriteSoftmax(Writer& w, const Softmax& op) {
  const Value x = w.In(0, kReal);
  if (!(op.beta > 0)) w.Refuse(fmt::format("NNAPI needs a beta above 0, not {}", op.beta));
  const int level = x.shape.rank() % 2 == 0 ? 1 : 3;
  if (!x.type.is_quantized() || HasFixedScale(w, 1.0F / 256, 0)) {
    return w.OpToOutputs(ANEURALNETWORKS_SOFTMAX, level, {x, w.Float(op.beta)});
  }
  const Value real = w.Op(ANEURALNETWORKS_SOFTMAX, level, {w.Dequantize(x), w.Float(op.beta)});
  w.Out(w.Quantize(real, w.output().type));
}

}  // namespace

bool WriteElementwise(Writer& w) {
  return WriteIf(w, WriteUnary) || WriteIf(w, WriteBinary) || WriteIf(w, WriteCompare) ||
         WriteIf(w, WriteSelect) || WriteIf(w, WriteConvert) || WriteIf(w, WriteCast) ||
         WriteIf(w, WriteSoftmax);
}

}  // namespace nnferry::nnapi::vendor
