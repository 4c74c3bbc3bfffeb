#pragma once

#include <immintrin.h>

#include "devices/cpu/kernels/vectors.h"

namespace nnferry::cpu::NNFERRY_ISA {

#if NNFERRY_AVX512
#define NNFERRY_X86(name) _mm512_##name
using RawInts = __m512i;
using RawFloats = __m512;
#elif defined(__AVX2__)
#define NNFERRY_X86(name) _mm256_##name
using RawInts = __m256i;
using RawFloats = __m256;
#else

#define NNFERRY_X86(name) _mm_##name
using RawInts = __m128i;
using RawFloats = __m128;
#endif

#if HWY_TARGET != HWY_EMU128
template <typename V>
HWY_API auto Raw(V vector) {
  return vector.raw;
}
template <typename V, typename R>
HWY_API V Wrap(R raw) {
  return V{raw};
}
#else
// Highway has no SSE2 target. The compiler vectorises its portable one, whose vectors are arrays.
HWY_API RawFloats Raw(Floats vector) { return _mm_loadu_ps(vector.raw); }
template <typename V>
HWY_API RawInts Raw(V vector) {
  return _mm_loadu_si128(reinterpret_cast<const RawInts*>(vector.raw));
}
template <typename V, typename R>
HWY_API V Wrap(R raw) {
  V vector;
  std::memcpy(vector.raw, &raw, sizeof(raw));
  return vector;
}
#endif

inline constexpr int32_t kDotInputOffset = 0;

#if defined(__AVX512VNNI__) || defined(__AVXVNNI__)
inline constexpr bool kHasDot = true;

HWY_API Bytes DotInputs(Bytes inputs) { return inputs; }
HWY_API Ints DotWeights(Ints weights) { return weights; }

// With the intrinsic, GCC 12 copies every sum to another register and back.
HWY_API Ints Dot(Ints sums, Bytes inputs, Ints weights) {
  RawInts raw = sums.raw;
#if NNFERRY_AVX512
  asm("vpdpbusd %2, %1, %0" : "+v"(raw) : "v"(inputs.raw), "v"(weights.raw));
#else
  asm("%{vex%} vpdpbusd %2, %1, %0" : "+x"(raw) : "x"(inputs.raw), "x"(weights.raw));
#endif
  return Ints{raw};
}
#else
inline constexpr bool kHasDot = false;

// Widened to 16 bits, since pmaddubsw saturates.
struct EvenAndOdd {
  RawInts even;
  RawInts odd;
};

HWY_API EvenAndOdd DotInputs(Bytes inputs) {
  return {Raw(inputs) & NNFERRY_X86(set1_epi16)(0xFF), NNFERRY_X86(srli_epi16)(Raw(inputs), 8)};
}
HWY_API EvenAndOdd DotWeights(Ints weights) {
  return {NNFERRY_X86(srai_epi16)(NNFERRY_X86(slli_epi16)(Raw(weights), 8), 8),
          NNFERRY_X86(srai_epi16)(Raw(weights), 8)};
}
HWY_API Ints AddHalf(Ints sums, RawInts inputs, RawInts weights) {
  RawInts raw = NNFERRY_X86(add_epi32)(Raw(sums), NNFERRY_X86(madd_epi16)(inputs, weights));
  // Keeps GCC from forming all of a tile's products before adding any, and spilling them.
  asm("" : "+v"(raw));
  return Wrap<Ints>(raw);
}
HWY_API Ints Dot(Ints sums, const EvenAndOdd& inputs, const EvenAndOdd& weights) {
  return AddHalf(AddHalf(sums, inputs.even, weights.even), inputs.odd, weights.odd);
}
#endif

HWY_API Ints DotPairs(Ints sums, Ints a, Ints b) {
  RawInts raw = Raw(sums);
#if defined(__AVX512VNNI__)
  asm("vpdpwssd %2, %1, %0" : "+v"(raw) : "v"(a.raw), "v"(b.raw));
#elif defined(__AVXVNNI__)
  asm("%{vex%} vpdpwssd %2, %1, %0" : "+x"(raw) : "x"(a.raw), "x"(b.raw));
#else
  raw = NNFERRY_X86(add_epi32)(raw, NNFERRY_X86(madd_epi16)(Raw(a), Raw(b)));
  asm("" : "+v"(raw));
#endif
  return Wrap<Ints>(raw);
}

HWY_API Floats MultiplyAdd(Floats a, Floats b, Floats sums) {
#if defined(__AVX2__)
  return hn::MulAdd(a, b, sums);
#else
  RawFloats raw = _mm_add_ps(Raw(sums), _mm_mul_ps(Raw(a), Raw(b)));
  asm("" : "+x"(raw));
  return Wrap<Floats>(raw);
#endif
}

HWY_API Floats Greater(Floats bound, Floats value) {
  return Wrap<Floats>(NNFERRY_X86(max_ps)(Raw(bound), Raw(value)));
}
HWY_API Floats Lesser(Floats bound, Floats value) {
  return Wrap<Floats>(NNFERRY_X86(min_ps)(Raw(bound), Raw(value)));
}

HWY_API Floats Larger(Floats value, Floats total) { return Greater(value, total); }
HWY_API Floats Smaller(Floats value, Floats total) { return Lesser(value, total); }

HWY_API Ints RoundToInts(Floats value) { return Wrap<Ints>(NNFERRY_X86(cvtps_epi32)(Raw(value))); }
// NaN and values below the range already convert to the least int32.
HWY_API Ints RoundSaturated(Floats value) { return RoundToInts(Lesser(Splat(1e9F), value)); }

HWY_API Bytes PackBytes(const Ints (&four)[4], Shorts zero_point) {
  const auto pack = [&](Ints a, Ints b) {
    return NNFERRY_X86(adds_epi16)(NNFERRY_X86(packs_epi32)(Raw(a), Raw(b)), Raw(zero_point));
  };
  return Wrap<Bytes>(NNFERRY_X86(packus_epi16)(pack(four[0], four[1]), pack(four[2], four[3])));
}

HWY_API Bytes PackBytes(const Ints (&four)[4]) {
  return Wrap<Bytes>(
      NNFERRY_X86(packus_epi16)(NNFERRY_X86(packs_epi32)(Raw(four[0]), Raw(four[1])),
                                NNFERRY_X86(packs_epi32)(Raw(four[2]), Raw(four[3]))));
}

HWY_API Bytes InOrder(Bytes packed) {
#if NNFERRY_AVX512
  return Bytes{_mm512_permutexvar_epi32(
      _mm512_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15), packed.raw)};
#elif defined(__AVX2__)
  return Bytes{_mm256_permutevar8x32_epi32(packed.raw, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7))};
#else
  return packed;
#endif
}

}  // namespace nnferry::cpu::NNFERRY_ISA
