// Any sequence of NNAPI calls.
#include "api/nnapi.h"

#include <sys/eventfd.h>

#include "base/shared_memory.h"
#include "script.h"

namespace nnferry::fuzz {

#define NNFERRY_HANDLE(type)                                          \
  template <>                                                         \
  struct Handle<ANeuralNetworks##type> {                              \
    static constexpr auto kFree = [](ANeuralNetworks##type* handle) { \
      NnapiFunctions().ANeuralNetworks##type##_free(handle);          \
    };                                                                \
  };
NNFERRY_HANDLE(Burst)
NNFERRY_HANDLE(Compilation)
NNFERRY_HANDLE(Event)
NNFERRY_HANDLE(Execution)
NNFERRY_HANDLE(Memory)
NNFERRY_HANDLE(MemoryDesc)
NNFERRY_HANDLE(Model)

template <typename T>
requires std::same_as<T, ANeuralNetworksDevice> || std::same_as<T, AHardwareBuffer>
struct Handle<T> {
  static constexpr std::nullptr_t kFree = nullptr;
};

// The fields that are not pointers come first, and then the array.
template <>
ANeuralNetworksOperandType TakeStructure(Script& script, Bytes field) {
  ANeuralNetworksOperandType type{.type = Take<int32_t>(field),
                                  .dimensionCount = Take<uint32_t>(field) % 16,
                                  .scale = Take<float>(field),
                                  .zeroPoint = Take<int32_t>(field)};
  if (!field.empty()) type.dimensions = script.Array<uint32_t>(field, type.dimensionCount);
  return type;
}

template <>
ANeuralNetworksSymmPerChannelQuantParams TakeStructure(Script& script, Bytes field) {
  ANeuralNetworksSymmPerChannelQuantParams channels{.channelDim = Take<uint32_t>(field),
                                                    .scaleCount = Take<uint32_t>(field) % 1024};
  if (!field.empty()) channels.scales = script.Array<float>(field, channels.scaleCount);
  return channels;
}

namespace {

// These keep the script from naming descriptors, and from leaking them.

int MapSharedMemory(size_t size, int protection, int file_size, size_t offset,
                    ANeuralNetworksMemory** memory) {
  const Result<Descriptor> file = CreateSharedMemory("fuzz", file_size);
  return NnapiFunctions().ANeuralNetworksMemory_createFromFd(
      size, protection, file ? file->get() : -1, offset, memory);
}

int MakeSignalledEvent(bool is_valid, ANeuralNetworksEvent** event) {
  const Descriptor fence(is_valid ? eventfd(1, 0) : -1);
  return NnapiFunctions().ANeuralNetworksEvent_createFromSyncFenceFd(fence.get(), event);
}

void TakeFence(const ANeuralNetworksEvent* event) {
  int fence = -1;
  NnapiFunctions().ANeuralNetworksEvent_getSyncFenceFd(event, &fence);
  const Descriptor closed(fence);
}

// Loops are kept short.
int CreateExecution(ANeuralNetworksCompilation* compilation, ANeuralNetworksExecution** execution) {
  const int code = NnapiFunctions().ANeuralNetworksExecution_create(compilation, execution);
  if (code == 0) NnapiFunctions().ANeuralNetworksExecution_setLoopTimeout(*execution, 20'000'000);
  return code;
}

}  // namespace

void Fuzz(Bytes input) {
#define NNFERRY_ENTRY(name, arity) {#name, NnapiFunctions().name},
  static const Script::Function kFunctions[] = {NNFERRY_NNAPI_FUNCTIONS(NNFERRY_ENTRY)};
  static const Script::Function kStandIns[] = {
      {"ANeuralNetworksMemory_createFromFd", MapSharedMemory},
      {"ANeuralNetworksEvent_createFromSyncFenceFd", MakeSignalledEvent},
      {"ANeuralNetworksEvent_getSyncFenceFd", TakeFence},
      {"ANeuralNetworksExecution_create", CreateExecution}};
  Script::Run(input, kFunctions, kStandIns);
}

}  // namespace nnferry::fuzz
