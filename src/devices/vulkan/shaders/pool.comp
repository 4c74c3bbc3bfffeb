#version 460
#include "window.glsl"
#include "fold.glsl"

void main() {
  if (Invocation() >= all.items) return;
  const Place place = Locate();
  const ivec2 corner = ivec2(place.left, place.top);
  const ivec2 first = max(corner, 0);
  const ivec2 last = min(corner + ivec2(p.x.taps, p.y.taps), ivec2(p.x.inputs, p.y.inputs));
  uvec4 total = uvec4(EmptyFold());
  for (int y = first.y; y < last.y; ++y) {
    for (int x = first.x; x < last.x; ++x) {
      const uvec4 value = LoadPixel(place, y, x);
      [[unroll]] for (int lane = 0; lane < 4; ++lane) total[lane] = Fold(total[lane], value[lane]);
    }
  }
  const int count = (last.x - first.x) * (last.y - first.y);
  // MeanMultiplier.
  precise float divisor = p.output_scale * float(count);
  Finish(place.index, place.count, Conclude(total, count, p.zero_point, Divide(p.input_scale, divisor)));
}
