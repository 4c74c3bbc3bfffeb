// The deprecated way to run a model: bind each input and output to the executor, and call Run.

#include "abi/nnrt/types.h"
#include "frontends/nnrt/executor.h"
#include "frontends/nnrt/tensor.h"

namespace nnferry::nnrt {
namespace {

Result<Binding*> Find(std::string_view side, std::vector<Binding>& bindings, uint32_t index) {
  if (index >= bindings.size()) return Invalid("there is no {} {}", side, index);
  return &bindings[index];
}

Result<std::span<std::byte>> BytesOf(const void* data, size_t size) {
  if (data == nullptr || size == 0) return Invalid("the memory is empty");
  return std::span(static_cast<std::byte*>(const_cast<void*>(data)), size);
}

Outcome<> BindInput(OH_NNExecutor& executor, uint32_t index, const OH_NN_Tensor& tensor,
                    std::span<std::byte> bytes, bool by_value) {
  if (tensor.type != OH_NN_TENSOR) return Invalid("the input is a parameter, not an OH_NN_TENSOR");
  const NN_TensorDesc description = NNF_TRY(TensorFrom(tensor)).description;
  const Shape shape = NNF_TRY(executor.session->CheckInput(index, description, bytes)).shape;
  Binding& binding = executor.inputs[index];
  bytes = bytes.first(NNF_TRY(ByteSize(description)));
  if (by_value) {
    if (binding.copy.size() < bytes.size()) binding.copy = Storage(bytes.size());
    std::ranges::copy(bytes, binding.copy.data());
    bytes = {binding.copy.data(), bytes.size()};
  }
  binding.shape = shape;
  binding.bytes = bytes;
  return {};
}

Outcome<OH_NN_Memory*> Allocate(std::string_view side, std::vector<Binding>& bindings,
                                uint32_t index, size_t size) {
  NNF_TRY(CheckAllocation(size));
  Binding::Memory& memory = NNF_TRY(Find(side, bindings, index))->memories.emplace_back(size);
  std::fill_n(memory.storage.data(), size, std::byte());
  return &memory.handle;
}

Outcome<> Free(OH_NNExecutor& executor, Binding& owner, OH_NN_Memory** handle) {
  if (*handle == nullptr) return {};
  const auto memory =
      std::ranges::find(owner.memories, *handle, [](Binding::Memory& m) { return &m.handle; });
  if (memory == owner.memories.end()) return Invalid("the memory was not allocated for this index");
  for (std::vector<Binding>* side : {&executor.inputs, &executor.outputs}) {
    for (Binding& binding : *side) {
      if (binding.bytes.data() == memory->handle.data) binding.bytes = {};
    }
  }
  owner.memories.erase(memory);
  *handle = nullptr;
  return {};
}

}  // namespace

Outcome<> calls::Executor_SetInput(OH_NNExecutor* executor, uint32_t index,
                                   const OH_NN_Tensor* tensor, const void* data, size_t size) {
  return BindInput(*executor, index, *tensor, NNF_TRY(BytesOf(data, size)), true);
}

Outcome<> calls::Executor_SetInputWithMemory(OH_NNExecutor* executor, uint32_t index,
                                             const OH_NN_Tensor* tensor,
                                             const OH_NN_Memory* memory) {
  return BindInput(*executor, index, *tensor, NNF_TRY(BytesOf(memory->data, memory->length)),
                   false);
}

Outcome<> calls::Executor_SetOutput(OH_NNExecutor* executor, uint32_t index, void* data,
                                    size_t size) {
  Binding& binding = *NNF_TRY(Find("output", executor->outputs, index));
  const size_t needed = NNF_TRY(ByteSize(executor->session->compiled().outputs[index]));
  if (size < needed) return Invalid("output {} takes {} bytes, not {}", index, needed, size);
  binding.bytes = NNF_TRY(BytesOf(data, size));
  return {};
}

Outcome<> calls::Executor_SetOutputWithMemory(OH_NNExecutor* executor, uint32_t index,
                                              const OH_NN_Memory* memory) {
  return Executor_SetOutput(executor, index, memory->data, memory->length);
}

Outcome<> calls::Executor_Run(OH_NNExecutor* executor) {
  std::vector<InputBuffer> inputs;
  std::vector<std::span<std::byte>> outputs;
  for (const Binding& input : executor->inputs) {
    if (input.bytes.empty()) return Invalid("input {} is not set", inputs.size());
    inputs.push_back({input.shape, input.bytes.data()});
  }
  for (const Binding& output : executor->outputs) {
    if (output.bytes.empty()) return Invalid("output {} is not set", outputs.size());
    outputs.push_back(output.bytes);
  }
  NNF_TRY(executor->session->Run(inputs, outputs));
  return {};
}

Outcome<OH_NN_Memory*> calls::Executor_AllocateInputMemory(OH_NNExecutor* executor, uint32_t index,
                                                           size_t size) {
  return Allocate("input", executor->inputs, index, size);
}

Outcome<OH_NN_Memory*> calls::Executor_AllocateOutputMemory(OH_NNExecutor* executor, uint32_t index,
                                                            size_t size) {
  return Allocate("output", executor->outputs, index, size);
}

Outcome<> calls::Executor_DestroyInputMemory(OH_NNExecutor* executor, uint32_t index,
                                             OH_NN_Memory** memory) {
  return Free(*executor, *NNF_TRY(Find("input", executor->inputs, index)), memory);
}

Outcome<> calls::Executor_DestroyOutputMemory(OH_NNExecutor* executor, uint32_t index,
                                              OH_NN_Memory** memory) {
  return Free(*executor, *NNF_TRY(Find("output", executor->outputs, index)), memory);
}

}  // namespace nnferry::nnrt
