#include "devices/nnapi/program.h"

#include <algorithm>

namespace nnferry::nnapi::vendor {
namespace {

// What the library lacks is left out: these only tune a compilation.
Status Tune(const Functions& library, ANeuralNetworksCompilation* handle, const Options& options,
            const DiskCache::VendorSlot& cache) {
  // By our enumerators, of which the first is the default.
  constexpr int32_t kPreferences[] = {0, ANEURALNETWORKS_PREFER_LOW_POWER,
                                      ANEURALNETWORKS_PREFER_FAST_SINGLE_ANSWER,
                                      ANEURALNETWORKS_PREFER_SUSTAINED_SPEED};
  constexpr int32_t kPriorities[] = {0, ANEURALNETWORKS_PRIORITY_LOW,
                                     ANEURALNETWORKS_PRIORITY_MEDIUM,
                                     ANEURALNETWORKS_PRIORITY_HIGH};
  const auto preference = static_cast<size_t>(options.execution_preference);
  const auto priority = static_cast<size_t>(options.execution_priority);
  if (preference != 0 && library.ANeuralNetworksCompilation_setPreference) {
    NNF_TRY(NNF_CALL(library, Compilation_setPreference, handle, kPreferences[preference]));
  }
  if (priority != 0 && library.ANeuralNetworksCompilation_setPriority) {
    NNF_TRY(NNF_CALL(library, Compilation_setPriority, handle, kPriorities[priority]));
  }
  if (!cache.folder.empty() && library.ANeuralNetworksCompilation_setCaching) {
    NNF_TRY(NNF_CALL(library, Compilation_setCaching, handle, cache.folder.c_str(),
                     cache.token.data()));
  }
  return {};
}

struct VendorProgram final : Program {
  explicit VendorProgram(const Functions& library) : library(library) {}

  Result<std::unique_ptr<Runner>> NewRunner() const override;

  const Functions& library;
  std::shared_ptr<const VendorCompilation> compilation;
  std::vector<Blueprint::Port> inputs;
  std::vector<Blueprint::Port> outputs;
  bool has_unknown_dimensions = false;
  bool use_burst = false;
};

// The vendor reads and writes the caller's buffers, since staging them here would add a copy to any
// that it makes itself. An execution is kept for as long as they stay where they are.
class VendorRunner final : public Runner {
 public:
  VendorRunner(const VendorProgram& program, Owned<ANeuralNetworksBurst> burst)
      : program_(program), library_(program.library), burst_(std::move(burst)) {}

  Status Run(std::span<const void* const> inputs, std::span<void* const> outputs,
             Profile* /*profile*/) override {
    Owned<ANeuralNetworksExecution> execution = std::move(kept_);
    if (!execution || !std::ranges::equal(inputs, inputs_) ||
        !std::ranges::equal(outputs, outputs_)) {
      inputs_.assign(inputs.begin(), inputs.end());
      outputs_.assign(outputs.begin(), outputs.end());
      execution = NNF_TRY(NewExecution());
    }
    NNF_TRY(Compute(execution.get()));
    if (library_.ANeuralNetworksExecution_setReusable) kept_ = std::move(execution);
    return {};
  }

 private:
  Result<Owned<ANeuralNetworksExecution>> NewExecution() const {
    ANeuralNetworksExecution* handle = nullptr;
    NNF_TRY(NNF_CALL(library_, Execution_create, program_.compilation->handle.get(), &handle));
    Owned<ANeuralNetworksExecution> execution = Own(handle, library_.ANeuralNetworksExecution_free);
    if (library_.ANeuralNetworksExecution_setReusable) {
      NNF_TRY(NNF_CALL(library_, Execution_setReusable, handle, true));
    }
    ANeuralNetworksOperandType type{};
    const auto type_of = [&](const Blueprint::Port& port) {
      type = port.operand.type();
      return program_.has_unknown_dimensions ? &type : nullptr;
    };
    for (int32_t i = 0; const Blueprint::Port& port : program_.inputs) {
      NNF_TRY(NNF_CALL(library_, Execution_setInput, handle, i++, type_of(port),
                       inputs_[port.position], port.bytes));
    }
    for (int32_t i = 0; const Blueprint::Port& port : program_.outputs) {
      NNF_TRY(NNF_CALL(library_, Execution_setOutput, handle, i++, type_of(port),
                       outputs_[port.position], port.bytes));
    }
    return execution;
  }

  Status Compute(ANeuralNetworksExecution* execution) const {
    if (burst_) return NNF_CALL(library_, Execution_burstCompute, execution, burst_.get());
    if (library_.ANeuralNetworksExecution_compute)
      return NNF_CALL(library_, Execution_compute, execution);
    ANeuralNetworksEvent* handle = nullptr;
    NNF_TRY(NNF_CALL(library_, Execution_startCompute, execution, &handle));
    const Owned<ANeuralNetworksEvent> event = Own(handle, library_.ANeuralNetworksEvent_free);
    return NNF_CALL(library_, Event_wait, handle);
  }

  const VendorProgram& program_;
  const Functions& library_;
  Owned<ANeuralNetworksBurst> burst_;
  Owned<ANeuralNetworksExecution> kept_;
  std::vector<const void*> inputs_;
  std::vector<void*> outputs_;
};

Result<std::unique_ptr<Runner>> VendorProgram::NewRunner() const {
  ANeuralNetworksBurst* handle = nullptr;
  if (use_burst) NNF_TRY(NNF_CALL(library, Burst_create, compilation->handle.get(), &handle));
  Owned<ANeuralNetworksBurst> burst = Own(handle, library.ANeuralNetworksBurst_free);
  return std::make_unique<VendorRunner>(*this, std::move(burst));
}

}  // namespace

Result<std::shared_ptr<const VendorCompilation>> VendorCompilation::Create(
    const Functions& library, const ANeuralNetworksDevice* device, const Blueprint& blueprint,
    const Options& options, const DiskCache::VendorSlot& cache) {
  auto compilation = std::make_shared<VendorCompilation>();
  compilation->model = NNF_TRY(VendorModel::Create(
      library, blueprint, VendorModel::Weights::kInSharedMemory, options.allow_fp16));
  ANeuralNetworksModel* model = compilation->model.get();
  ANeuralNetworksCompilation* handle = nullptr;
  NNF_TRY(device != nullptr
              ? NNF_CALL(library, Compilation_createForDevices, model, &device, 1, &handle)
              : NNF_CALL(library, Compilation_create, model, &handle));
  compilation->handle = Own(handle, library.ANeuralNetworksCompilation_free);
  NNF_TRY(Tune(library, handle, options, cache));
  NNF_TRY(NNF_CALL(library, Compilation_finish, handle));
  return compilation;
}

std::unique_ptr<Program> MakeProgram(const Functions& library,
                                     std::shared_ptr<const VendorCompilation> compilation,
                                     const Blueprint& blueprint, bool use_burst) {
  auto program = std::make_unique<VendorProgram>(library);
  program->compilation = std::move(compilation);
  program->inputs = blueprint.inputs;
  program->outputs = blueprint.outputs;
  program->has_unknown_dimensions = blueprint.has_unknown_dimensions;
  program->use_burst = use_burst && library.ANeuralNetworksBurst_create != nullptr;
  return program;
}

}  // namespace nnferry::nnapi::vendor
