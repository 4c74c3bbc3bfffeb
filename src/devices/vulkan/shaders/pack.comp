#version 460
// Packs a product's weights; an item is a column. Slots: the filter, the bias, and each channel's
// multiplier followed by each one's zero point.
#define PARAMETERS PackParameters
#include "common.glsl"
#include "lanes.glsl"
#include "units.glsl"

uvec2 Combine(int step, uvec2 a, uvec2 b) { return a + b; }

void main() {
  int matrix = min(Item(), all.items - 1);
  const int column = Peel(matrix, p.columns);
  const int channel = matrix * p.channel_stride + column;
  const int zero_point = kIsInteger ? int(words[2].at[p.channels + channel]) - kSignShift : 0;
  const int source = Offset(0, matrix) + column * p.columns.stride;
  const int target = matrix * (1 + p.depth.units) * p.columns.size + column;
  int phase_y = kKind == kPhaseRows ? matrix : 0;
  const int phase_x = Peel(phase_y, p.phases_x.count);

  int sum = 0;
  for (int u = Lane(); u < p.depth.units; u += kLanes) {
    uvec4 unit = uvec4(0);
    [[unroll]] for (int quad = 0; quad < kUnitQuads; ++quad) {
      const Tap tap = TapOf(u * kUnitQuads + quad);
      const int y = tap.y * p.phases_y.count.size + phase_y;
      const int x = tap.x * p.phases_x.count.size + phase_x;
      ivec4 weights = ivec4(zero_point);
      if (tap.exists && y < p.phases_y.filter_taps && x < p.phases_x.filter_taps) {
        const ivec4 channels = tap.channel + kQuad;
        const ivec4 depths =
            (y * p.phases_x.filter_taps + x) * p.depth.channels + min(channels, p.depth.channels - 1);
        weights = mix(weights, ivec4(LoadEach(0, source + depths * p.depth_stride)) - kSignShift,
                      lessThan(channels, ivec4(p.depth.channels)));
      }
      sum += weights.x + weights.y + weights.z + weights.w;
      SetQuad(unit, quad, uvec4(weights));
    }
    if (Item() < all.items) output_quads[target + (1 + u) * p.columns.size] = unit;
  }
  if (kIsInteger) sum = int(AcrossLanes(0, uvec2(sum)).x);
  if (Lane() != 0 || Item() >= all.items) return;
  output_quads[target] = uvec4(kHasBias != 0 ? Load(1, channel) : 0,
                               kIsInteger ? words[2].at[channel] : 0, zero_point, sum);
}
