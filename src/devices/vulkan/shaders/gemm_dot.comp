#version 460
#include "product.glsl"

// OpSDot, for which Debian 12's compiler has no name. Format 0 is four bytes in a word.
spirv_instruction(extensions = ["SPV_KHR_integer_dot_product"], capabilities = [6018, 6019], id = 4450)
int Dot(uint a, uint b, spirv_literal int format);

#define Partial int

Partial MultiplyAdd(uvec4 a, uvec4 b, Partial sum) {
  return sum + Dot(a.x, b.x, 0) + Dot(a.y, b.y, 0) + Dot(a.z, b.z, 0) + Dot(a.w, b.w, 0);
}

void Flush(Partial partial, uint sum) {}
uint Total(Partial partial, uint sum) { return uint(partial); }

#include "gemm.glsl"
