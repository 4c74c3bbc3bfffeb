#include "frontends/nnrt/tensor.h"

#include <sys/mman.h>

#include "frontends/nnrt/calls.h"
#include "frontends/nnrt/devices.h"

namespace nnferry::nnrt {
namespace {

Outcome<size_t> BytesNeeded(const NN_TensorDesc& description) {
  size_t size = 0;
  NNF_TRY(calls::TensorDesc_GetByteSize(&description, &size));
  return size;
}

}  // namespace

Status CheckAllocation(size_t size) {
  if (size >= 1 && size <= kMaxAllocation) return {};
  return Invalid("the size is {} bytes, outside [1, {}]", size, kMaxAllocation);
}

Outcome<NN_Tensor*> calls::Tensor_Create(size_t device, NN_TensorDesc* description) {
  const size_t size = NNF_TRY(BytesNeeded(*description));
  if (size == 0) return Invalid("the shape is dynamic: set one, or use OH_NNTensor_CreateWithSize");
  return Tensor_CreateWithSize(device, description, size);
}

Outcome<NN_Tensor*> calls::Tensor_CreateWithSize(size_t device, NN_TensorDesc* description,
                                                 size_t size) {
  NNF_TRY(CheckAllocation(size));
  Descriptor file = NNF_TRY(CreateSharedMemory("nnferry-tensor", size));
  NN_Tensor* tensor = NNF_TRY(Tensor_CreateWithFd(device, description, file.get(), size, 0));
  tensor->own_file = std::move(file);
  return tensor;
}

Outcome<NN_Tensor*> calls::Tensor_CreateWithFd(size_t device, NN_TensorDesc* description, int file,
                                               size_t size, size_t offset) {
  if (device != 0) NNF_TRY(DeviceWithId(device));  // Listing devices would open Vulkan.
  const size_t needed = NNF_TRY(BytesNeeded(*description));
  if (offset >= size || size - offset < needed) {
    return Invalid("the range [{}, {}) does not hold the tensor's {} bytes", offset, size, needed);
  }
  Mapping data = NNF_TRY(Mapping::Create(file, offset, size - offset, PROT_READ | PROT_WRITE));
  return new NN_Tensor{*description, Descriptor(), file, size, offset, std::move(data)};
}

Outcome<> calls::Tensor_Destroy(NN_Tensor** tensor) { return Destroy(tensor); }

Outcome<NN_TensorDesc*> calls::Tensor_GetTensorDesc(const NN_Tensor* tensor) {
  return const_cast<NN_TensorDesc*>(&tensor->description);
}

Outcome<void*> calls::Tensor_GetDataBuffer(const NN_Tensor* tensor) {
  return tensor->data.bytes().data();
}

Outcome<> calls::Tensor_GetFd(const NN_Tensor* tensor, int* file) {
  *file = tensor->file;
  return {};
}

Outcome<> calls::Tensor_GetSize(const NN_Tensor* tensor, size_t* size) {
  *size = tensor->size;
  return {};
}

Outcome<> calls::Tensor_GetOffset(const NN_Tensor* tensor, size_t* offset) {
  *offset = tensor->offset;
  return {};
}

}  // namespace nnferry::nnrt
