#pragma once

#include "devices/cpu/kernels/instructions.h"

namespace nnferry::cpu::NNFERRY_ISA {

// Elementary functions, within a few units in the last place of 1 or of the result.

HWY_API Floats Limit(Floats value, Floats min, Floats max) {
  return Lesser(max, Greater(min, value));
}

// Horner's rule, from the highest power's coefficient.
template <typename... Floats32>
HWY_API Floats Polynomial(Floats x, float highest, Floats32... lower) {
  Floats sum = Splat(highest);
  ((sum = MultiplyAdd(sum, x, Splat(lower))), ...);
  return sum;
}

// For x up to 88; below -88 it is zero.
HWY_API Floats ExpOfModerate(Floats x) {
  x = Greater(Splat(-88.0F), x);
  // Adding this leaves round(x / ln 2) + 127, the exponent field of the scale, in the low bits.
  const Floats magic = Splat(0x1.8p23F + 127);
  const Floats biased = MultiplyAdd(x, Splat(1.44269504F), magic);
  const Floats power = biased - magic;
  // Without a fused multiply-add the product would be rounded, unless ln 2 comes in two parts.
  const Floats rest = HWY_NATIVE_FMA ? hn::NegMulAdd(power, Splat(0.693147182F), x)
                                     : hn::NegMulAdd(power, Splat(-2.12194440e-4F),
                                                     hn::NegMulAdd(power, Splat(0.693359375F), x));
  const Floats scale = hn::BitCast(kF32, hn::ShiftLeft<23>(hn::BitCast(kI32, biased)));
  return scale * Polynomial(rest, 0.00829029306F, 0.0418981204F, 0.166676376F, 0.499991481F,
                            0.999999706F, 1.0F);
}

HWY_API Floats Exp(Floats x) {
  // The last stretch before infinity is taken as a second factor.
  const Floats first = Lesser(Splat(88.0F), x);
  const Floats second = hn::IfThenElseZero(x > first, Lesser(Splat(1.0F), x - first));
  return ExpOfModerate(first) * ExpOfModerate(second);
}

// value * logistic(x)
HWY_API Floats Gated(Floats value, Floats x) {
  return value / (Splat(1.0F) + ExpOfModerate(Lesser(Splat(88.0F), hn::Neg(x))));
}

HWY_API Floats Tanh(Floats x) {
  // Near zero the first form cancels, and the series is exact enough.
  const Floats far = Gated(Splat(2.0F), x + x) - Splat(1.0F);
  const Floats near = x * Polynomial(x * x, -17.0F / 315, 2.0F / 15, -1.0F / 3, 1.0F);
  return hn::IfThenElse(hn::Abs(x) < Splat(0.2F), near, far);
}

HWY_API Floats Gelu(Floats x) {
  // The fourth root of the normal distribution's tail beyond |x| is close to a polynomial.
  const Floats distance = Lesser(Splat(5.6F), hn::Abs(x));
  const Floats root =
      Polynomial(distance, -3.33340927e-06F, 5.73679426e-05F, -0.00030092051F, -5.57105959e-05F,
                 0.00383048272F, 0.00461846264F, -0.0501844324F, -0.167736113F, 0.840896487F);
  const Floats square = root * root;
  return hn::NegMulAdd(distance, square * square, Greater(hn::Zero(kF32), x));
}

HWY_API Floats GeluTanh(Floats x) {
  constexpr float kTwiceRootOfTwoOverPi = 1.59576912F;
  return Gated(x, x * Polynomial(x * x, 0.044715F * kTwiceRootOfTwoOverPi, kTwiceRootOfTwoOverPi));
}

HWY_API Floats HardSwish(Floats x) {
  return x * Limit(MultiplyAdd(x, Splat(1.0F / 6), Splat(0.5F)), hn::Zero(kF32), Splat(1.0F));
}

}  // namespace nnferry::cpu::NNFERRY_ISA
