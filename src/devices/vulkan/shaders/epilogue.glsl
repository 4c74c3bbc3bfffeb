// The elementwise nodes that follow a kernel, applied to its results in registers. Each stage is
// one node, with that node's own rounding.
#include "math.glsl"

#define STAGE_CONSTANTS(n)                                     \
  CONSTANT(kOp##n, kStageIds + n * kStageFields + kOpField);     \
  CONSTANT(kFrom##n, kStageIds + n * kStageFields + kFromField); \
  CONSTANT(kTo##n, kStageIds + n * kStageFields + kToField);     \
  CONSTANT(kAccess##n, kStageIds + n * kStageFields + kAccessField); \
  CONSTANT(kRank##n, kStageIds + n * kStageFields + kRankField); \
  CONSTANT(kSwap##n, kStageIds + n * kStageFields + kSwapField)
STAGE_CONSTANTS(0);
STAGE_CONSTANTS(1);
STAGE_CONSTANTS(2);
#define OF_STAGE(n, field) (n == 0 ? field##0 : n == 1 ? field##1 : field##2)

// What a map pairs with the four elements of the output from `index` on.
uvec4 Fetch(int slot, int map, int rank, int access, int index) {
  if (access == kQuadAccess) return LoadQuad(slot, Offset(map, rank, index));
  if (access == kSameAccess) return uvec4(Load(slot, Offset(map, rank, index)));
  ivec4 offsets;
  [[unroll]] for (int lane = 0; lane < 4; ++lane) {
    offsets[lane] = Offset(map, rank, min(index + lane, all.elements - 1));
  }
  return LoadEach(slot, offsets);
}

vec4 RealOf(uvec4 word, int domain, float scale, int zero_point) {
  if (domain <= kHalfDomain) return uintBitsToFloat(word);
  precise vec4 real = vec4(ivec4(word) - zero_point) * scale;
  return real;
}

vec4 Calculate(int op, vec4 x, float alpha) {
  if (op == kAbsOp) return abs(x);
  if (op == kNegateOp) return -x;
  if (op == kSqrtOp) return Sqrt(x);
  if (op == kRsqrtOp) return Rsqrt(x);
  if (op == kExpOp) return Exp(x);
  if (op == kTanhOp) return Tanh(x);
  if (op == kGeluOp) return Gelu(x);
  if (op == kHardSwishOp) return x * Limit(x + 3, 0, 6) * (1.0 / 6);
  if (op == kLeakyReluOp) return mix(x * alpha, x, greaterThanEqual(x, vec4(0)));
  if (op == kEluOp) return mix(alpha * (Exp(x) - 1), x, greaterThanEqual(x, vec4(0)));
  if (op == kFloorOp) return floor(x);
  if (op == kCeilOp) return ceil(x);
  if (op == kRoundOp) return roundEven(x);
  if (op == kSignOp) return mix(x, sign(x), greaterThan(abs(x), vec4(0)));
  if (op == kLogOp) return Log(x);
  if (op == kErfOp) return Erf(x);
  if (op == kSoftplusOp) return Limit(x, 0, INFINITY) + Log(1 + Exp(-abs(x)));
  if (op == kLogisticOp || op == kSiluOp || op == kGeluTanhOp) {
    const vec4 gate = Logistic(op == kGeluTanhOp ? 1.59576912 * (x + 0.044715 * x * x * x) : x);
    return op == kLogisticOp ? gate : x * gate;
  }
  return x;
}

vec4 Calculate(int op, vec4 x, vec4 y) {
  precise vec4 result;
  if (op == kAddOp) result = x + y;
  if (op == kSubtractOp) result = x - y;
  if (op == kMultiplyOp) result = x * y;
  if (op == kDivideOp) result = Divide(x, y);
  if (op == kFloorDivideOp) result = FloorDivide(x, y);
  if (op == kMaximumOp) result = mix(mix(y, x, greaterThan(x, y)), x, isnan(x));
  if (op == kMinimumOp) result = mix(mix(y, x, lessThan(x, y)), x, isnan(x));
  if (op == kSquaredDifferenceOp) result = (x - y) * (x - y);
  if (op == kPreluOp) result = mix(x * y, x, greaterThanEqual(x, vec4(0)));
  return result;
}

// It wraps around. The host has made sure that no divisor is zero.
ivec4 Calculate(int op, ivec4 x, ivec4 y) {
  if (op == kAbsOp) return abs(x);
  if (op == kNegateOp) return -x;
  if (op == kSignOp) return sign(x);
  if (op == kNotOp) return 1 - x;
  if (op == kAddOp) return x + y;
  if (op == kSubtractOp) return x - y;
  if (op == kMultiplyOp) return x * y;
  if (op == kMaximumOp) return max(x, y);
  if (op == kMinimumOp) return min(x, y);
  if (op == kSquaredDifferenceOp) return (x - y) * (x - y);
  if (op == kPreluOp) return mix(x * y, x, greaterThanEqual(x, ivec4(0)));
  if (op != kDivideOp && op != kFloorDivideOp && op != kFloorModOp) return x;
  const ivec4 negative = (x ^ y) >> 31;
  const ivec4 quotient = (ivec4(uvec4(abs(x)) / uvec4(abs(y))) ^ negative) - negative;
  const ivec4 floored = quotient + negative * ivec4(notEqual(quotient * y, x));
  return op == kDivideOp ? quotient : op == kFloorDivideOp ? floored : x - floored * y;
}

#define COMPARE(op, x, y)                     \
  uvec4(op == kLessOp        ? lessThan(x, y)      \
        : op == kLessEqualOp ? lessThanEqual(x, y) \
        : op == kEqualOp     ? equal(x, y)         \
                             : notEqual(x, y))

uvec4 WordOf(vec4 real, int domain, int n) {
  const Rounding rounding = all.stages[n].rounding;
  if (domain == kBoolDomain) return uvec4(notEqual(real, vec4(0)));
  if (domain == kQuantizedDomain) {
    precise vec4 steps = real * rounding.inverse_scale;
    return Round(steps, rounding);
  }
  real = Limit(real, rounding.low, rounding.high);
  if (domain == kFloatDomain) return floatBitsToUint(real);
  if (domain == kHalfDomain) return Widen(HalfBits(real), kHalfFormat);
  ivec4 whole = ivec4(clamp(real, -2147483648.0, 2147483520.0));
  whole = mix(whole, ivec4(kGreatestInt), greaterThanEqual(real, vec4(2147483648.0)));
  return uvec4(clamp(mix(whole, ivec4(0), isnan(real)), all.stages[n].least, all.stages[n].greatest));
}

uvec4 WordOf(ivec4 whole, int domain, int n) {
  if (domain == kBoolDomain) return uvec4(notEqual(whole, ivec4(0)));
  const Stage stage = all.stages[n];
  whole = ((whole - stage.type_least) & stage.type_mask) + stage.type_least;
  return uvec4(clamp(whole, stage.least, stage.greatest));
}

uvec4 ApplyStage(int n, int index, uvec4 x, inout bvec4 condition) {
  const int op = OF_STAGE(n, kOp);
  const int from = OF_STAGE(n, kFrom);
  const int to = OF_STAGE(n, kTo);
  const bool swap = OF_STAGE(n, kSwap) != 0;
  const int slot = kKernelSlots + n;
  if (op == kNoOp) return x;
  if (op == kLookupOp) return LoadEach(slot, ivec4(x & 0xffu));

  uvec4 y = uvec4(0);
  if (op >= kAddOp) y = Fetch(slot, kKernelMaps + n, OF_STAGE(n, kRank), OF_STAGE(n, kAccess), index);
  if (op == kConditionOp) {
    condition = notEqual(y, uvec4(0));
    return x;
  }
  if (op == kSelectOp) return swap ? mix(x, y, condition) : mix(y, x, condition);
  if (from == kBoolDomain) {
    x = min(x, 1u);
    y = min(y, 1u);
  }
  if (from >= kIntegerDomain && to >= kIntegerDomain) {
    const ivec4 a = ivec4(swap ? y : x);
    const ivec4 b = ivec4(swap ? x : y);
    return op >= kLessOp ? COMPARE(op, a, b) : WordOf(Calculate(op, a, b), to, n);
  }

  const Stage stage = all.stages[n];
  const vec4 own = RealOf(x, from, stage.scale, stage.zero_point);
  const vec4 other = RealOf(y, from, stage.operand_scale, stage.operand_zero_point);
  const vec4 a = swap ? other : own;
  const vec4 b = swap ? own : other;
  if (op >= kLessOp) return COMPARE(op, a, b);
  return WordOf(op >= kAddOp ? Calculate(op, a, b) : Calculate(op, a, stage.alpha), to, n);
}

// Every kernel ends here, with up to four neighbouring elements of its result.
void Finish(int index, int count, uvec4 value) {
  bvec4 condition = bvec4(false);
  if (kOp0 != kNoOp) {
    [[unroll]] for (int n = 0; n < kStages; ++n) value = ApplyStage(n, index, value, condition);
  }
  Store(index, count, value);
}

// A float result, within the node's clamp.
uvec4 Clamped(vec4 real) {
  return floatBitsToUint(Limit(real, all.rounding.low, all.rounding.high));
}
