#pragma once

// The arithmetic that Reduce and Pool share.

#include "ops/reduce.h"
#include "ops/rows.h"

namespace nnferry {

// Reduces the elements that `rows` walks from `offset` in the input to one element of the output.
void ReduceRows(Reduce::Kind kind, const Input& input, int64_t offset, const Rows& rows,
                const Output& output, int64_t output_offset, Clamp clamp = {});

}  // namespace nnferry
