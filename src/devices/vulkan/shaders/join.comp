#version 460
// Joins the rows of up to kKernelSlots inputs, as a range of each row of the output.
#define PARAMETERS JoinParameters
#include "common.glsl"
#include "epilogue.glsl"

void main() {
  if (Invocation() >= all.items) return;
  int row = Invocation() * (kWide != 0 ? 4 : 1);
  const int column = Peel(row, p.row);
  uvec4 value = uvec4(0);
  [[unroll]] for (int slot = 0; slot < kKernelSlots; ++slot) {
    const Interval part = p.parts[slot];
    if (Inside(column - part.first, part.size)) {
      value = LoadRun(slot, row * part.size + column - part.first, 1, kWide != 0);
    }
  }
  Finish(row * p.row.stride + p.first + column, 1, value);
}
