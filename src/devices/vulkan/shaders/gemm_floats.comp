#version 460
#include "product.glsl"

#define Partial float

Partial MultiplyAdd(uvec4 a, uvec4 b, Partial sum) {
  const vec4 x = uintBitsToFloat(a);
  const vec4 y = uintBitsToFloat(b);
  return fma(x.w, y.w, fma(x.z, y.z, fma(x.y, y.y, fma(x.x, y.x, sum))));
}

void Flush(Partial partial, uint sum) {}
uint Total(Partial partial, uint sum) { return floatBitsToUint(partial); }

#include "gemm.glsl"
