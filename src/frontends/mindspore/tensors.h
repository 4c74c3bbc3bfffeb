#pragma once

#include "format_generated.h"
#include "graph/tensor.h"

namespace nnferry::mindspore {

// What a file does not store with a tensor, because it follows from the nodes.
struct Use {
  bool is_written = false;
  int channel_axis = 0;  // A negative one counts from the end.
  // It is a weight of a node that computes in floats.
  bool dequantise = false;
};

bool IsFloat(const format::Tensor& tensor);

// Constants share the file's bytes, unless they are dequantised.
Result<Tensor> ReadTensor(const Buffer& file, const format::Tensor& stored, const Use& use);

}  // namespace nnferry::mindspore
