#version 460
// Adds up the splits of a product in a fixed order, so that every run gives the same floats.
#include "product.glsl"

void main() {
  if (Invocation() >= all.items) return;
  int matrix = Invocation();
  const int column = 4 * Peel(matrix, p.column_quads);
  const int row = Peel(matrix, p.rows);
  uvec4 sums = uvec4(0);
  for (int split = 0; split < p.splits.size; ++split) {
    const uvec4 part = quads[3].at[PartOf(matrix, split, row, column)];
    sums = kIsInteger ? sums + part : floatBitsToUint(uintBitsToFloat(sums) + uintBitsToFloat(part));
  }
  Conclude(matrix, Offset(0, matrix), row, column, ColumnsOf(matrix, column), sums);
}
