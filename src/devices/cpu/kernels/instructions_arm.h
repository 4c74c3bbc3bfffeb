#pragma once

#include <arm_neon.h>

#include "devices/cpu/kernels/vectors.h"

namespace nnferry::cpu::NNFERRY_ISA {

// Arm multiplies bytes of one signedness unless it has i8mm, so the inputs are made signed.
#if defined(__ARM_FEATURE_MATMUL_INT8)
inline constexpr int32_t kDotInputOffset = 0;
#else
inline constexpr int32_t kDotInputOffset = 128;
#endif

HWY_API Bytes LessOffset(Bytes inputs) { return inputs ^ hn::Set(kU8, kDotInputOffset); }

// Multiplies every lane of `weights` by one lane of `inputs`. With the intrinsics, GCC 12 moves the
// sums between registers, and spills some.
template <int kLane>
HWY_API Floats MulAddLane(Floats sums, Floats inputs, Floats weights) {
  asm("fmla %0.4s, %1.4s, %2.s[%3]"
      : "+w"(sums.raw)
      : "w"(weights.raw), "w"(inputs.raw), "i"(kLane));
  return sums;
}

#if defined(__ARM_FEATURE_DOTPROD)
inline constexpr bool kHasDot = true;

HWY_API Bytes DotInputs(Bytes inputs) { return LessOffset(inputs); }
HWY_API int8x16_t DotWeights(Ints weights) { return vreinterpretq_s8_s32(weights.raw); }

HWY_API Ints Dot(Ints sums, Bytes inputs, int8x16_t weights) {
#if defined(__ARM_FEATURE_MATMUL_INT8)
  return Ints(vusdotq_s32(sums.raw, inputs.raw, weights));
#else
  return Ints(vdotq_s32(sums.raw, vreinterpretq_s8_u8(inputs.raw), weights));
#endif
}

template <int kLane>
HWY_API Ints MulAddLane(Ints sums, Bytes inputs, Ints weights) {
#if defined(__ARM_FEATURE_MATMUL_INT8)
  asm("sudot %0.4s, %1.16b, %2.4b[%3]"
      : "+w"(sums.raw)
      : "w"(weights.raw), "w"(inputs.raw), "i"(kLane));
#else
  asm("sdot %0.4s, %1.16b, %2.4b[%3]"
      : "+w"(sums.raw)
      : "w"(weights.raw), "w"(inputs.raw), "i"(kLane));
#endif
  return sums;
}
#else
inline constexpr bool kHasDot = false;

// The first two bytes of every lane, then the last two: each half adds a pair to every sum.
HWY_API int8x16_t DotWeights(Ints weights) {
  const int16x8_t pairs = vreinterpretq_s16_s32(weights.raw);
  return vreinterpretq_s8_s16(vuzp1q_s16(pairs, vrev32q_s16(pairs)));
}
HWY_API int8x16_t DotInputs(Bytes inputs) {
  return DotWeights(hn::BitCast(kI32, LessOffset(inputs)));
}

HWY_API Ints Dot(Ints sums, int8x16_t inputs, int8x16_t weights) {
  const int16x8_t first = vmull_s8(vget_low_s8(inputs), vget_low_s8(weights));
  return Ints(vpadalq_s16(vpadalq_s16(sums.raw, first), vmull_high_s8(inputs, weights)));
}
#endif

HWY_API Ints DotPairs(Ints sums, Ints a, Ints b) {
  const int16x8_t left = vreinterpretq_s16_s32(a.raw);
  const int16x8_t right = vreinterpretq_s16_s32(b.raw);
  return sums + Ints(vpaddq_s32(vmull_s16(vget_low_s16(left), vget_low_s16(right)),
                                vmull_high_s16(left, right)));
}

HWY_API Floats MultiplyAdd(Floats a, Floats b, Floats sums) { return hn::MulAdd(a, b, sums); }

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

HWY_API Bytes PackBytes(const Ints (&four)[4]) {
  const auto pack = [](Ints a, Ints b) { return vqmovn_high_s32(vqmovn_s32(a.raw), b.raw); };
  return Bytes(vqmovun_high_s16(vqmovun_s16(pack(four[0], four[1])), pack(four[2], four[3])));
}

HWY_API Bytes InOrder(Bytes packed) { return packed; }

}  // namespace nnferry::cpu::NNFERRY_ISA
