// An invocation of a depthwise convolution or a pool computes four channels of kPixels pixels that
// lie side by side. Neighbouring invocations take neighbouring channels, so their loads coalesce.
#define PARAMETERS WindowParameters
#include "common.glsl"
#include "epilogue.glsl"

CONSTANT(kPixels, kPixelsId);

struct Place {
  int channel;
  int count;   // Of channels, from that one on.
  int column;  // Of the first output pixel.
  int index;   // Of its first element.
  int top;     // Of its window.
  int left;
  int image_row;  // The input image's first.
};

Place Locate() {
  Place place;
  int rest = Invocation();
  place.channel = 4 * Peel(rest, p.quads);
  place.count = p.channels - place.channel;
  place.column = kPixels * Peel(rest, p.blocks);
  place.index = (rest * p.x.outputs.size + place.column) * p.channels + place.channel;
  place.top = Peel(rest, p.y.outputs) * p.y.stride - p.y.pad_before;
  place.left = place.column * p.x.stride - p.x.pad_before;
  place.image_row = rest * p.y.inputs;
  return place;
}

uvec4 LoadPixel(Place place, int y, int x) {
  const int pixel = ((place.image_row + y) * p.x.inputs + x) * p.input_channels;
  if (kAccess == kQuadAccess) return LoadQuad(0, pixel + place.channel);
  const ivec4 channels = place.channel + min(kQuad, place.count - 1);
  return LoadEach(0, pixel + ivec4(Quotient(channels.x, p.multiplier), Quotient(channels.y, p.multiplier),
                                   Quotient(channels.z, p.multiplier), Quotient(channels.w, p.multiplier)));
}
