#include "frontends/nnapi/binding.h"
#include "frontends/nnapi/compilation.h"
#include "frontends/nnapi/devices.h"
#include "frontends/nnapi/execution.h"
#include "frontends/nnapi/host.h"
#include "frontends/nnapi/support_library.h"

namespace nnferry::nnapi {
namespace {

using Type = ANeuralNetworksOperandType;

Host the_host;

template <typename T>
Outcome CreateEmpty(New<T> /*object*/) {
  return {};
}

// Devices.

Outcome GetFeatureLevel(const Device& /*device*/, int64_t& level) {
  level = ANEURALNETWORKS_FEATURE_LEVEL_8;
  return {};
}

// A device in the process cannot die.
Outcome WaitForDevice(const Device& /*device*/) { return {}; }

void BindDevices(Functions& f) {
  f.ANeuralNetworks_getRuntimeFeatureLevel = []() -> int64_t {
    return ANEURALNETWORKS_FEATURE_LEVEL_8;
  };
  f.ANeuralNetworks_getDefaultLoopTimeout = []() -> uint64_t {
    return kDefaultLoopTimeout.count();
  };
  f.ANeuralNetworks_getMaximumLoopTimeout = []() -> uint64_t {
    return kMaximumLoopTimeout.count();
  };
  NNFERRY_BIND(f, ANeuralNetworks_getDeviceCount, CountDevices);
  NNFERRY_BIND(f, ANeuralNetworks_getDevice, GetDevice);
  NNFERRY_BIND(f, ANeuralNetworksDevice_getName, GetDeviceName);
  NNFERRY_BIND(f, ANeuralNetworksDevice_getType, GetDeviceType);
  NNFERRY_BIND(f, ANeuralNetworksDevice_getVersion, GetDeviceVersion);
  NNFERRY_BIND(f, ANeuralNetworksDevice_getFeatureLevel, GetFeatureLevel);
  NNFERRY_BIND(f, ANeuralNetworksDevice_wait, WaitForDevice);
}

// Memory.

Outcome MapFile(size_t size, int protection, int descriptor, size_t offset, New<Memory> memory) {
  return memory->Map(size, protection, descriptor, offset);
}

Outcome MapHardwareBuffer(const AHardwareBuffer& /*buffer*/, New<Memory> /*memory*/) {
  return Refuse(ANEURALNETWORKS_UNMAPPABLE, "Linux has no hardware buffers");
}

Outcome Allocate(const MemoryDescription& description, New<Memory> memory) {
  return memory->Allocate(description);
}

template <Side kSide>
Outcome AddRole(MemoryDescription& description, const Compilation& compilation, uint32_t index,
                float frequency) {
  return description.AddRole({compilation.shared_from_this(), kSide, index}, frequency);
}

void BindMemory(Functions& f) {
  NNFERRY_BIND(f, ANeuralNetworksMemory_createFromFd, MapFile);
  NNFERRY_BIND(f, ANeuralNetworksMemory_createFromAHardwareBuffer, MapHardwareBuffer);
  NNFERRY_BIND(f, ANeuralNetworksMemory_createFromDesc, Allocate);
  NNFERRY_BIND(f, ANeuralNetworksMemory_copy, &Memory::CopyTo);
  f.ANeuralNetworksMemory_free = Free<Memory>;
  NNFERRY_BIND(f, ANeuralNetworksMemoryDesc_create, CreateEmpty<MemoryDescription>);
  NNFERRY_BIND(f, ANeuralNetworksMemoryDesc_addInputRole, AddRole<Side::kInput>);
  NNFERRY_BIND(f, ANeuralNetworksMemoryDesc_addOutputRole, AddRole<Side::kOutput>);
  NNFERRY_BIND(f, ANeuralNetworksMemoryDesc_setDimensions, &MemoryDescription::SetDimensions);
  NNFERRY_BIND(f, ANeuralNetworksMemoryDesc_finish, &MemoryDescription::Finish);
  f.ANeuralNetworksMemoryDesc_free = Free<MemoryDescription>;
}

void BindModels(Functions& f) {
  NNFERRY_BIND(f, ANeuralNetworksModel_create, CreateEmpty<Model>);
  NNFERRY_BIND(f, ANeuralNetworksModel_addOperand, &Model::AddOperand);
  NNFERRY_BIND(f, ANeuralNetworksModel_setOperandSymmPerChannelQuantParams, &Model::SetChannels);
  NNFERRY_BIND(f, ANeuralNetworksModel_setOperandValue, &Model::SetValue);
  NNFERRY_BIND(f, ANeuralNetworksModel_setOperandValueFromMemory, &Model::SetValueFromMemory);
  NNFERRY_BIND(f, ANeuralNetworksModel_setOperandValueFromModel, &Model::SetValueFromModel);
  NNFERRY_BIND(f, ANeuralNetworksModel_addOperation, &Model::AddOperation);
  NNFERRY_BIND(f, ANeuralNetworksModel_identifyInputsAndOutputs, &Model::Identify);
  NNFERRY_BIND(f, ANeuralNetworksModel_relaxComputationFloat32toFloat16, &Model::Relax);
  NNFERRY_BIND(f, ANeuralNetworksModel_finish, &Model::Finish);
  NNFERRY_BIND(f, ANeuralNetworksModel_getSupportedOperationsForDevices, GetSupportedOperations);
  f.ANeuralNetworksModel_free = Free<Model>;
}

// Compilations.

Outcome Compile(const Model& model, New<Compilation> compilation) {
  return compilation->Begin(model, {});
}

Outcome CompileFor(const Model& model, const ANeuralNetworksDevice* const& devices, uint32_t count,
                   New<Compilation> compilation) {
  return compilation->Begin(model, NNF_TRY(FindDevices(&devices, count)));
}

// Kernels are quickest on whole cache lines, and never touch a byte past an operand's end.
template <Side kSide, uint32_t kBytes>
Outcome GetPreferred(const Compilation& compilation, uint32_t index, uint32_t& bytes) {
  NNF_TRY(compilation.CheckFinished());
  NNF_TRY(compilation.TypeOf(kSide, index));
  bytes = kBytes;
  return {};
}

void BindCompilations(Functions& f) {
  NNFERRY_BIND(f, ANeuralNetworksCompilation_create, Compile);
  NNFERRY_BIND(f, ANeuralNetworksCompilation_createForDevices, CompileFor);
  NNFERRY_BIND(f, ANeuralNetworksCompilation_setPreference, &Compilation::SetPreference);
  NNFERRY_BIND(f, ANeuralNetworksCompilation_setPriority, &Compilation::SetPriority);
  NNFERRY_BIND(f, ANeuralNetworksCompilation_setTimeout, &Compilation::SetTimeout);
  NNFERRY_BIND(f, ANeuralNetworksCompilation_setCaching, &Compilation::SetCaching);
  NNFERRY_BIND(f, ANeuralNetworksCompilation_finish, &Compilation::Finish);
  NNFERRY_BIND(f, ANeuralNetworksCompilation_getPreferredMemoryAlignmentForInput,
               GetPreferred<Side::kInput, kCacheLine>);
  NNFERRY_BIND(f, ANeuralNetworksCompilation_getPreferredMemoryAlignmentForOutput,
               GetPreferred<Side::kOutput, kCacheLine>);
  NNFERRY_BIND(f, ANeuralNetworksCompilation_getPreferredMemoryPaddingForInput,
               GetPreferred<Side::kInput, 1>);
  NNFERRY_BIND(f, ANeuralNetworksCompilation_getPreferredMemoryPaddingForOutput,
               GetPreferred<Side::kOutput, 1>);
  f.ANeuralNetworksCompilation_free = Free<Compilation>;
}

// Executions.

Outcome CreateExecution(const Compilation& compilation, New<Execution> execution) {
  return execution->Begin(compilation);
}

Outcome CreateBurst(const Compilation& compilation, New<Burst> burst) {
  burst->compilation = compilation.shared_from_this();
  return compilation.CheckFinished();
}

template <Side kSide>
Outcome SetBuffer(Execution& execution, int32_t index, const Type* type, const void* buffer,
                  size_t length) {
  return execution.SetBuffer(kSide, index, type, buffer, length);
}

template <Side kSide>
Outcome SetMemory(Execution& execution, int32_t index, const Type* type, const Memory& memory,
                  size_t offset, size_t length) {
  return execution.SetMemory(kSide, index, type, memory, offset, length);
}

Outcome Start(Execution& execution, New<Event> event) { return execution.Start(*event.object); }

Outcome StartAfter(Execution& execution, const ANeuralNetworksEvent* const* handles, uint32_t count,
                   uint64_t timeout, New<Event> event) {
  if (handles == nullptr && count > 0) return RefuseNull(1);
  std::vector<std::shared_ptr<const Event>> dependencies;
  for (const ANeuralNetworksEvent* handle : std::span(handles, count)) {
    if (handle == nullptr) return Refuse(ANEURALNETWORKS_UNEXPECTED_NULL, "a dependency is null");
    dependencies.push_back(ObjectOf<Event>(handle).shared_from_this());
  }
  return execution.StartAfter(std::move(dependencies), timeout, *event.object);
}

void BindExecutions(Functions& f) {
  NNFERRY_BIND(f, ANeuralNetworksExecution_create, CreateExecution);
  NNFERRY_BIND(f, ANeuralNetworksExecution_setInput, SetBuffer<Side::kInput>);
  NNFERRY_BIND(f, ANeuralNetworksExecution_setOutput, SetBuffer<Side::kOutput>);
  NNFERRY_BIND(f, ANeuralNetworksExecution_setInputFromMemory, SetMemory<Side::kInput>);
  NNFERRY_BIND(f, ANeuralNetworksExecution_setOutputFromMemory, SetMemory<Side::kOutput>);
  NNFERRY_BIND(f, ANeuralNetworksExecution_setReusable, &Execution::SetReusable);
  NNFERRY_BIND(f, ANeuralNetworksExecution_enableInputAndOutputPadding, &Execution::SetPadded);
  NNFERRY_BIND(f, ANeuralNetworksExecution_setMeasureTiming, &Execution::SetMeasured);
  NNFERRY_BIND(f, ANeuralNetworksExecution_setTimeout, &Execution::SetTimeout);
  NNFERRY_BIND(f, ANeuralNetworksExecution_setLoopTimeout, &Execution::SetLoopTimeout);
  NNFERRY_BIND(f, ANeuralNetworksExecution_compute, &Execution::Compute);
  NNFERRY_BIND(f, ANeuralNetworksExecution_burstCompute, &Execution::ComputeInBurst);
  NNFERRY_BIND(f, ANeuralNetworksExecution_startCompute, Start);
  NNFERRY_BIND(f, ANeuralNetworksExecution_startComputeWithDependencies, StartAfter);
  NNFERRY_BIND(f, ANeuralNetworksExecution_getOutputOperandRank, &Execution::GetRank);
  NNFERRY_BIND(f, ANeuralNetworksExecution_getOutputOperandDimensions, &Execution::GetDimensions);
  NNFERRY_BIND(f, ANeuralNetworksExecution_getDuration, &Execution::GetDuration);
  f.ANeuralNetworksExecution_free = Free<Execution>;
  NNFERRY_BIND(f, ANeuralNetworksBurst_create, CreateBurst);
  f.ANeuralNetworksBurst_free = Free<Burst>;
}

// Events.

Outcome WatchFence(int fence, New<Event> event) { return event->Watch(fence); }

Outcome Wait(const Event& event) { return event.Wait(); }

// The descriptor is -1 after any failure, also for a null event.
Outcome GetFence(const ANeuralNetworksEvent* event, int& fence) {
  fence = -1;
  return event == nullptr ? RefuseNull(0) : ObjectOf<Event>(event).DuplicateFence(fence);
}

void BindEvents(Functions& f) {
  NNFERRY_BIND(f, ANeuralNetworksEvent_createFromSyncFenceFd, WatchFence);
  NNFERRY_BIND(f, ANeuralNetworksEvent_getSyncFenceFd, GetFence);
  NNFERRY_BIND(f, ANeuralNetworksEvent_wait, Wait);
  f.ANeuralNetworksEvent_free = [](ANeuralNetworksEvent* event) {
    // An execution that depends on it may keep it alive.
    if (event != nullptr) ObjectOf<Event>(event).Join();
    Free<Event>(event);
  };
}

}  // namespace

const Host& TheHost() { return the_host; }

const Functions& FunctionsFor(const Host& host) {
  static const Functions functions = [&] {
    the_host = host;
    // Level 8 only adds two extension calls to a support library, and LiteRT refuses to load it.
    Functions table{ANEURALNETWORKS_FEATURE_LEVEL_7};
    for (const auto bind : {BindDevices, BindMemory, BindModels, BindCompilations, BindExecutions,
                            BindEvents, BindExtensions, BindSupportLibrary}) {
      bind(table);
    }
    return table;
  }();
  return functions;
}

}  // namespace nnferry::nnapi
