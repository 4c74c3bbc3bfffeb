#version 460
// For GPUs without the integer dot product. They multiply floats faster than integers, and a step's
// sum stays far below 2^24, so it is exact.
#include "product.glsl"

#define Partial float

vec4 FloatsOf(uvec4 unit, int bit) { return vec4(bitfieldExtract(ivec4(unit), bit, 8)); }

Partial MultiplyAdd(uvec4 a, uvec4 b, Partial sum) {
  return sum + dot(FloatsOf(a, 0), FloatsOf(b, 0)) + dot(FloatsOf(a, 8), FloatsOf(b, 8)) +
         dot(FloatsOf(a, 16), FloatsOf(b, 16)) + dot(FloatsOf(a, 24), FloatsOf(b, 24));
}

void Flush(inout Partial partial, inout uint sum) {
  sum += uint(int(partial));
  partial = 0;
}

uint Total(Partial partial, uint sum) { return sum; }

#include "gemm.glsl"
