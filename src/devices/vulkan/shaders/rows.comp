#version 460
// Softmax and layer normalisation: two reductions of a row, and then a pass that writes it. Slot 1
// holds the scale, or QuantizedSoftmax's exponentials, and slot 2 the offset.
#define PARAMETERS RowsParameters
#include "common.glsl"
#include "epilogue.glsl"
#include "lanes.glsl"

const int kWidth = kWide != 0 ? 4 : 1;

uvec2 Combine(int step, uvec2 a, uvec2 b) {
  if (kKind == kByteSoftmaxRows) {
    if (step == 0) return uvec2(max(int(a.x), int(b.x)), 0);
    uint carry;
    const uint low = uaddCarry(a.x, b.x, carry);
    return uvec2(low, a.y + b.y + carry);
  }
  const vec2 both = uintBitsToFloat(uvec2(a.x, b.x));
  const bool seeks_greatest = kKind == kSoftmaxRows && step == 0;
  return uvec2(floatBitsToUint(seeks_greatest ? max(both.x, both.y) : both.x + both.y), 0);
}

// Rounded once: a set low bit stands for those that are shifted out.
float FloatOf(uvec2 wide) {
  if (wide.y == 0) return float(wide.x);
  const int shift = findMSB(wide.y) + 1;
  const uint top = wide.y << (32 - shift) | wide.x >> shift;
  return ldexp(float(top | uint(wide.x << (32 - shift) != 0)), shift);
}

uvec4 Run(int slot, int index) { return kWide != 0 ? LoadQuad(slot, index) : uvec4(Load(slot, index)); }

// An element's exponential, or its distance from the mean.
uvec4 Term(uvec4 value, uint centre) {
  if (kKind == kByteSoftmaxRows) return LoadEach(1, ivec4(centre - value));
  const vec4 distance = uintBitsToFloat(value) - uintBitsToFloat(centre);
  return floatBitsToUint(kKind == kSoftmaxRows ? Exp(distance * p.factor) : distance);
}

uvec2 Include(int step, uvec2 total, uvec4 values) {
  [[unroll]] for (int i = 0; i < kWidth; ++i) total = Combine(step, total, uvec2(values[i], 0));
  return total;
}

void main() {
  const int row = min(Item(), all.items - 1) * p.columns;
  const int first = Lane() * kWidth;
  const int stride = kLanes * kWidth;

  uvec2 total = uvec2(kKind == kLayerNormRows ? 0 : Load(0, row), 0);
  for (int i = first; i < p.columns; i += stride) total = Include(0, total, Run(0, row + i));
  uint centre = AcrossLanes(0, total).x;
  if (kKind == kLayerNormRows) centre = floatBitsToUint(Divide(uintBitsToFloat(centre), float(p.columns)));

  total = uvec2(0);
  for (int i = first; i < p.columns; i += stride) {
    const uvec4 term = Term(Run(0, row + i), centre);
    const vec4 real = uintBitsToFloat(term);
    total = Include(1, total, kKind == kLayerNormRows ? floatBitsToUint(real * real) : term);
  }
  total = AcrossLanes(1, total);
  if (Item() >= all.items) return;

  const float sum = uintBitsToFloat(total.x);
  const float factor = kKind == kByteSoftmaxRows ? Divide(all.rounding.inverse_scale, FloatOf(total))
                       : kKind == kSoftmaxRows   ? 1 / sum
                                                 : inversesqrt(sum / float(p.columns) + p.factor);
  for (int i = first; i < p.columns; i += stride) {
    const uvec4 term = Term(Run(0, row + i), centre);
    vec4 real = uintBitsToFloat(term) * factor;
    if (kKind == kLayerNormRows) real = real * uintBitsToFloat(Run(1, i)) + uintBitsToFloat(Run(2, i));
    Finish(row + i, 1,
           kKind == kByteSoftmaxRows ? Requantize(ivec4(term), vec4(factor), all.rounding)
                                     : floatBitsToUint(real));
  }
}
