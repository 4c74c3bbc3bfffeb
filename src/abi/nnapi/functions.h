#pragma once

#include <cstdint>

#include "abi/nnapi/support_library.h"
#include "android/NeuralNetworks.h"
#include "android/NeuralNetworksExtensions.h"

// Each list calls X(name, number of parameters).

// Those that a support library has too, in the order of its table.
#define NNFERRY_NNAPI_LEVEL_5_FUNCTIONS(X)                              \
  X(ANeuralNetworksBurst_create, 2)                                     \
  X(ANeuralNetworksBurst_free, 1)                                       \
  X(ANeuralNetworksCompilation_createForDevices, 4)                     \
  X(ANeuralNetworksCompilation_finish, 1)                               \
  X(ANeuralNetworksCompilation_free, 1)                                 \
  X(ANeuralNetworksCompilation_getPreferredMemoryAlignmentForInput, 3)  \
  X(ANeuralNetworksCompilation_getPreferredMemoryAlignmentForOutput, 3) \
  X(ANeuralNetworksCompilation_getPreferredMemoryPaddingForInput, 3)    \
  X(ANeuralNetworksCompilation_getPreferredMemoryPaddingForOutput, 3)   \
  X(ANeuralNetworksCompilation_setCaching, 3)                           \
  X(ANeuralNetworksCompilation_setPreference, 2)                        \
  X(ANeuralNetworksCompilation_setPriority, 2)                          \
  X(ANeuralNetworksCompilation_setTimeout, 2)                           \
  X(ANeuralNetworksDevice_getExtensionSupport, 3)                       \
  X(ANeuralNetworksDevice_getFeatureLevel, 2)                           \
  X(ANeuralNetworksDevice_getName, 2)                                   \
  X(ANeuralNetworksDevice_getType, 2)                                   \
  X(ANeuralNetworksDevice_getVersion, 2)                                \
  X(ANeuralNetworksDevice_wait, 1)                                      \
  X(ANeuralNetworksEvent_createFromSyncFenceFd, 2)                      \
  X(ANeuralNetworksEvent_free, 1)                                       \
  X(ANeuralNetworksEvent_getSyncFenceFd, 2)                             \
  X(ANeuralNetworksEvent_wait, 1)                                       \
  X(ANeuralNetworksExecution_burstCompute, 2)                           \
  X(ANeuralNetworksExecution_compute, 1)                                \
  X(ANeuralNetworksExecution_create, 2)                                 \
  X(ANeuralNetworksExecution_enableInputAndOutputPadding, 2)            \
  X(ANeuralNetworksExecution_free, 1)                                   \
  X(ANeuralNetworksExecution_getDuration, 3)                            \
  X(ANeuralNetworksExecution_getOutputOperandDimensions, 3)             \
  X(ANeuralNetworksExecution_getOutputOperandRank, 3)                   \
  X(ANeuralNetworksExecution_setInput, 5)                               \
  X(ANeuralNetworksExecution_setInputFromMemory, 6)                     \
  X(ANeuralNetworksExecution_setLoopTimeout, 2)                         \
  X(ANeuralNetworksExecution_setMeasureTiming, 2)                       \
  X(ANeuralNetworksExecution_setOutput, 5)                              \
  X(ANeuralNetworksExecution_setOutputFromMemory, 6)                    \
  X(ANeuralNetworksExecution_setReusable, 2)                            \
  X(ANeuralNetworksExecution_setTimeout, 2)                             \
  X(ANeuralNetworksExecution_startComputeWithDependencies, 5)           \
  X(ANeuralNetworksMemoryDesc_addInputRole, 4)                          \
  X(ANeuralNetworksMemoryDesc_addOutputRole, 4)                         \
  X(ANeuralNetworksMemoryDesc_create, 1)                                \
  X(ANeuralNetworksMemoryDesc_finish, 1)                                \
  X(ANeuralNetworksMemoryDesc_free, 1)                                  \
  X(ANeuralNetworksMemoryDesc_setDimensions, 3)                         \
  X(ANeuralNetworksMemory_copy, 2)                                      \
  X(ANeuralNetworksMemory_createFromAHardwareBuffer, 2)                 \
  X(ANeuralNetworksMemory_createFromDesc, 2)                            \
  X(ANeuralNetworksMemory_createFromFd, 5)                              \
  X(ANeuralNetworksMemory_free, 1)                                      \
  X(ANeuralNetworksModel_addOperand, 2)                                 \
  X(ANeuralNetworksModel_addOperation, 6)                               \
  X(ANeuralNetworksModel_create, 1)                                     \
  X(ANeuralNetworksModel_finish, 1)                                     \
  X(ANeuralNetworksModel_free, 1)                                       \
  X(ANeuralNetworksModel_getExtensionOperandType, 4)                    \
  X(ANeuralNetworksModel_getExtensionOperationType, 4)                  \
  X(ANeuralNetworksModel_getSupportedOperationsForDevices, 4)           \
  X(ANeuralNetworksModel_identifyInputsAndOutputs, 5)                   \
  X(ANeuralNetworksModel_relaxComputationFloat32toFloat16, 2)           \
  X(ANeuralNetworksModel_setOperandExtensionData, 4)                    \
  X(ANeuralNetworksModel_setOperandSymmPerChannelQuantParams, 3)        \
  X(ANeuralNetworksModel_setOperandValue, 4)                            \
  X(ANeuralNetworksModel_setOperandValueFromMemory, 5)                  \
  X(ANeuralNetworksModel_setOperandValueFromModel, 3)                   \
  X(ANeuralNetworks_getDefaultLoopTimeout, 0)                           \
  X(ANeuralNetworks_getDevice, 2)                                       \
  X(ANeuralNetworks_getDeviceCount, 1)                                  \
  X(ANeuralNetworks_getMaximumLoopTimeout, 0)                           \
  X(ANeuralNetworks_getRuntimeFeatureLevel, 0)
#define NNFERRY_NNAPI_LEVEL_8_FUNCTIONS(X)               \
  X(ANeuralNetworksCompilation_addExtensionAttribute, 5) \
  X(ANeuralNetworksExecution_addExtensionAttribute, 5)
// Those that only libneuralnetworks.so has.
#define NNFERRY_NNAPI_RUNTIME_FUNCTIONS(X) \
  X(ANeuralNetworksCompilation_create, 2)  \
  X(ANeuralNetworksExecution_startCompute, 2)

// Every function that libneuralnetworks.so exports.
#define NNFERRY_NNAPI_FUNCTIONS(X)   \
  NNFERRY_NNAPI_LEVEL_5_FUNCTIONS(X) \
  NNFERRY_NNAPI_LEVEL_8_FUNCTIONS(X) NNFERRY_NNAPI_RUNTIME_FUNCTIONS(X)

namespace nnferry::nnapi {

// It begins as the table that ANeuralNetworks_getSLDriverImpl returns. A support library's table
// ends after `support` up to level 7, and after the two extension calls at level 8.
struct Functions {
// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares the name.
#define NNFERRY_MEMBER(name, arity) decltype(&::name) name = nullptr;
  int64_t feature_level = 0;
  NNFERRY_NNAPI_LEVEL_5_FUNCTIONS(NNFERRY_MEMBER)
  SupportFunctions support{};
  NNFERRY_NNAPI_LEVEL_8_FUNCTIONS(NNFERRY_MEMBER)
  NNFERRY_NNAPI_RUNTIME_FUNCTIONS(NNFERRY_MEMBER)
#undef NNFERRY_MEMBER
};

inline constexpr size_t kLevel5TableBytes = 840;
static_assert(offsetof(Functions, ANeuralNetworksCompilation_addExtensionAttribute) ==
              kLevel5TableBytes);

}  // namespace nnferry::nnapi
