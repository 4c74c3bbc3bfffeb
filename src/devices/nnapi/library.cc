#include "devices/nnapi/library.h"

#include <cstring>

#include "abi/nnapi/codes.h"

namespace nnferry::nnapi::vendor {
namespace {

// A library from before level 5 does not say, but each level added functions.
int64_t FeatureLevelOf(const Functions& f) {
  const VendorCall call;
  if (f.ANeuralNetworks_getRuntimeFeatureLevel) return f.ANeuralNetworks_getRuntimeFeatureLevel();
  if (f.ANeuralNetworksCompilation_setPriority) return ANEURALNETWORKS_FEATURE_LEVEL_4;
  if (f.ANeuralNetworks_getDeviceCount) return ANEURALNETWORKS_FEATURE_LEVEL_3;
  if (f.ANeuralNetworksModel_relaxComputationFloat32toFloat16) {
    return ANEURALNETWORKS_FEATURE_LEVEL_2;
  }
  return ANEURALNETWORKS_FEATURE_LEVEL_1;
}

void DropAboveLevel(Functions& f) {
  const int level = LevelOf(f.feature_level);
  if (level < 5) f.ANeuralNetworksExecution_setReusable = nullptr;
  if (level < 4) f.ANeuralNetworksCompilation_setPriority = nullptr;
  if (level < 3) {
    f.ANeuralNetworks_getDeviceCount = nullptr;
    f.ANeuralNetworksBurst_create = nullptr;
    f.ANeuralNetworksCompilation_setCaching = nullptr;
    f.ANeuralNetworksExecution_compute = nullptr;
    f.ANeuralNetworksModel_setOperandSymmPerChannelQuantParams = nullptr;
  }
  if (level < 2) f.ANeuralNetworksModel_relaxComputationFloat32toFloat16 = nullptr;
}

// A feature is used only if all its functions are there.
void DropIncomplete(Functions& f) {
  if (!f.ANeuralNetworksBurst_free || !f.ANeuralNetworksExecution_burstCompute) {
    f.ANeuralNetworksBurst_create = nullptr;
  }
  if (!f.ANeuralNetworksMemory_free || !f.ANeuralNetworksModel_setOperandValueFromMemory) {
    f.ANeuralNetworksMemory_createFromFd = nullptr;
  }
}

Result<Functions> Complete(const std::string& path, Functions f) {
  DropAboveLevel(f);
  DropIncomplete(f);
  std::string missing;
  const auto need = [&](const char* name, bool is_there) {
    if (!is_there) missing += fmt::format("{}{}", missing.empty() ? "" : ", ", name);
  };
#define NNF_NEED(name) need("ANeuralNetworks" #name, f.ANeuralNetworks##name != nullptr)
  NNF_NEED(Model_create);
  NNF_NEED(Model_addOperand);
  NNF_NEED(Model_setOperandValue);
  NNF_NEED(Model_addOperation);
  NNF_NEED(Model_identifyInputsAndOutputs);
  NNF_NEED(Model_finish);
  NNF_NEED(Model_free);
  NNF_NEED(Compilation_finish);
  NNF_NEED(Compilation_free);
  NNF_NEED(Execution_create);
  NNF_NEED(Execution_setInput);
  NNF_NEED(Execution_setOutput);
  NNF_NEED(Execution_free);
  if (f.ANeuralNetworks_getDeviceCount) {
    NNF_NEED(_getDevice);
    NNF_NEED(Device_getName);
    NNF_NEED(Device_getFeatureLevel);
    NNF_NEED(Model_getSupportedOperationsForDevices);
    NNF_NEED(Compilation_createForDevices);
  } else {
    NNF_NEED(Compilation_create);
  }
  if (!f.ANeuralNetworksExecution_compute) {
    NNF_NEED(Execution_startCompute);
    NNF_NEED(Event_wait);
    NNF_NEED(Event_free);
  }
#undef NNF_NEED
  if (!missing.empty()) return Invalid("{} has no {}", path, missing);
  return f;
}

}  // namespace

Result<Functions> LoadRuntimeLibrary(const std::string& path) {
  const VendorLibrary library = NNF_TRY(VendorLibrary::Open(path, "ANeuralNetworksModel_create"));
  Functions functions;
#define NNF_FIND(name, arity) \
  functions.name = reinterpret_cast<decltype(functions.name)>(library.Find(#name));
  NNFERRY_NNAPI_FUNCTIONS(NNF_FIND)
#undef NNF_FIND
  functions.feature_level = FeatureLevelOf(functions);
  return Complete(path, functions);
}

Result<Functions> LoadSupportLibrary(const std::string& path) {
  constexpr const char* kEntryPoint = "ANeuralNetworks_getSLDriverImpl";
  const VendorLibrary library = NNF_TRY(VendorLibrary::Open(path, kEntryPoint));
  const VendorCall call;
  const auto* table =
      static_cast<const int64_t*>(reinterpret_cast<const void* (*)()>(library.Find(kEntryPoint))());
  if (table == nullptr) return Invalid("{} gives no table of functions", path);
  // Each later level begins with the table of level 5.
  if (*table < ANEURALNETWORKS_FEATURE_LEVEL_5) {
    return Invalid("{} has feature level {}, which no support library can have", path, *table);
  }
  Functions functions;
  std::memcpy(static_cast<void*>(&functions), table, kLevel5TableBytes);
  return Complete(path, functions);
}

int LevelOf(int64_t feature_level) {
  constexpr int64_t kLaterLevels = ANEURALNETWORKS_FEATURE_LEVEL_6 - 6;
  if (feature_level > kLaterLevels) return static_cast<int>(feature_level - kLaterLevels);
  // No level has such a number, so it can only mean the latest.
  if (feature_level > ANEURALNETWORKS_FEATURE_LEVEL_5) return 8;
  return static_cast<int>(feature_level - ANEURALNETWORKS_FEATURE_LEVEL_1 + 1);
}

Status CheckResult(const char* function, int code) {
  if (code == ANEURALNETWORKS_NO_ERROR) return {};
  return Failure(
      Error{code == ANEURALNETWORKS_OUT_OF_MEMORY ? ErrorCode::kOutOfMemory : ErrorCode::kInternal,
            fmt::format("{} gave {}", function, NameOfResult(code))});
}

}  // namespace nnferry::nnapi::vendor
