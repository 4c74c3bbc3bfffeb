#pragma once

// The few operations that Highway 1.0.3 lacks, or has only in a slower or differently rounding
// form.
//
// Dot(sums, inputs, weights): adds to each 32-bit lane the four products of its (unsigned input
//   byte - kDotInputOffset) and signed weight byte, exactly. The operands are made once by
//   DotInputs and DotWeights, and used many times.
// DotPairs(sums, a, b): likewise for the two int16 of each lane, none of which is -32768.
// MultiplyAdd(a, b, sums): MulAdd, in an order that does not spill a tile where it is not fused.
// Greater and Lesser(bound, value): a NaN value stays NaN.
// Larger and Smaller(value, total): a NaN value is skipped.
// RoundToInts(value): to nearest, ties to even, for values that fit int32.
// RoundSaturated(value): for any value; NaN becomes very negative.
// PackBytes(four, zero_point): adds the zero point, if there is one, and saturates to bytes. Each
//   16 bytes of the result hold four lanes of each of the four vectors; InOrder then puts the
//   vectors end to end.
// AddProducts(sums, a, b): MultiplyAdd or DotPairs, by the type, with the sums left in their
//   register.

#if defined(__x86_64__)
#include "devices/cpu/kernels/instructions_x86.h"
#else
#include "devices/cpu/kernels/instructions_arm.h"
#endif

namespace nnferry::cpu::NNFERRY_ISA {

HWY_API Floats AddProducts(Floats sums, Floats a, Floats b) {
#if NNFERRY_AVX512
  // GCC would rather overwrite a factor, and then copy the sums back.
  asm("vfmadd231ps %2, %1, %0" : "+v"(sums.raw) : "v"(a.raw), "v"(b.raw));
  return sums;
#else
  return MultiplyAdd(a, b, sums);
#endif
}
HWY_API Ints AddProducts(Ints sums, Ints a, Ints b) { return DotPairs(sums, a, b); }

}  // namespace nnferry::cpu::NNFERRY_ISA
