// A vendor's NNAPI library for tests, which one thread uses at a time. Our own library does its
// work, and settings.h lists the ways in which it can be made to differ.

#include <dlfcn.h>

#include <chrono>
#include <cstring>
#include <map>
#include <random>
#include <thread>
#include <vector>

#include <fmt/format.h>

#include "abi/nnapi/functions.h"
#include "test_vendor/settings.h"

#define EXPORT extern "C" __attribute__((visibility("default")))
#define OURS(name) test_vendor::Backend().ANeuralNetworks##name

namespace test_vendor {
namespace {

using nnferry::nnapi::Functions;

// Each stands for the backend's device at the same index.
constexpr const char* kNames[] = {"npu", "nnapi-reference"};

Functions FunctionsOf(void* library) {
  Functions functions;
#define FIND(name, arity) \
  functions.name = reinterpret_cast<decltype(functions.name)>(dlsym(library, #name));
  NNFERRY_NNAPI_FUNCTIONS(FIND)
#undef FIND
  return functions;
}

const Functions& Backend() {
  static const Functions functions = FunctionsOf(dlopen(NNFERRY_NNAPI_LIBRARY, RTLD_NOW));
  return functions;
}

struct Model {
  std::vector<int32_t> operations;
  std::map<uint32_t, std::vector<float>> small_floats;
};

struct Compilation {
  int number = 0;
  int runs = 0;
};

struct Execution {
  const ANeuralNetworksCompilation* compilation;
  size_t bytes = 0;
  std::vector<std::pair<void*, size_t>> outputs;
};

// It starts again when the settings change.
struct Counters {
  std::string settings;
  int compilations = 0;
  std::mt19937 random{static_cast<uint32_t>(Number("seed"))};
};

std::map<const ANeuralNetworksModel*, Model> models;
std::map<const ANeuralNetworksCompilation*, Compilation> compilations;
std::map<const ANeuralNetworksExecution*, Execution> executions;

Counters& Current() {
  static Counters counters;
  if (counters.settings != AllSettings()) counters = {AllSettings()};
  return counters;
}

int64_t Level() { return static_cast<int64_t>(Number("level", ANEURALNETWORKS_FEATURE_LEVEL_8)); }

bool IsNpu(const ANeuralNetworksDevice* device) {
  ANeuralNetworksDevice* first = nullptr;
  OURS(_getDevice)(0, &first);
  return device == first;
}

template <typename Function>
int Compute(ANeuralNetworksExecution* handle, const char* how, const Function& compute) {
  Note(how);
  const Execution& execution = executions.at(handle);
  Compilation& compilation = compilations.at(execution.compilation);
  if (compilation.number == Number("fail_run") && ++compilation.runs > Number("good_runs")) {
    for (const auto& [data, size] : execution.outputs) std::memset(data, 0x55, size);
    return ANEURALNETWORKS_DEAD_OBJECT;
  }
  std::this_thread::sleep_for(std::chrono::duration<double, std::nano>(
      1e3 * Number("launch_us") + Number("byte_ns") * static_cast<double>(execution.bytes)));
  return Number("idle") != 0 ? ANEURALNETWORKS_NO_ERROR : compute();
}

}  // namespace
}  // namespace test_vendor

using namespace test_vendor;

// Passes a call on. `parameters` and `arguments` are in brackets.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define FORWARD(result, name, parameters, arguments) \
  EXPORT result ANeuralNetworks##name parameters { return OURS(name) arguments; }
// The same, with a line in the log.
#define NOTE(name, parameters, arguments, ...)  \
  EXPORT int ANeuralNetworks##name parameters { \
    Note(fmt::format(__VA_ARGS__));             \
    return OURS(name) arguments;                \
  }
// NOLINTEND(bugprone-macro-parentheses)

// clang-format off
using M = ANeuralNetworksModel;
using C = ANeuralNetworksCompilation;
using E = ANeuralNetworksExecution;
using Device = ANeuralNetworksDevice;
using Type = ANeuralNetworksOperandType;
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
FORWARD(int, _getDevice, (uint32_t i, Device** device), (i, device))
FORWARD(int, Model_create, (M** m), (m))
FORWARD(int, Model_addOperand, (M* m, const Type* type), (m, type))
FORWARD(int, Model_setOperandSymmPerChannelQuantParams,
        (M* m, int32_t i, const ANeuralNetworksSymmPerChannelQuantParams* scales), (m, i, scales))
FORWARD(int, Model_identifyInputsAndOutputs,
        (M* m, uint32_t n, const uint32_t* in, uint32_t k, const uint32_t* out), (m, n, in, k, out))
FORWARD(int, Model_finish, (M* m), (m))
FORWARD(int, Memory_createFromFd, (size_t size, int access, int fd, size_t at, ANeuralNetworksMemory** memory),
        (size, access, fd, at, memory))
FORWARD(void, Memory_free, (ANeuralNetworksMemory* memory), (memory))
FORWARD(int, Compilation_create, (M* m, C** c), (m, c))
FORWARD(void, Compilation_free, (C* c), (c))
FORWARD(int, Execution_setReusable, (E* e, bool reusable), (e, reusable))
FORWARD(void, Execution_free, (E* e), (e))
FORWARD(int, Burst_create, (C* c, ANeuralNetworksBurst** burst), (c, burst))
FORWARD(void, Burst_free, (ANeuralNetworksBurst* burst), (burst))
FORWARD(int, Event_wait, (ANeuralNetworksEvent* event), (event))
FORWARD(void, Event_free, (ANeuralNetworksEvent* event), (event))
NOTE(Model_setOperandValueFromMemory,
     (M* m, int32_t i, const ANeuralNetworksMemory* memory, size_t at, size_t size),
     (m, i, memory, at, size), "shared {}", size)
NOTE(Model_relaxComputationFloat32toFloat16, (M* m, bool allow), (m, allow), "relax {}", allow)
NOTE(Compilation_createForDevices, (M* m, const Device* const* devices, uint32_t n, C** c),
     (m, devices, n, c), "device {}", kNames[IsNpu(*devices) ? 0 : 1])
NOTE(Compilation_setPreference, (C* c, int32_t value), (c, value), "preference {}", value)
NOTE(Compilation_setPriority, (C* c, int value), (c, value), "priority {}", value)
NOTE(Compilation_setCaching, (C* c, const char* folder, const uint8_t* token), (c, folder, token),
     "cache {} {:02x}", folder, fmt::join(token, token + ANEURALNETWORKS_BYTE_SIZE_OF_CACHE_TOKEN, ""))
// clang-format on

EXPORT int64_t ANeuralNetworks_getRuntimeFeatureLevel() { return Level(); }

EXPORT int ANeuralNetworks_getDeviceCount(uint32_t* count) {
  *count = std::size(kNames);
  return ANEURALNETWORKS_NO_ERROR;
}

EXPORT int ANeuralNetworksDevice_getName(const Device* device, const char** name) {
  *name = kNames[IsNpu(device) ? 0 : 1];
  return ANEURALNETWORKS_NO_ERROR;
}

EXPORT int ANeuralNetworksDevice_getType(const Device* device, int32_t* type) {
  *type = IsNpu(device) ? ANEURALNETWORKS_DEVICE_ACCELERATOR : ANEURALNETWORKS_DEVICE_CPU;
  return ANEURALNETWORKS_NO_ERROR;
}

EXPORT int ANeuralNetworksDevice_getFeatureLevel(const Device* /*device*/, int64_t* level) {
  *level = Level();
  return ANEURALNETWORKS_NO_ERROR;
}

EXPORT void ANeuralNetworksModel_free(M* model) {
  models.erase(model);
  OURS(Model_free)(model);
}

EXPORT int ANeuralNetworksModel_setOperandValue(M* model, int32_t index, const void* data,
                                                size_t size) {
  if (size <= ANEURALNETWORKS_MAX_SIZE_OF_IMMEDIATELY_COPIED_VALUES && size % sizeof(float) == 0) {
    std::vector<float>& values = models[model].small_floats[index];
    values.resize(size / sizeof(float));
    std::memcpy(values.data(), data, size);
  }
  return OURS(Model_setOperandValue)(model, index, data, size);
}

EXPORT int ANeuralNetworksModel_addOperation(M* model, int32_t code, uint32_t input_count,
                                             const uint32_t* inputs, uint32_t output_count,
                                             const uint32_t* outputs) {
  Note(fmt::format("operation {}", code));
  models[model].operations.push_back(code);
  if (code == ANEURALNETWORKS_CONV_2D && Setting("perturb")) {
    std::vector<float> bias = models[model].small_floats.at(inputs[2]);
    if (bias[0] == Number("perturb")) bias[0] += 0.05F;
    OURS(Model_setOperandValue)(model, inputs[2], bias.data(), bias.size() * sizeof(float));
  }
  return OURS(Model_addOperation)(model, code, input_count, inputs, output_count, outputs);
}

EXPORT int ANeuralNetworksModel_getSupportedOperationsForDevices(const M* model,
                                                                 const Device* const* devices,
                                                                 uint32_t count, bool* supported) {
  const int result = OURS(Model_getSupportedOperationsForDevices)(model, devices, count, supported);
  const std::string refused = ',' + Setting("refuse").value_or("") + ',';
  if (Setting("seed") && Current().random() % 3 == 0) supported[0] = false;
  for (const int32_t code : models.at(model).operations) {
    if (refused.find(fmt::format(",{},", code)) != std::string::npos) *supported = false;
    ++supported;
  }
  return result;
}

EXPORT int ANeuralNetworksCompilation_finish(C* compilation) {
  Note("compile");
  const int number = ++Current().compilations;
  compilations[compilation] = {number};
  if (number == Number("fail_compile")) return ANEURALNETWORKS_OP_FAILED;
  return OURS(Compilation_finish)(compilation);
}

EXPORT int ANeuralNetworksExecution_create(C* compilation, E** execution) {
  Note("execution");
  const int result = OURS(Execution_create)(compilation, execution);
  executions[*execution] = {compilation};
  return result;
}

EXPORT int ANeuralNetworksExecution_setInput(E* execution, int32_t index, const Type* type,
                                             const void* data, size_t size) {
  executions.at(execution).bytes += size;
  return OURS(Execution_setInput)(execution, index, type, data, size);
}

EXPORT int ANeuralNetworksExecution_setOutput(E* execution, int32_t index, const Type* type,
                                              void* data, size_t size) {
  executions.at(execution).bytes += size;
  executions.at(execution).outputs.emplace_back(data, size);
  return OURS(Execution_setOutput)(execution, index, type, data, size);
}

EXPORT int ANeuralNetworksExecution_compute(E* execution) {
  return Compute(execution, "compute", [&] { return OURS(Execution_compute)(execution); });
}

EXPORT int ANeuralNetworksExecution_burstCompute(E* execution, ANeuralNetworksBurst* burst) {
  return Compute(execution, "burst",
                 [&] { return OURS(Execution_burstCompute)(execution, burst); });
}

EXPORT int ANeuralNetworksExecution_startCompute(E* execution, ANeuralNetworksEvent** event) {
  return Compute(execution, "start",
                 [&] { return OURS(Execution_startCompute)(execution, event); });
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

// The table holds whatever the loader finds for this library under the names, as AOSP's does.
EXPORT const void* ANeuralNetworks_getSLDriverImpl() {
  static Functions table = FunctionsOf(RTLD_DEFAULT);
  table.feature_level = Level();
  return &table;
}
