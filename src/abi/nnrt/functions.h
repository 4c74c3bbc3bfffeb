#pragma once

#include "neural_network_runtime/neural_network_runtime.h"

// X(name without "OH_NN", number of arguments) for each function of each of the two libraries.
#define NNFERRY_NNRT_CORE_FUNCTIONS(X)              \
  X(Compilation_Construct, 1)                       \
  X(Compilation_ConstructWithOfflineModelFile, 1)   \
  X(Compilation_ConstructWithOfflineModelBuffer, 2) \
  X(Compilation_ConstructForCache, 0)               \
  X(Compilation_ExportCacheToBuffer, 4)             \
  X(Compilation_ImportCacheFromBuffer, 3)           \
  X(Compilation_AddExtensionConfig, 4)              \
  X(Compilation_SetDevice, 2)                       \
  X(Compilation_SetCache, 3)                        \
  X(Compilation_SetPerformanceMode, 2)              \
  X(Compilation_SetPriority, 2)                     \
  X(Compilation_EnableFloat16, 2)                   \
  X(Compilation_Build, 1)                           \
  X(Compilation_Destroy, 1)                         \
  X(TensorDesc_Create, 0)                           \
  X(TensorDesc_Destroy, 1)                          \
  X(TensorDesc_SetName, 2)                          \
  X(TensorDesc_GetName, 2)                          \
  X(TensorDesc_SetDataType, 2)                      \
  X(TensorDesc_GetDataType, 2)                      \
  X(TensorDesc_SetShape, 3)                         \
  X(TensorDesc_GetShape, 3)                         \
  X(TensorDesc_SetFormat, 2)                        \
  X(TensorDesc_GetFormat, 2)                        \
  X(TensorDesc_GetElementCount, 2)                  \
  X(TensorDesc_GetByteSize, 2)                      \
  X(Tensor_Create, 2)                               \
  X(Tensor_CreateWithSize, 3)                       \
  X(Tensor_CreateWithFd, 5)                         \
  X(Tensor_Destroy, 1)                              \
  X(Tensor_GetTensorDesc, 1)                        \
  X(Tensor_GetDataBuffer, 1)                        \
  X(Tensor_GetFd, 2)                                \
  X(Tensor_GetSize, 2)                              \
  X(Tensor_GetOffset, 2)                            \
  X(Executor_Construct, 1)                          \
  X(Executor_GetOutputShape, 4)                     \
  X(Executor_Destroy, 1)                            \
  X(Executor_GetInputCount, 2)                      \
  X(Executor_GetOutputCount, 2)                     \
  X(Executor_CreateInputTensorDesc, 2)              \
  X(Executor_CreateOutputTensorDesc, 2)             \
  X(Executor_GetInputDimRange, 5)                   \
  X(Executor_SetOnRunDone, 2)                       \
  X(Executor_SetOnServiceDied, 2)                   \
  X(Executor_RunSync, 5)                            \
  X(Executor_RunAsync, 7)                           \
  X(Device_GetAllDevicesID, 2)                      \
  X(Device_GetName, 2)                              \
  X(Device_GetType, 2)

#define NNFERRY_NNRT_RUNTIME_FUNCTIONS(X) \
  X(QuantParam_Create, 0)                 \
  X(QuantParam_SetScales, 3)              \
  X(QuantParam_SetZeroPoints, 3)          \
  X(QuantParam_SetNumBits, 3)             \
  X(QuantParam_Destroy, 1)                \
  X(Model_Construct, 0)                   \
  X(Model_AddTensorToModel, 2)            \
  X(Model_SetTensorData, 4)               \
  X(Model_SetTensorQuantParams, 3)        \
  X(Model_SetTensorType, 3)               \
  X(Model_AddOperation, 5)                \
  X(Model_SpecifyInputsAndOutputs, 3)     \
  X(Model_Finish, 1)                      \
  X(Model_Destroy, 1)                     \
  X(Model_GetAvailableOperations, 4)      \
  X(Model_AddTensor, 2)                   \
  X(Executor_SetInput, 5)                 \
  X(Executor_SetOutput, 4)                \
  X(Executor_Run, 1)                      \
  X(Executor_AllocateInputMemory, 3)      \
  X(Executor_AllocateOutputMemory, 3)     \
  X(Executor_DestroyInputMemory, 3)       \
  X(Executor_DestroyOutputMemory, 3)      \
  X(Executor_SetInputWithMemory, 4)       \
  X(Executor_SetOutputWithMemory, 3)

#define NNFERRY_NNRT_FUNCTIONS(X) NNFERRY_NNRT_CORE_FUNCTIONS(X) NNFERRY_NNRT_RUNTIME_FUNCTIONS(X)

namespace nnferry::nnrt {

// One implementation of NNRT: ours, or a vendor's.
struct Functions {
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define NNFERRY_MEMBER(name, arguments) decltype(&OH_NN##name) name;
  NNFERRY_NNRT_FUNCTIONS(NNFERRY_MEMBER)
#undef NNFERRY_MEMBER
};

}  // namespace nnferry::nnrt
