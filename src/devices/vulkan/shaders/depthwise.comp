#version 460
// Slots: the image, the filter as [tap][channel], the bias, and each channel's multiplier followed
// by each one's zero point.
#include "window.glsl"

// With several pixels, a filter row has this many taps and no dilation.
CONSTANT(kTaps, kTapsId);
CONSTANT(kStride, kStrideId);
const int kSpan = (kPixels - 1) * kStride + kTaps;
const bool kQuantized = kDomain == kQuantizedDomain;

uvec4 OfChannels(int slot, int row, Place place) {
  return LoadRun(slot, row * p.channels + place.channel, place.count, kWide != 0);
}

// Less the zero point. The load itself is unconditional, so that a row's loads overlap.
uvec4 Activation(Place place, int y, int x) {
  const uvec4 value = LoadPixel(place, y, clamp(x, 0, p.x.inputs - 1)) - (kQuantized ? p.zero_point : 0);
  return Inside(x, p.x.inputs) ? value : uvec4(0);
}

uvec4 MultiplyAdd(uvec4 a, uvec4 b, uvec4 sum) {
  if (kQuantized) return a * b + sum;
  return floatBitsToUint(uintBitsToFloat(a) * uintBitsToFloat(b) + uintBitsToFloat(sum));
}

void main() {
  if (Invocation() >= all.items) return;
  const Place place = Locate();
  const uvec4 bias = kHasBias != 0 ? OfChannels(2, 0, place) : uvec4(0);
  const uvec4 weight_zero = kQuantized ? OfChannels(3, 1, place) : uvec4(0);
  uvec4 sums[kPixels];
  [[unroll]] for (int i = 0; i < kPixels; ++i) sums[i] = bias;

  for (int row = 0; row < p.y.taps; ++row) {
    const int y = place.top + row * p.y.dilation;
    if (!Inside(y, p.y.inputs)) continue;
    if (kPixels == 1) {
      for (int tap = 0; tap < p.x.taps; ++tap) {
        const uvec4 weight = OfChannels(1, row * p.x.taps + tap, place) - weight_zero;
        sums[0] = MultiplyAdd(Activation(place, y, place.left + tap * p.x.dilation), weight, sums[0]);
      }
    } else {
      uvec4 span[kSpan];
      [[unroll]] for (int i = 0; i < kSpan; ++i) span[i] = Activation(place, y, place.left + i);
      [[unroll]] for (int tap = 0; tap < kTaps; ++tap) {
        const uvec4 weight = OfChannels(1, row * kTaps + tap, place) - weight_zero;
        [[unroll]] for (int i = 0; i < kPixels; ++i) {
          sums[i] = MultiplyAdd(span[i * kStride + tap], weight, sums[i]);
        }
      }
    }
  }

  const vec4 multiplier = kQuantized ? uintBitsToFloat(OfChannels(3, 0, place)) : vec4(1);
  [[unroll]] for (int i = 0; i < kPixels; ++i) {
    if (place.column + i >= p.x.outputs.size) continue;
    Finish(place.index + i * p.channels, place.count,
           kQuantized ? Requantize(ivec4(sums[i]), multiplier, all.rounding)
                      : Clamped(uintBitsToFloat(sums[i])));
  }
}
