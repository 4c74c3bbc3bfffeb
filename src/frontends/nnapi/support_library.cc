#include "frontends/nnapi/support_library.h"

#include <limits>

#include "frontends/nnapi/binding.h"
#include "frontends/nnapi/compilation.h"
#include "frontends/nnapi/diagnostics.h"
#include "frontends/nnapi/execution.h"

namespace nnferry::nnapi {
namespace {

Outcome RefuseExtension(const char* name) { return Invalid("there is no extension '{}'", name); }

Outcome GetExtensionSupport(const Device& /*device*/, const char& /*name*/, bool& supported) {
  supported = false;
  return {};
}

Outcome GetExtensionType(const Model& /*model*/, const char& name, uint16_t /*code*/,
                         int32_t& /*type*/) {
  return RefuseExtension(&name);
}

Outcome SetExtensionData(const Model& model, int32_t index, const void* data, size_t length) {
  if (data == nullptr) NNF_TRY(CheckBuffer(data, length));
  NNF_TRY(model.CheckUnfinished());
  return Invalid("operand {} does not have an extension's type", index);
}

Outcome AddCompilationAttribute(const Compilation& compilation, const char& name, uint16_t /*code*/,
                                const void* data, size_t length) {
  if (data == nullptr) NNF_TRY(CheckBuffer(data, length));
  NNF_TRY(compilation.CheckUnfinished());
  return RefuseExtension(&name);
}

Outcome AddExecutionAttribute(const Execution& execution, const char& name, uint16_t /*code*/,
                              const void* data, size_t length) {
  if (data == nullptr) NNF_TRY(CheckBuffer(data, length));
  NNF_TRY(execution.compilation().CheckOneDevice());
  NNF_TRY(execution.CheckPreparing());
  return RefuseExtension(&name);
}

// The cache is a folder of files whose number depends on the model, so none are asked for.
Outcome CountCacheFiles(const Device& /*device*/, uint32_t& model_files, uint32_t& data_files) {
  model_files = data_files = 0;
  return {};
}

Outcome SetCacheFiles(const Compilation& compilation, const int* model_files, uint32_t model_count,
                      const int* data_files, uint32_t data_count, const uint8_t& /*token*/) {
  if (model_files == nullptr) NNF_TRY(CheckBuffer(model_files, model_count));
  if (data_files == nullptr) NNF_TRY(CheckBuffer(data_files, data_count));
  return compilation.CheckUnfinished();
}

// No figure holds for all models, so this only keeps a runtime away from the devices for testing.
Performance PerformanceOf(const Device& device) {
  const float cost = device.info().only_when_named ? std::numeric_limits<float>::max() : 1;
  return {cost, cost};
}

Outcome GetPerformance(const Device& device, int32_t kind, Performance& performance) {
  constexpr int32_t kKinds = 4;
  if (kind < 0 || kind >= kKinds) return Invalid("{} is not a kind of performance", kind);
  performance = PerformanceOf(device);
  return {};
}

Outcome ForEachOperandPerformance(const Device& device, void* context,
                                  void (&visit)(OperandPerformance, void*)) {
  for (int32_t type = 0; type < ANEURALNETWORKS_MODEL; ++type)
    visit({type, PerformanceOf(device)}, context);
  return {};
}

Outcome CountExtensions(const Device& /*device*/, uint32_t& count) {
  count = 0;
  return {};
}

Outcome GetExtensionName(const Device& /*device*/, uint32_t index, const char*& name) {
  name = nullptr;
  return Invalid("there is no extension {}", index);
}

Outcome ForEachExtensionType(const Device& /*device*/, uint32_t index, void* /*context*/,
                             void (&/*visit*/)(ExtensionOperandType, void*)) {
  return Invalid("there is no extension {}", index);
}

}  // namespace

void BindExtensions(Functions& functions) {
  NNFERRY_BIND(functions, ANeuralNetworksDevice_getExtensionSupport, GetExtensionSupport);
  NNFERRY_BIND(functions, ANeuralNetworksModel_getExtensionOperandType, GetExtensionType);
  NNFERRY_BIND(functions, ANeuralNetworksModel_getExtensionOperationType, GetExtensionType);
  NNFERRY_BIND(functions, ANeuralNetworksModel_setOperandExtensionData, SetExtensionData);
  NNFERRY_BIND(functions, ANeuralNetworksCompilation_addExtensionAttribute,
               AddCompilationAttribute);
  NNFERRY_BIND(functions, ANeuralNetworksExecution_addExtensionAttribute, AddExecutionAttribute);
}

void BindSupportLibrary(Functions& functions) {
  SupportFunctions& support = functions.support;
  NNFERRY_BIND(support, set_caching_from_fds, SetCacheFiles);
  NNFERRY_BIND(support, count_cache_files, CountCacheFiles);
  NNFERRY_BIND(support, get_performance, GetPerformance);
  NNFERRY_BIND(support, for_each_operand_performance, ForEachOperandPerformance);
  NNFERRY_BIND(support, count_extensions, CountExtensions);
  NNFERRY_BIND(support, get_extension_name, GetExtensionName);
  NNFERRY_BIND(support, for_each_extension_type, ForEachExtensionType);
  BindDiagnostics(support);
}

}  // namespace nnferry::nnapi
