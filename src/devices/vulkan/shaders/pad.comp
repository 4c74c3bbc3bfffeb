#version 460
// Slot 0 is the input, and slot 1 the value to pad with.
#define PARAMETERS PadParameters
#include "common.glsl"
#include "epilogue.glsl"

void main() {
  if (Invocation() >= all.items) return;
  const int index = Invocation() * (kWide != 0 ? 4 : 1);
  int rest = index;
  int offset = 0;
  bool inside = true;
  [[unroll]] for (int axis = 0; axis < kRank; ++axis) {
    const int position = Peel(rest, all.maps[0].axes[axis]) - p.inside[axis].first;
    inside = inside && Inside(position, p.inside[axis].size);
    offset += position * all.maps[0].axes[axis].stride;
  }
  Finish(index, 1, inside ? LoadRun(0, offset, 1, kWide != 0) : uvec4(Load(1, 0)));
}
