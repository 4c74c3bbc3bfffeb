// Convolutions and matrix products. A workgroup computes a tile of the output over one split of the
// depth, a step at a time: its threads gather the step's units of both operands into shared memory,
// and each then multiplies those of its kThreadRows rows and 4 * kThreadQuads columns. The next
// step's loads are in flight meanwhile.
//
// The shader that includes this defines the arithmetic: Partial, the type that products are added
// in; MultiplyAdd, of two units; Flush, which moves a Partial that holds only one step's products
// into the sum's word; and Total, the word at the end.

CONSTANT(kThreadRows, kThreadRowsId);
CONSTANT(kThreadQuads, kThreadQuadsId);
CONSTANT(kStepUnits, kStepUnitsId);
CONSTANT(kNeedsRowSums, kRowSumsId);

// kLanes threads lie along the columns.
const int kRowThreads = kThreads / kLanes;
const int kThreadColumns = 4 * kThreadQuads;
const int kTileRows = kRowThreads * kThreadRows;
const int kTileColumns = kLanes * kThreadColumns;
const int kRowLoads = (kTileRows * kStepUnits + kThreads - 1) / kThreads;
const int kColumnLoads = (kTileColumns * kStepUnits + kThreads - 1) / kThreads;
// A thread has a sum for each row and column, and one more for each row's own elements.
const int kSums = kThreadRows * (kThreadColumns + 1);

// Both are [unit][row or column]. The gaps put the units of one row, and the columns of one quad,
// in different banks: threads write those side by side.
const int kRowPitch = kTileRows + 2;
const int kQuadPitch = kTileColumns / 4 + 2;
shared uvec4 row_units[kStepUnits * kRowPitch];
shared uvec4 column_units[kStepUnits * 4 * kQuadPitch];

// The offset of a tap's quad, or -1 for padding.
int Locate(Row row, Tap tap) {
  if (kKind == kMatrixRows) return tap.exists ? row.origin + tap.channel : -1;
  const int y = row.y * p.y.stride - p.y.pad_before + tap.y * p.y.dilation;
  const int x = row.x * p.x.stride - p.x.pad_before + tap.x * p.x.dilation;
  const bool inside = tap.exists && Inside(y, p.y.inputs) && Inside(x, p.x.inputs);
  return inside ? row.origin + (y * p.x.inputs + x) * p.input_pitch + tap.channel : -1;
}

uvec4 LoadUnit(Row row, int index) {
  const uint flip = kSignShift * 0x01010101u;
  uvec4 unit = uvec4(kIsInteger ? (row.zero_point & 0xff) * 0x01010101u : 0);
  if (kAccess == kUnitAccess) {
    const int at = Locate(row, TapOf(index * kUnitQuads));
    return at < 0 ? unit : quads[0].at[uint(at) / (4 * kUnitQuads)] ^ flip;
  }
  [[unroll]] for (int quad = 0; quad < kUnitQuads; ++quad) {
    const Tap tap = TapOf(index * kUnitQuads + quad);
    const int at = Locate(row, tap);
    if (at < 0) continue;
    if (kAccess == kQuadAccess && kIsInteger) {
      unit[quad] = words[0].at[at >> 2] ^ flip;
    } else {
      const int count = kAccess == kQuadAccess ? 4 : p.depth.channels - tap.channel;
      const uvec4 value = LoadRun(0, at, count, kAccess == kQuadAccess) - kSignShift;
      SetQuad(unit, quad, mix(uvec4(kIsInteger ? row.zero_point : 0), value, lessThan(kQuad, ivec4(count))));
    }
  }
  return unit;
}

void main() {
  if (Workgroup() >= all.items) return;
  int matrix = Workgroup();
  const int first_column = Peel(matrix, p.column_tiles) * kTileColumns;
  const int first_row = Peel(matrix, p.row_tiles) * kTileRows;
  const int split = Peel(matrix, p.splits);
  const int matrix_origin = Offset(0, matrix);
  const int weights = Offset(1, matrix) + p.columns;
  const int first_unit = split * p.split_units;
  const int last_unit = min(first_unit + p.split_units, p.depth.units);
  const uint thread = gl_LocalInvocationID.x;
  const int lane = int(thread % kLanes);
  const int row_thread = int(thread / kLanes);

  // Rows and columns past the end repeat the last, and are never stored.
  Row rows[kRowLoads];
  [[unroll]] for (int i = 0; i < kRowLoads; ++i) {
    const int row = first_row + int((thread + i * kThreads) / kStepUnits);
    rows[i] = RowOf(matrix_origin, min(row, p.rows.size - 1));
  }
  Partial partials[kSums];
  uint sums[kSums];
  [[unroll]] for (int i = 0; i < kSums; ++i) {
    partials[i] = Partial(0);
    sums[i] = 0;
  }

  // Each turn loads one step into registers, and multiplies the step before.
  for (int step = first_unit;; step += kStepUnits) {
    uvec4 next_rows[kRowLoads];
    uvec4 next_columns[kColumnLoads];
    if (step < last_unit) {
      [[unroll]] for (int i = 0; i < kRowLoads; ++i) {
        next_rows[i] = LoadUnit(rows[i], step + int(thread % kStepUnits));
      }
      [[unroll]] for (int i = 0; i < kColumnLoads; ++i) {
        const uint load = thread + i * kThreads;
        const int unit = step + int(load / kTileColumns);
        const int column = min(first_column + int(load % kTileColumns), p.columns - 1);
        next_columns[i] = unit < last_unit ? quads[1].at[weights + unit * p.columns + column] : uvec4(0);
      }
    }

    if (step > first_unit) {
      for (int unit = 0; unit < kStepUnits; ++unit) {
        uvec4 columns[kThreadColumns];
        [[unroll]] for (int j = 0; j < kThreadColumns; ++j) {
          columns[j] = column_units[(4 * unit + (j & 3)) * kQuadPitch + (j >> 2) * kLanes + lane];
        }
        [[unroll]] for (int i = 0; i < kThreadRows; ++i) {
          const uvec4 row = row_units[unit * kRowPitch + i * kRowThreads + row_thread];
          const int first = i * (kThreadColumns + 1);
          [[unroll]] for (int j = 0; j < kThreadColumns; ++j) {
            partials[first + j] = MultiplyAdd(row, columns[j], partials[first + j]);
          }
          if (kNeedsRowSums != 0) {
            const int own = first + kThreadColumns;
            partials[own] = MultiplyAdd(row, uvec4(0x01010101u), partials[own]);
          }
        }
      }
      [[unroll]] for (int i = 0; i < kSums; ++i) Flush(partials[i], sums[i]);
    }
    if (step >= last_unit) break;

    barrier();
    [[unroll]] for (int i = 0; i < kRowLoads; ++i) {
      const uint load = thread + i * kThreads;
      if (load < kTileRows * kStepUnits) {
        row_units[load % kStepUnits * kRowPitch + load / kStepUnits] = next_rows[i];
      }
    }
    [[unroll]] for (int i = 0; i < kColumnLoads; ++i) {
      const uint load = thread + i * kThreads;
      if (load < kTileColumns * kStepUnits) {
        const uint quad = load % kTileColumns / 4;
        column_units[(load / kTileColumns * 4 + load % 4) * kQuadPitch + quad] = next_columns[i];
      }
    }
    barrier();
  }

  [[unroll]] for (int i = 0; i < kSums; ++i) sums[i] = Total(partials[i], sums[i]);
  [[unroll]] for (int quad = 0; quad < kThreadQuads; ++quad) {
    const int column = first_column + 4 * (quad * kLanes + lane);
    const Columns columns = ColumnsOf(matrix, column);
    [[unroll]] for (int i = 0; i < kThreadRows; ++i) {
      const int row = first_row + i * kRowThreads + row_thread;
      if (row >= p.rows.size || column >= p.columns) continue;
      const int first = i * (kThreadColumns + 1);
      const int at = first + 4 * quad;
      uvec4 result = uvec4(sums[at], sums[at + 1], sums[at + 2], sums[at + 3]);
      if (kNeedsRowSums != 0) result -= uvec4(columns.zero_point) * sums[first + kThreadColumns];
      if (kSplit != 0) {
        output_quads[PartOf(matrix, split, row, column)] = result;
      } else {
        Conclude(matrix, matrix_origin, row, column, columns, result);
      }
    }
  }
}
