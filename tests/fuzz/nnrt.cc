// Any sequence of NNRT calls.
#include "api/nnrt.h"

#include <future>

#include "base/shared_memory.h"
#include "script.h"

namespace nnferry::fuzz {

#define NNFERRY_HANDLE(type, name)                                                               \
  template <>                                                                                    \
  struct Handle<type> {                                                                          \
    static constexpr auto kFree = [](auto* handle) { NnrtFunctions().name##_Destroy(&handle); }; \
  };
NNFERRY_HANDLE(OH_NNCompilation, Compilation)
NNFERRY_HANDLE(OH_NNExecutor, Executor)
NNFERRY_HANDLE(OH_NNModel, Model)
NNFERRY_HANDLE(NN_QuantParam, QuantParam)
NNFERRY_HANDLE(NN_Tensor, Tensor)
NNFERRY_HANDLE(NN_TensorDesc, TensorDesc)

// The fields that are not pointers come first, and then the arrays.
template <>
OH_NN_UInt32Array TakeStructure(Script& script, Bytes field) {
  const uint32_t size = Take<uint32_t>(field) % 256;
  return {field.empty() ? nullptr : script.Array<uint32_t>(field, size), size};
}

template <>
OH_NN_Tensor TakeStructure(Script& script, Bytes field) {
  OH_NN_Tensor tensor{.dataType = Take<OH_NN_DataType>(field),
                      .dimensionCount = Take<uint32_t>(field) % 16,
                      .type = Take<OH_NN_TensorType>(field)};
  if (!field.empty()) tensor.dimensions = script.Array<int32_t>(field, tensor.dimensionCount);
  field = field.subspan(std::min(field.size(), tensor.dimensionCount * sizeof(int32_t)));
  if (field.empty()) return tensor;
  const uint32_t count = Take<uint8_t>(field);
  auto* quantisation = script.Array<OH_NN_QuantParam>({}, 1);
  *quantisation = {count, script.Array<uint32_t>(field, count), script.Array<double>(field, count),
                   script.Array<int32_t>(field, count)};
  tensor.quantParam = quantisation;
  return tensor;
}

namespace {

// These keep the script from naming descriptors and callbacks, and from outliving what it borrows.

NN_Tensor* MapTensor(size_t device, NN_TensorDesc* description, int file_size, size_t size,
                     size_t offset) {
  const Result<Descriptor> file = CreateSharedMemory("fuzz", file_size);
  return NnrtFunctions().Tensor_CreateWithFd(device, description, file ? file->get() : -1, size,
                                             offset);
}

void ReadDescription(const NN_Tensor* tensor) {
  size_t size = 0;
  NnrtFunctions().TensorDesc_GetByteSize(NnrtFunctions().Tensor_GetTensorDesc(tensor), &size);
}

void Fill(const NN_Tensor* tensor, uint8_t value) {
  size_t size = 0;
  size_t offset = 0;
  if (NnrtFunctions().Tensor_GetSize(tensor, &size) != OH_NN_SUCCESS) return;
  NnrtFunctions().Tensor_GetOffset(tensor, &offset);
  std::memset(NnrtFunctions().Tensor_GetDataBuffer(tensor), value, size - offset);
}

void SetCallbacks(OH_NNExecutor* executor) {
  NnrtFunctions().Executor_SetOnServiceDied(executor, [](void*) {});
  NnrtFunctions().Executor_SetOnRunDone(
      executor, [](void* done, OH_NN_ReturnCode, void**, int32_t) {
        std::promise<void>(std::move(*static_cast<std::promise<void>*>(done))).set_value();
      });
}

void RunAndWait(OH_NNExecutor* executor, NN_Tensor** inputs, size_t input_count,
                NN_Tensor** outputs, size_t output_count, int32_t timeout) {
  std::promise<void> done;
  const std::future<void> finished = done.get_future();
  if (NnrtFunctions().Executor_RunAsync(executor, inputs, input_count, outputs, output_count,
                                        timeout, &done) == OH_NN_SUCCESS) {
    finished.wait();
  }
}

void BindInput(OH_NNExecutor* executor, uint32_t index, size_t size, const OH_NN_Tensor* tensor,
               bool destroy) {
  OH_NN_Memory* memory = NnrtFunctions().Executor_AllocateInputMemory(executor, index, size);
  NnrtFunctions().Executor_SetInputWithMemory(executor, index, tensor, memory);
  if (destroy) NnrtFunctions().Executor_DestroyInputMemory(executor, index, &memory);
}

void BindOutput(OH_NNExecutor* executor, uint32_t index, size_t size, bool destroy) {
  OH_NN_Memory* memory = NnrtFunctions().Executor_AllocateOutputMemory(executor, index, size);
  NnrtFunctions().Executor_SetOutputWithMemory(executor, index, memory);
  if (destroy) NnrtFunctions().Executor_DestroyOutputMemory(executor, index, &memory);
}

}  // namespace

// Only the stand-ins make one.
template <>
struct Handle<OH_NN_Memory> {
  static constexpr std::nullptr_t kFree = nullptr;
};

void Fuzz(Bytes input) {
#define NNFERRY_ENTRY(name, arity) {#name, NnrtFunctions().name},
  static const Script::Function kFunctions[] = {NNFERRY_NNRT_FUNCTIONS(NNFERRY_ENTRY)};
  static const Script::Function kStandIns[] = {{"Tensor_CreateWithFd", MapTensor},
                                               {"Tensor_GetTensorDesc", ReadDescription},
                                               {"Tensor_GetDataBuffer", Fill},
                                               {"Executor_SetOnRunDone", SetCallbacks},
                                               {"Executor_SetOnServiceDied", SetCallbacks},
                                               {"Executor_RunAsync", RunAndWait},
                                               {"Executor_AllocateInputMemory", BindInput},
                                               {"Executor_AllocateOutputMemory", BindOutput}};
  Script::Run(input, kFunctions, kStandIns);
}

}  // namespace nnferry::fuzz
