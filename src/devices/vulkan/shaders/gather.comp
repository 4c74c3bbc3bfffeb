#version 460
// Slot 0 holds the values, and slot 1 the indices.
#define PARAMETERS GatherParameters
#include "common.glsl"
#include "epilogue.glsl"

// Set if an index is out of range.
layout(binding = kSideOutputBinding) buffer Fault { uint fault; };

int LoadIndex(int position) {
  if (kFormat1 != kInt64Format) return int(words[1].at[position]);
  const uvec2 halves = pairs[1].at[position];
  return halves.y == 0 ? int(halves.x) : -1;
}

void main() {
  if (Invocation() >= all.items) return;
  const int index = Invocation() * (kWide != 0 ? 4 : 1);
  int table = index;
  int offset = Peel(table, p.slice);
  const int pick = Peel(table, p.picks);
  offset += table * p.tables.stride;
  const int first = (Quotient(table, p.tables) * p.picks.size + pick) * kRank;
  [[unroll]] for (int axis = 0; axis < kRank; ++axis) {
    const int coordinate = LoadIndex(first + axis);
    if (Inside(coordinate, all.maps[0].axes[axis].size)) {
      offset += coordinate * all.maps[0].axes[axis].stride;
    } else {
      atomicOr(fault, 1u);
    }
  }
  Finish(index, 1, LoadRun(0, offset, 1, kWide != 0));
}
