#version 460
// Reads a tensor through a map: every transpose, slice and broadcast, and the start of a chain of
// elementwise nodes.
#include "common.glsl"
#include "epilogue.glsl"

void main() {
  if (Invocation() >= all.items) return;
  const int index = 4 * Invocation();
  Finish(index, 4, Fetch(0, 0, kRank, kAccess, index));
}
