// Functions for which Vulkan promises too little: it lets a quotient be 2.5 units in the last place
// out, and exp far more, and leaves arguments outside a domain undefined.

// Unlike clamp, it keeps NaN.
vec4 Limit(vec4 value, float low, float high) {
  precise vec4 limited = mix(value, vec4(low), lessThan(value, vec4(low)));
  limited = mix(limited, vec4(high), greaterThan(limited, vec4(high)));
  return limited;
}

// Quantizer::Round, from a value in units of the scale.
uvec4 Round(vec4 steps, Rounding rounding) {
  precise vec4 raised = mix(vec4(rounding.low), steps, greaterThan(steps, vec4(rounding.low)));
  return uvec4(ivec4(roundEven(min(raised, rounding.high))) + rounding.zero_point);
}

uvec4 Requantize(ivec4 sum, vec4 multiplier, Rounding rounding) {
  precise vec4 steps = vec4(sum) * multiplier;
  return Round(steps, rounding);
}

// The correctly rounded quotient, as a processor gives it: the driver's estimate of the mantissas'
// quotient is corrected by the remainder, which is exact in integers. `excess` has the sign of the
// result less the true quotient.
vec4 Divide(vec4 a, vec4 b, out ivec4 excess) {
  const ivec4 a_bits = floatBitsToInt(a);
  const ivec4 b_bits = floatBitsToInt(b);
  const ivec4 divisor = (b_bits & 0x7fffff) | 0x800000;
  ivec4 dividend = (a_bits & 0x7fffff) | 0x800000;
  const ivec4 doubled = ivec4(lessThan(dividend, divisor));
  dividend <<= doubled;

  ivec4 quotient = ivec4(vec4(dividend) / vec4(divisor) * 8388608.0);
  ivec4 remainder = (dividend << 23) - quotient * divisor;
  const ivec4 correction = ivec4(roundEven(vec4(remainder) / vec4(divisor)));
  remainder -= correction * divisor;
  // A quotient of two floats is never halfway between two others.
  const ivec4 last = ivec4(greaterThan(2 * abs(remainder), divisor)) * sign(remainder);
  quotient += correction + last;
  remainder -= last * divisor;

  const ivec4 a_exponent = a_bits >> 23 & 0xff;
  const ivec4 b_exponent = b_bits >> 23 & 0xff;
  const ivec4 exponent = a_exponent - b_exponent - doubled + 127;
  const ivec4 sign_bit = (a_bits ^ b_bits) & kLeastInt;
  const bvec4 is_normal =
      lessThan(max(max(uvec4(a_exponent - 1), uvec4(b_exponent - 1)), uvec4(exponent - 1)), uvec4(254));
  excess = mix(ivec4(0), -remainder * (sign_bit >> 31 | 1), is_normal);
  return mix(a / b, intBitsToFloat(sign_bit | (((exponent - 1) << 23) + quotient)), is_normal);
}

vec4 Divide(vec4 a, vec4 b) {
  ivec4 excess;
  return Divide(a, b, excess);
}

float Divide(float a, float b) { return Divide(vec4(a), vec4(b)).x; }

// A quotient just below an integer may have been rounded up to it.
vec4 FloorDivide(vec4 a, vec4 b) {
  ivec4 excess;
  const vec4 quotient = Divide(a, b, excess);
  const vec4 whole = floor(quotient);
  const vec4 rounded_up = vec4(equal(whole, quotient)) * vec4(greaterThan(excess, ivec4(0)));
  return whole - rounded_up * vec4(lessThanEqual(abs(whole), vec4(16777216)));
}

// 2^n * exp(r), with |r| at most ln(2) / 2 and a Taylor series.
vec4 Exp(vec4 x) {
  x = Limit(x, -104, 89);
  const vec4 n = roundEven(x * 1.44269504);
  // The first part of ln(2) has so few bits that its product is exact.
  precise vec4 r = (x - n * 0.693145751953125) - n * 1.42860682e-6;
  vec4 sum = 1.0 / 720 + r * (1.0 / 5040);
  sum = 1.0 / 6 + r * (1.0 / 24 + r * (1.0 / 120 + r * sum));
  sum = 1 + r * (1 + r * (0.5 + r * sum));
  // In two factors, since 2^n may not be a float where the result is.
  const ivec4 first = ivec4(n) >> 1;
  precise vec4 result =
      sum * intBitsToFloat((first + 127) << 23) * intBitsToFloat((ivec4(n) - first + 127) << 23);
  return result;
}

vec4 Logistic(vec4 x) {
  const vec4 small = Exp(-abs(x));
  return mix(vec4(1), small, lessThan(x, vec4(0))) / (1 + small);
}

vec4 Tanh(vec4 x) {
  const vec4 small = Exp(-2 * abs(x));
  const vec4 size = (1 - small) / (1 + small);
  // Near zero, that difference loses its digits.
  const vec4 s = x * x;
  const vec4 series = x + x * s * (-1.0 / 3 + s * (2.0 / 15 + s * (-17.0 / 315 + s * (62.0 / 2835))));
  return mix(mix(size, -size, lessThan(x, vec4(0))), series, lessThan(s, vec4(0.0625)));
}

// By formula 7.1.26 of Abramowitz and Stegun, which is within 1.5e-7 for x from 0 up.
vec4 Erfc(vec4 x) {
  const vec4 t = 1 / (1 + 0.3275911 * x);
  const vec4 series =
      t * (0.254829592 + t * (-0.284496736 + t * (1.421413741 + t * (-1.453152027 + t * 1.061405429))));
  return series * Exp(-x * x);
}

vec4 Erf(vec4 x) {
  const vec4 size = 1 - Erfc(abs(x));
  const vec4 s = x * x;
  const vec4 series =
      1.12837917 * x * (1 + s * (-1.0 / 3 + s * (0.1 + s * (-1.0 / 42 + s * (1.0 / 216 - s * (1.0 / 1320))))));
  return mix(mix(size, -size, lessThan(x, vec4(0))), series, lessThan(s, vec4(0.25)));
}

vec4 Gelu(vec4 x) {
  const vec4 tail = 0.5 * Erfc(0.70710678 * abs(x));
  return x * mix(1 - tail, tail, lessThan(x, vec4(0)));
}

// n * ln(2) + 2 * atanh(t), with the mantissa brought within a factor of sqrt(2) of 1.
vec4 Log(vec4 x) {
  const ivec4 n = (floatBitsToInt(x) - 0x3f3504f3) >> 23;
  const vec4 mantissa = intBitsToFloat(floatBitsToInt(x) - (n << 23));
  const vec4 t = (mantissa - 1) / (mantissa + 1);
  const vec4 s = t * t;
  vec4 result = vec4(n) * 0.693147181 + t * (2 + s * (2.0 / 3 + s * (0.4 + s * (2.0 / 7 + s * (2.0 / 9)))));
  result = mix(x, result, lessThan(x, vec4(INFINITY)));
  return mix(mix(result, vec4(-INFINITY), equal(x, vec4(0))), vec4(NAN), lessThan(x, vec4(0)));
}

vec4 Sqrt(vec4 x) { return mix(sqrt(x), vec4(NAN), lessThan(x, vec4(0))); }

vec4 Rsqrt(vec4 x) {
  const vec4 infinite = uintBitsToFloat(floatBitsToUint(x) | 0x7f800000u);
  return mix(mix(inversesqrt(x), infinite, equal(x, vec4(0))), vec4(NAN), lessThan(x, vec4(0)));
}
