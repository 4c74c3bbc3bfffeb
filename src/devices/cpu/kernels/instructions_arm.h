#pragma once

#include <arm_neon.h>

#include "devices/cpu/kernels/vectors.h"

namespace nnferry::cpu::NNFERRY_ISA {

// Arm multiplies bytes of one signedness, so the inputs are made signed.
inline constexpr int32_t kDotInputOffset = 128;

HWY_API int8x16_t DotInputs(Bytes inputs) {
  return vreinterpretq_s8_u8(veorq_u8(inputs.raw, vdupq_n_u8(0x80)));
}
HWY_API int8x16_t DotWeights(Ints weights) { return vreinterpretq_s8_s32(weights.raw); }

#if defined(__ARM_FEATURE_DOTPROD)
inline constexpr bool kHasDot = true;

HWY_API Ints Dot(Ints sums, int8x16_t inputs, int8x16_t weights) {
  return Ints(vdotq_s32(sums.raw, inputs, weights));
}
#else
inline constexpr bool kHasDot = false;

HWY_API Ints Dot(Ints sums, int8x16_t inputs, int8x16_t weights) {
  const int32x4_t low = vpaddlq_s16(vmull_s8(vget_low_s8(inputs), vget_low_s8(weights)));
  const int32x4_t high = vpaddlq_s16(vmull_high_s8(inputs, weights));
  return Ints(vaddq_s32(sums.raw, vpaddq_s32(low, high)));
}
#endif

HWY_API Floats Greater(Floats bound, Floats value) {
  return Floats(vmaxq_f32(bound.raw, value.raw));
}
HWY_API Floats Lesser(Floats bound, Floats value) {
  return Floats(vminq_f32(bound.raw, value.raw));
}

HWY_API Floats Larger(Floats value, Floats total) { return hn::Max(value, total); }
HWY_API Floats Smaller(Floats value, Floats total) { return hn::Min(value, total); }

HWY_API Ints RoundToInts(Floats value) { return Ints(vcvtnq_s32_f32(value.raw)); }
// The conversion saturates, but would turn NaN into zero.
HWY_API Ints RoundSaturated(Floats value) { return RoundToInts(Larger(value, Splat(-1e9F))); }

HWY_API Bytes PackBytes(const Ints (&four)[4], Shorts zero_point) {
  const auto pack = [&](Ints a, Ints b) {
    return vqaddq_s16(vqmovn_high_s32(vqmovn_s32(a.raw), b.raw), zero_point.raw);
  };
  return Bytes(vqmovun_high_s16(vqmovun_s16(pack(four[0], four[1])), pack(four[2], four[3])));
}

HWY_API Bytes InOrder(Bytes packed) { return packed; }

}  // namespace nnferry::cpu::NNFERRY_ISA
