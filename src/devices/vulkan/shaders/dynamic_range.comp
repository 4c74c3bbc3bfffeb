#version 460
// Quantises each row to uint8 by its own range, as DynamicRange does.
#define PARAMETERS RowsParameters
#include "common.glsl"
#include "math.glsl"
#include "lanes.glsl"

// Each row's scale and zero point.
layout(binding = kSideOutputBinding) writeonly buffer Ranges { uvec2 ranges[]; };

const int kWidth = kWide != 0 ? 4 : 1;

// The least and the greatest. NaN in `b` is passed over.
uvec2 Combine(int step, uvec2 a, uvec2 b) {
  const vec2 x = uintBitsToFloat(a);
  const vec2 y = uintBitsToFloat(b);
  return mix(a, b, bvec2(y.x < x.x, y.y > x.y));
}

void main() {
  const int row = min(Item(), all.items - 1) * p.columns;
  uvec2 ends = uvec2(0);
  for (int i = Lane() * kWidth; i < p.columns; i += kLanes * kWidth) {
    const uvec4 values = LoadRun(0, row + i, 1, kWide != 0);
    [[unroll]] for (int lane = 0; lane < kWidth; ++lane) ends = Combine(0, ends, uvec2(values[lane]));
  }
  const vec2 range = uintBitsToFloat(AcrossLanes(0, ends));
  if (Item() >= all.items) return;

  const float inverse_scale = range.x == range.y ? 1 : Divide(255, range.y - range.x);
  precise vec2 steps = range * inverse_scale;
  precise float zero = (steps.x - 128) + (steps.y + 127) > 0 ? -128 - steps.x : 127 - steps.y;
  const int zero_point = int(roundEven(clamp(zero, -128, 127))) + 128;
  if (Lane() == 0) ranges[Item()] = uvec2(floatBitsToUint(Divide(1, inverse_scale)), zero_point);

  const Rounding rounding = Rounding(inverse_scale, -zero_point, 255 - zero_point, zero_point);
  for (int i = Lane() * kWidth; i < p.columns; i += kLanes * kWidth) {
    precise vec4 scaled = uintBitsToFloat(LoadRun(0, row + i, 1, kWide != 0)) * inverse_scale;
    Store(row + i, 1, Round(scaled, rounding));
  }
}
