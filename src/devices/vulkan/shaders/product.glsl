// What follows a product's sums. Slots: the activations, the packed weights, each image's dynamic
// range, and the partial sums of a split product.
//
// Integer operands are multiplied as they are stored. With zero points a and w, the sum wanted is
//   sum(x * y) - w * sum(x) + a * (depth * w - sum(y)),
// to which padding adds nothing, since it holds a.
#define PARAMETERS ProductParameters
#include "common.glsl"
#include "epilogue.glsl"
#include "units.glsl"

struct Row {
  int origin;  // Its image's first element, or its own in a matrix.
  int y;       // Of its window in the sweep.
  int x;
  int image;
  int zero_point;  // Of signed bytes.
  float scale;     // Of a dynamic range.
};

Row RowOf(int matrix_origin, int index) {
  Row row;
  row.image = index;
  row.x = kKind == kMatrixRows ? 0 : Peel(row.image, p.x.outputs);
  row.y = kKind == kMatrixRows ? 0 : Peel(row.image, p.y.outputs);
  row.origin = matrix_origin + row.image * (kKind == kMatrixRows ? p.input_pitch : p.image.size);
  uvec2 range = uvec2(0, p.zero_point);
  if (kForm == kDynamicRangeForm) range = pairs[2].at[Quotient(row.origin, p.image)];
  row.zero_point = int(range.y) - kSignShift;
  row.scale = uintBitsToFloat(range.x);
  return row;
}

// Of four neighbouring columns.
struct Columns {
  uvec4 bias;
  vec4 multiplier;
  ivec4 zero_point;
  ivec4 sum;
};

Columns ColumnsOf(int matrix, int column) {
  const ivec4 at = Offset(1, matrix) + min(column + kQuad, p.columns - 1);
  const uvec4 a = quads[1].at[at.x];
  const uvec4 b = quads[1].at[at.y];
  const uvec4 c = quads[1].at[at.z];
  const uvec4 d = quads[1].at[at.w];
  return Columns(uvec4(a.x, b.x, c.x, d.x), uintBitsToFloat(uvec4(a.y, b.y, c.y, d.y)),
                 ivec4(a.z, b.z, c.z, d.z), ivec4(a.w, b.w, c.w, d.w));
}

// Where one split's sums of four columns lie, in quads.
int PartOf(int matrix, int split, int row, int column) {
  return ((matrix * p.splits.size + split) * p.rows.size + row) * p.column_quads.size + column / 4;
}

// `sums` holds the first two terms.
void Conclude(int matrix, int matrix_origin, int row_index, int column, Columns columns, uvec4 sums) {
  const Row row = RowOf(matrix_origin, row_index);
  int pixel = row_index;
  if (kKind == kPhaseRows) {
    int phase_y = matrix;
    const int x = row.x * p.phases_x.count.size + Peel(phase_y, p.phases_x.count) - p.phases_x.crop;
    const int y = row.y * p.phases_y.count.size + phase_y - p.phases_y.crop;
    if (!Inside(x, p.phases_x.outputs) || !Inside(y, p.phases_y.outputs)) return;
    pixel = (row.image * p.phases_y.outputs + y) * p.phases_x.outputs + x;
  }

  uvec4 value;
  const ivec4 whole = ivec4(sums) + row.zero_point * (p.summed_depth * columns.zero_point - columns.sum);
  if (kForm == kQuantizedForm) {
    value = Requantize(whole + ivec4(columns.bias), columns.multiplier, all.rounding);
  } else if (kForm == kDynamicRangeForm) {
    precise vec4 real = vec4(whole) * (row.scale * columns.multiplier) + uintBitsToFloat(columns.bias);
    value = Clamped(real);
  } else {
    value = Clamped(uintBitsToFloat(sums) + uintBitsToFloat(columns.bias));
  }
  Finish(matrix * p.output_matrix_stride + pixel * p.output_pitch + column, p.columns - column, value);
}
