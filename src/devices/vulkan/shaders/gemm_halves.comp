#version 460
// Pairs of float16 within a step, which most GPUs multiply at twice the rate, and float32 beyond.
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#include "product.glsl"

#define Partial f16vec2

Partial MultiplyAdd(uvec4 a, uvec4 b, Partial sum) {
  sum = fma(unpackFloat2x16(a.x), unpackFloat2x16(b.x), sum);
  sum = fma(unpackFloat2x16(a.y), unpackFloat2x16(b.y), sum);
  sum = fma(unpackFloat2x16(a.z), unpackFloat2x16(b.z), sum);
  return fma(unpackFloat2x16(a.w), unpackFloat2x16(b.w), sum);
}

void Flush(inout Partial partial, inout uint sum) {
  sum = floatBitsToUint(uintBitsToFloat(sum) + float(partial.x) + float(partial.y));
  partial = Partial(0);
}

uint Total(Partial partial, uint sum) { return sum; }

#include "gemm.glsl"
