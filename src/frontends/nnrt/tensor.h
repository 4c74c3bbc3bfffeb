#pragma once

#include "abi/nnrt/model.h"
#include "base/shared_memory.h"

// The data is in bytes [offset, size) of the file.
struct NN_Tensor {
  NN_TensorDesc description;
  nnferry::Descriptor own_file;  // Unless the file is the caller's.
  int file = -1;
  size_t size = 0;
  size_t offset = 0;
  nnferry::Mapping data;
};

namespace nnferry::nnrt {

// As on OpenHarmony, for one tensor or one piece of an executor's memory.
inline constexpr size_t kMaxAllocation = size_t{1} << 30;

Status CheckAllocation(size_t size);

}  // namespace nnferry::nnrt
