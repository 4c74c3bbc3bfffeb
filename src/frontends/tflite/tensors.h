#pragma once

#include "frontends/tflite/source.h"

namespace nnferry::tflite {

// A constant comes out dense, aligned, and with at least a byte for each element. Only a constant
// gets the shape.
Result<Tensor> TensorOf(SourceTensor& declared, const Shape& shape);

// The scales [rows, blocks] of a blockwise matrix.
Result<Tensor> BlockScalesOf(Source& source, const BlockQuantization& blocks,
                             const Tensor& weights);

}  // namespace nnferry::tflite
