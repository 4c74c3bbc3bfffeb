// Loads and stores elements of any format as words. Tensors are padded to 16 bytes, so the last
// quad of one may be read and written whole.

CONSTANT(kOutputFormat, kOutputFormatId);
CONSTANT(kFormat0, kFormatIds);
CONSTANT(kFormat1, kFormatIds + 1);
CONSTANT(kFormat2, kFormatIds + 2);
CONSTANT(kFormat3, kFormatIds + 3);
CONSTANT(kFormat4, kFormatIds + 4);
CONSTANT(kFormat5, kFormatIds + 5);
CONSTANT(kFormat6, kFormatIds + 6);

layout(binding = kInputsBinding) readonly buffer Words { uint at[]; } words[kSlots];
layout(binding = kInputsBinding) readonly buffer Pairs { uvec2 at[]; } pairs[kSlots];
layout(binding = kInputsBinding) readonly buffer Quads { uvec4 at[]; } quads[kSlots];
layout(binding = kOutputBinding) writeonly buffer OutputBytes { uint8_t output_bytes[]; };
layout(binding = kOutputBinding) writeonly buffer OutputShorts { uint16_t output_shorts[]; };
layout(binding = kOutputBinding) writeonly buffer OutputWords { uint output_words[]; };
layout(binding = kOutputBinding) writeonly buffer OutputPairs { uvec2 output_pairs[]; };
layout(binding = kOutputBinding) writeonly buffer OutputQuads { uvec4 output_quads[]; };

const float kGreatestHalf = 65504;

int FormatOf(int slot) {
  return slot == 0   ? kFormat0
         : slot == 1 ? kFormat1
         : slot == 2 ? kFormat2
         : slot == 3 ? kFormat3
         : slot == 4 ? kFormat4
         : slot == 5 ? kFormat5
                     : kFormat6;
}

bool IsByte(int format) { return format == kUint8Format || format == kInt8Format; }
bool IsHalf(int format) { return format >= kHalfFormat; }

// The bits of the nearest float16. A driver's own conversion may round towards zero instead.
uvec4 HalfBits(vec4 value) {
  const uvec4 bits = floatBitsToUint(value);
  const uvec4 size = bits & 0x7fffffffu;
  uvec4 result = min((size - 0x38000000u + 0xfffu + (size >> 13 & 1u)) >> 13, 0x7c00u);
  result = mix(result, uvec4(roundEven(abs(value) * 16777216.0)), lessThan(size, uvec4(0x38800000u)));
  result = mix(result, uvec4(0x7e00u), greaterThan(size, uvec4(0x7f800000u)));
  return result | (bits >> 16 & 0x8000u);
}

vec4 SaturateToHalf(vec4 value) {
  const bvec4 is_finite = lessThan(abs(value), vec4(INFINITY));
  return mix(value, clamp(value, -kGreatestHalf, kGreatestHalf), is_finite);
}

uvec2 PackShorts(uvec4 shorts) { return (shorts.xz & 0xffffu) | shorts.yw << 16; }
uvec4 UnpackShorts(uvec2 pair) { return pair.xxyy >> uvec4(0, 16, 0, 16); }
uvec4 UnpackBytes(uint word) { return uvec4(word) >> uvec4(0, 8, 16, 24); }

uint PackBytes(uvec4 bytes) {
  bytes = (bytes & 0xffu) << uvec4(0, 8, 16, 24);
  return bytes.x | bytes.y | bytes.z | bytes.w;
}

// From elements of one or two bytes, in the low bits.
uvec4 Widen(uvec4 bits, int format) {
  if (format == kUint8Format) return bits & 0xffu;
  if (format == kUint16Format) return bits & 0xffffu;
  if (!IsHalf(format)) return uvec4(bitfieldExtract(ivec4(bits), 0, IsByte(format) ? 8 : 16));
  const uvec2 pair = PackShorts(bits);
  return floatBitsToUint(vec4(unpackHalf2x16(pair.x), unpackHalf2x16(pair.y)));
}

uvec4 LoadEach(int slot, ivec4 index) {
  const int format = FormatOf(slot);
  const int shift = format == kWordFormat ? 0 : IsByte(format) ? 2 : 1;
  const ivec4 at = index >> shift;
  const uvec4 loaded = uvec4(words[slot].at[at.x], words[slot].at[at.y], words[slot].at[at.z],
                             words[slot].at[at.w]);
  if (format == kWordFormat) return loaded;
  return Widen(loaded >> (index << (5 - shift) & 31), format);
}

uint Load(int slot, int index) {
  const int format = FormatOf(slot);
  if (format == kWordFormat) return words[slot].at[index];
  const int shift = IsByte(format) ? 2 : 1;
  return Widen(uvec4(words[slot].at[index >> shift] >> (index << (5 - shift) & 31)), format).x;
}

float LoadFloat(int slot, int index) { return uintBitsToFloat(Load(slot, index)); }

// The index is a multiple of 4.
uvec4 LoadQuad(int slot, int index) {
  const int format = FormatOf(slot);
  if (format == kWordFormat) return quads[slot].at[index >> 2];
  return Widen(IsByte(format) ? UnpackBytes(words[slot].at[index >> 2])
                              : UnpackShorts(pairs[slot].at[index >> 2]),
               format);
}

// The lanes from `count` on repeat the last one, unless the quad is aligned.
uvec4 LoadRun(int slot, int index, int count, bool aligned) {
  return aligned ? LoadQuad(slot, index) : LoadEach(slot, index + min(kQuad, count - 1));
}

// Writes a whole quad if the output is wide, and otherwise its first `count` lanes.
void Store(int index, int count, uvec4 value) {
  if (kOutputFormat == kSaturatedHalfFormat) {
    value = floatBitsToUint(SaturateToHalf(uintBitsToFloat(value)));
  }
  if (IsHalf(kOutputFormat)) value = HalfBits(uintBitsToFloat(value));
  if (kWide != 0) {
    if (kOutputFormat == kWordFormat) {
      output_quads[index >> 2] = value;
    } else if (IsByte(kOutputFormat)) {
      output_words[index >> 2] = PackBytes(value);
    } else {
      output_pairs[index >> 2] = PackShorts(value);
    }
    return;
  }
  [[unroll]] for (int lane = 0; lane < 4; ++lane) {
    if (lane >= count) continue;
    if (kOutputFormat == kWordFormat) {
      output_words[index + lane] = value[lane];
    } else if (kOutputFormat == kInt64Format) {
      output_pairs[index + lane] = uvec2(value[lane], int(value[lane]) >> 31);
    } else if (IsByte(kOutputFormat)) {
      output_bytes[index + lane] = uint8_t(value[lane]);
    } else {
      output_shorts[index + lane] = uint16_t(value[lane]);
    }
  }
}
