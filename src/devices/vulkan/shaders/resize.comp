#version 460
// Slot 0 is the image. Slot 1 holds a Resize::Sample for each output row, and then for each column.
#define PARAMETERS ResizeParameters
#include "common.glsl"
#include "epilogue.glsl"

vec4 Corner(int index, int count) {
  return RealOf(LoadRun(0, index, count, kWide != 0), kDomain, 1, p.zero_point);
}

vec4 Blend(vec4 first, vec4 second, uint weight) {
  precise vec4 blend = first + (second - first) * uintBitsToFloat(weight);
  return blend;
}

void main() {
  if (Invocation() >= all.items) return;
  int rest = Invocation();
  const int channel = 4 * Peel(rest, p.quads);
  const int index = rest * p.channels + channel;
  const int count = p.channels - channel;
  const uvec4 x = quads[1].at[p.y.size + Peel(rest, p.x)];
  const uvec4 y = quads[1].at[Peel(rest, p.y)];
  const ivec2 rows = rest * p.image_stride + channel + ivec2(y.xy) * p.y.stride;
  const ivec2 columns = ivec2(x.xy) * p.x.stride;

  uvec4 value;
  const bool is_bilinear = kKind != 0;
  if (is_bilinear) {
    const vec4 top = Blend(Corner(rows.x + columns.x, count), Corner(rows.x + columns.y, count), x.z);
    const vec4 bottom = Blend(Corner(rows.y + columns.x, count), Corner(rows.y + columns.y, count), x.z);
    const vec4 real = Blend(top, bottom, y.z);
    value = kDomain == kFloatDomain ? floatBitsToUint(real)
                                    : uvec4(ivec4(roundEven(real)) + p.zero_point);
  } else {
    value = LoadRun(0, rows.x + columns.x, count, kWide != 0);
  }
  Finish(index, count, value);
}
