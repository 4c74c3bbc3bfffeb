#pragma once

#include "ops/emitter.h"

namespace nnferry {

// Data movement that is composed of gathers and selections.

// A scalar of the type, whose bytes are zero.
TensorId ZeroBytes(const Emitter& e, const TensorType& type);

// Reverses the first lengths[i] entries along `axis`, in each slice i of `batch_axis`.
TensorId ReverseSequences(const Emitter& e, TensorId values, TensorId lengths, int64_t axis,
                          int64_t batch_axis);

// The values with row `index` replaced by `row` [1, ...]. An index out of range is an error.
TensorId WithRow(const Emitter& e, TensorId values, TensorId row, TensorId index);

// Matrices [..., M, N] with new main diagonals [..., min(M, N)].
TensorId WithDiagonals(const Emitter& e, TensorId matrices, TensorId diagonals);
// Square matrices that are otherwise zero.
TensorId DiagonalMatrices(const Emitter& e, TensorId diagonals);

// A tensor of `dims` that holds the scalar `other`, but for `values` ([N] or a scalar) at `indices`
// ([N, rank], or for rank 1 also [N] or a scalar). Where indices repeat, the last one counts.
TensorId SparseToDense(const Emitter& e, TensorId indices, TensorId dims, TensorId values,
                       TensorId other);

// Plain integers [R, ...] times float32 scales [R, B], each of which covers 1 / B of a row.
TensorId ScaleBlocks(const Emitter& e, TensorId values, TensorId scales);

}  // namespace nnferry
