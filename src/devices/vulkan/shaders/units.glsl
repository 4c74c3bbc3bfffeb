// Both operands of a product are cut along their depth into units of 16 bytes: 4 floats, 8 halves
// or 16 signed bytes. Packed weights are [1 + units][columns]. Their first row has, for each
// column, its bias, multiplier, zero point and the sum of its weights.

CONSTANT(kForm, kFormId);
const bool kIsInteger = kForm >= kQuantizedForm;
const int kUnitQuads = kIsInteger ? 4 : kForm == kHalfForm ? 2 : 1;
// What takes slot 0's bytes to signed ones.
const int kSignShift = kFormat0 == kUint8Format ? 128 : 0;

struct Tap {
  int y;
  int x;
  int channel;
  bool exists;
};

Tap TapOf(int quad) {
  if (kKind == kMatrixRows) return Tap(0, 0, 4 * quad, quad < p.depth.quads.size);
  Tap tap;
  tap.channel = 4 * Peel(quad, p.depth.quads);
  tap.exists = quad < p.depth.taps;
  tap.x = Peel(quad, p.depth.taps_x);
  tap.y = quad;
  return tap;
}

// Puts four words in the place of one of the unit's quads.
void SetQuad(inout uvec4 unit, int quad, uvec4 value) {
  if (kIsInteger) {
    unit[quad] = PackBytes(value);
  } else if (kForm == kHalfForm) {
    const uvec2 halves = PackShorts(HalfBits(SaturateToHalf(uintBitsToFloat(value))));
    unit[2 * quad] = halves.x;
    unit[2 * quad + 1] = halves.y;
  } else {
    unit = value;
  }
}
