#include "frontends/nnapi/diagnostics.h"

#include <unistd.h>

#include <atomic>

#include <fmt/format.h>

#include "frontends/nnapi/compilation.h"
#include "frontends/nnapi/control_flow.h"
#include "frontends/nnapi/devices.h"
#include "frontends/nnapi/rules.h"
#include "runtime/digest.h"

namespace nnferry::nnapi {

struct Diagnostics {
  int32_t result;
  uint64_t nanoseconds;
  uint64_t run_nanoseconds;
  ExecutionMode mode;
  int32_t process_id = getpid();
  int64_t feature_level = ANEURALNETWORKS_FEATURE_LEVEL_8;
  std::array<Digest, 2> structure;  // 32 bytes, which the weights do not affect.
  std::string devices;
  DataClass input_class;
  DataClass output_class;
  bool caches;
  bool has_control_flow;
  bool has_dynamic_tensors;
};

namespace {

std::atomic<DiagnosticsCallback> compilation_callback;
std::atomic<DiagnosticsCallback> execution_callback;
std::atomic<const void*> callback_context;

DataClass ClassOf(OperandTypes types) {
  DataClass all = DataClass::kUnknown;
  for (const OperandType* type : types) {
    const DataType stored = type->info->data_type;
    const DataClass own = stored == DataType::kFloat32         ? DataClass::kFloat32
                          : stored == DataType::kFloat16       ? DataClass::kFloat16
                          : type->tensor_type().is_quantized() ? DataClass::kQuantized
                                                               : DataClass::kOther;
    if (all == DataClass::kUnknown || all == DataClass::kOther) {
      all = own;
    } else if (own != all && own != DataClass::kOther) {
      all = DataClass::kMixed;
    }
  }
  return all;
}

std::string Describe(const DeviceChoice& choice) {
  std::vector<std::string> entries;
  for (const Devices* list : {&choice.named, &choice.candidates}) {
    for (const std::shared_ptr<const Device>& device : *list) {
      const char* name = nullptr;
      const char* version = nullptr;
      if (GetDeviceName(*device, name) && GetDeviceVersion(*device, version)) {
        entries.push_back(fmt::format("{}={}", name, version));
      }
    }
  }
  return fmt::format("{}", fmt::join(entries, ","));
}

void Report(DiagnosticsCallback callback, const Compilation& compilation,
            Diagnostics report) noexcept {
  if (callback == nullptr) return;
  const Status described = CatchAll([&] {
    const Model& model = compilation.model();
    for (uint32_t index = 0; index < model.operand_count(); ++index) {
      const Operand& operand = model[index];
      report.structure[0].Add(operand.type.code()).AddRange(operand.type.dims).Add(operand.source);
      const bool is_temporary = operand.source == Operand::Source::kOperation && !operand.is_output;
      report.has_dynamic_tensors |= is_temporary && !operand.type.is_specified();
    }
    for (const Operation& operation : model.operations()) {
      report.structure[1]
          .Add(operation.rule->code)
          .AddRange(operation.inputs)
          .AddRange(operation.outputs);
      report.has_control_flow |= IsControlFlow(operation);
    }
    report.devices = Describe(compilation.devices());
    report.input_class = ClassOf(model.TypesOf(model.inputs()));
    report.output_class = ClassOf(model.TypesOf(model.outputs()));
    report.caches = !compilation.options().cache_dir.empty();
    return Status();
  });
  if (described) callback(callback_context, &report);
}

template <auto kMember>
auto Get(const Diagnostics* report) {
  return report->*kMember;
}

void BindShared(auto& getters) {
  getters.process_id = Get<&Diagnostics::process_id>;
  getters.feature_level = Get<&Diagnostics::feature_level>;
  getters.structure_hash = [](const Diagnostics* report) {
    return reinterpret_cast<const uint8_t*>(report->structure.data());
  };
  getters.devices = [](const Diagnostics* report) { return report->devices.c_str(); };
  getters.result = Get<&Diagnostics::result>;
  getters.input_class = Get<&Diagnostics::input_class>;
  getters.output_class = Get<&Diagnostics::output_class>;
  getters.nanoseconds = Get<&Diagnostics::nanoseconds>;
  getters.caches = Get<&Diagnostics::caches>;
  getters.has_control_flow = Get<&Diagnostics::has_control_flow>;
  getters.has_dynamic_tensors = Get<&Diagnostics::has_dynamic_tensors>;
}

}  // namespace

void ReportCompilation(const Compilation& compilation, int result, uint64_t nanoseconds) noexcept {
  Report(compilation_callback, compilation, {result, nanoseconds});
}

void ReportExecution(const Compilation& compilation, ExecutionMode mode, int result,
                     uint64_t nanoseconds, uint64_t run_nanoseconds) noexcept {
  Report(execution_callback, compilation, {result, nanoseconds, run_nanoseconds, mode});
}

bool WantsExecutionReports() { return execution_callback != nullptr; }

void BindDiagnostics(SupportFunctions& functions) {
  BindShared(functions.compilation);
  BindShared(functions.execution);
  functions.execution.mode = Get<&Diagnostics::mode>;
  functions.execution.driver_nanoseconds = Get<&Diagnostics::run_nanoseconds>;
  functions.execution.hardware_nanoseconds = Get<&Diagnostics::run_nanoseconds>;
  functions.register_callbacks = [](DiagnosticsCallback compilation, DiagnosticsCallback execution,
                                    void* context) {
    callback_context = context;
    compilation_callback = compilation;
    execution_callback = execution;
  };
}

}  // namespace nnferry::nnapi
