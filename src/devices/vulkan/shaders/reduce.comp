#version 460
// An item is one part of one result. If it is split, a second dispatch reduces the parts.
#define PARAMETERS ReduceParameters
#include "common.glsl"
#include "epilogue.glsl"
#include "fold.glsl"
#include "lanes.glsl"

const bool kFindsIndex = kKind >= kArgMaxFold;

// A value, and its index. That is kGreatestInt until there is a number.
uvec2 Combine(int step, uvec2 a, uvec2 b) {
  if (!kFindsIndex) return uvec2(Fold(a.x, b.x), 0);
  return Beats(b.x, a.x) || (!Beats(a.x, b.x) && b.y < a.y) ? b : a;
}

void main() {
  int part = min(Item(), all.items - 1);
  const int origin = Offset(0, Peel(part, p.results));
  const int first = part * p.part_size;
  const int last = min(first + p.part_size, p.size);
  uvec2 total = uvec2(EmptyFold(), kGreatestInt);
  for (int i = first + Lane(); i < last; i += kLanes) {
    const uint value = Load(0, origin + Offset(1, kRank, i));
    if (kFindsIndex && kIsFloat && isnan(uintBitsToFloat(value))) continue;
    total = Combine(0, total, uvec2(value, i));
  }
  total = AcrossLanes(0, total);
  if (Lane() != 0 || Item() >= all.items) return;

  uvec4 result = uvec4(total.x);
  if (kFindsIndex) {
    result = uvec4(total.y == kGreatestInt ? 0 : total.y);
  } else if (kSplit == 0) {
    result = Conclude(result, p.count, p.zero_point, p.multiplier);
  }
  Finish(Item(), 1, result);
}
