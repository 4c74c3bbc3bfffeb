#include "devices/nnrt/program.h"

#include <filesystem>
#include <mutex>

#include "base/log.h"
#include "devices/nnrt/vendor_model.h"

namespace nnferry::nnrt {
namespace {

// What a compilation can do without.
struct Tuning {
  OH_NN_PerformanceMode performance = OH_NN_PERFORMANCE_NONE;
  OH_NN_Priority priority = OH_NN_PRIORITY_NONE;
  bool allow_fp16 = false;
  std::string cache_folder;

  bool operator==(const Tuning&) const = default;
};

Digest DigestOf(const Model& model) {
  Digest digest;
  for (const ModelTensor& tensor : model.tensors) {
    digest.Add(tensor.description.data_type).AddRange(tensor.description.shape).Add(tensor.tag);
    digest.AddRange(tensor.quantization.scales).AddRange(tensor.quantization.zero_points);
    digest.AddBytes(tensor.data.bytes());
  }
  for (const Operation& operation : model.operations) {
    digest.Add(operation.type)
        .AddRange(operation.parameters)
        .AddRange(operation.inputs)
        .AddRange(operation.outputs);
  }
  return digest.AddRange(model.inputs).AddRange(model.outputs);
}

// NNRT takes whatever a folder holds to be the model, so each model gets a folder of its own.
std::string CacheFolderOf(const Model& model, const Tuning& tuning, const DiskCache& disk) {
  const Digest content =
      DigestOf(model).Add(tuning.performance).Add(tuning.priority).Add(tuning.allow_fp16);
  const std::string parent = disk.SlotFor(content).folder;
  if (parent.empty()) return {};
  const std::string folder = fmt::format("{}/nnrt-{}", parent, content.ToHex());
  std::error_code error;
  std::filesystem::create_directory(folder, error);
  return error ? std::string() : folder;
}

Tuning TuningOf(const Model& model, const Options& options, const DiskCache* disk) {
  // By our enumerators, of which the first is the default.
  constexpr OH_NN_PerformanceMode kModes[] = {OH_NN_PERFORMANCE_NONE, OH_NN_PERFORMANCE_LOW,
                                              OH_NN_PERFORMANCE_EXTREME, OH_NN_PERFORMANCE_HIGH};
  constexpr OH_NN_Priority kPriorities[] = {OH_NN_PRIORITY_NONE, OH_NN_PRIORITY_LOW,
                                            OH_NN_PRIORITY_MEDIUM, OH_NN_PRIORITY_HIGH};
  Tuning tuning{kModes[static_cast<size_t>(options.execution_preference)],
                kPriorities[static_cast<size_t>(options.execution_priority)], options.allow_fp16};
  if (disk != nullptr) tuning.cache_folder = CacheFolderOf(model, tuning, *disk);
  return tuning;
}

struct Port {
  NN_TensorDesc description;
  size_t position;  // Among the graph's inputs or outputs.
  size_t bytes;
};

struct VendorProgram final : Program {
  VendorProgram(const Functions& library, size_t device) : library(library), device(device) {}

  Status Build(const OH_NNModel* model);
  Result<std::unique_ptr<Runner>> NewRunner() const override;

  const Functions& library;
  size_t device;
  Tuning tuning;  // The compilation points at the folder's name.
  Handle<OH_NNCompilation> compilation;
  mutable std::mutex mutex;  // Making an executor writes to the compilation.
  std::vector<Port> inputs;
  std::vector<Port> outputs;
};

// The device's own tensors, through which each run's data is copied.
struct Staging {
  Status Add(const VendorProgram& program, const Port& port) {
    const Functions& library = program.library;
    const auto description = NNF_TRY(MakeDescriptor(library, port.description));
    owned.push_back(NNF_TRY(Own(NNF_NNRT(library, Tensor_Create, program.device, description.get()),
                                library.Tensor_Destroy)));
    tensors.push_back(owned.back().get());
    data.push_back(NNF_TRY(NNF_NNRT(library, Tensor_GetDataBuffer, tensors.back())));
    return {};
  }

  std::vector<Handle<NN_Tensor>> owned;
  std::vector<NN_Tensor*> tensors;
  std::vector<void*> data;
};

struct VendorRunner final : Runner {
  explicit VendorRunner(const VendorProgram& program) : program(program) {}

  Status Run(std::span<const void* const> inputs, std::span<void* const> outputs,
             Profile* /*profile*/) override {
    NNF_TRY(VendorCall::CheckProcess());  // The staging memory is shared with a parent.
    for (size_t i = 0; const Port& port : program.inputs)
      std::memcpy(in.data[i++], inputs[port.position], port.bytes);
    NNF_TRY(NNF_NNRT(program.library, Executor_RunSync, executor.get(), in.tensors.data(),
                     in.tensors.size(), out.tensors.data(), out.tensors.size()));
    for (size_t i = 0; const Port& port : program.outputs)
      std::memcpy(outputs[port.position], out.data[i++], port.bytes);
    return {};
  }

  const VendorProgram& program;
  Staging in;
  Staging out;
  Handle<OH_NNExecutor> executor;
};

Status VendorProgram::Build(const OH_NNModel* model) {
  compilation =
      NNF_TRY(Own(NNF_NNRT(library, Compilation_Construct, model), library.Compilation_Destroy));
  OH_NNCompilation* handle = compilation.get();
  NNF_TRY(NNF_NNRT(library, Compilation_SetDevice, handle, device));
  NNF_TRY(NNF_NNRT(library, Compilation_SetPerformanceMode, handle, tuning.performance));
  NNF_TRY(NNF_NNRT(library, Compilation_SetPriority, handle, tuning.priority));
  NNF_TRY(NNF_NNRT(library, Compilation_EnableFloat16, handle, tuning.allow_fp16));
  if (!tuning.cache_folder.empty()) {
    NNF_TRY(NNF_NNRT(library, Compilation_SetCache, handle, tuning.cache_folder.c_str(), 1U));
  }
  return NNF_NNRT(library, Compilation_Build, handle);
}

Result<std::unique_ptr<Runner>> VendorProgram::NewRunner() const {
  auto runner = std::make_unique<VendorRunner>(*this);
  for (const Port& port : inputs) NNF_TRY(runner->in.Add(*this, port));
  for (const Port& port : outputs) NNF_TRY(runner->out.Add(*this, port));
  const std::lock_guard lock(mutex);
  runner->executor = NNF_TRY(
      Own(NNF_NNRT(library, Executor_Construct, compilation.get()), library.Executor_Destroy));
  return runner;
}

}  // namespace

Result<std::unique_ptr<Program>> MakeProgram(const Functions& library, size_t device,
                                             const Translation& translation, const Options& options,
                                             const DiskCache* disk) {
  const Model& model = translation.model;
  auto program = std::make_unique<VendorProgram>(library, device);
  const auto port = [&](uint32_t index, size_t position) {
    const NN_TensorDesc& description = model.tensors[index].description;
    return Port{description, position, ByteSize(description).value()};
  };
  for (size_t i = 0; i < model.inputs.size(); ++i) {
    program->inputs.push_back(port(model.inputs[i], translation.input_positions[i]));
  }
  for (size_t i = 0; i < model.outputs.size(); ++i)
    program->outputs.push_back(port(model.outputs[i], i));

  const Handle<OH_NNModel> vendor_model = NNF_TRY(MakeVendorModel(library, model));
  program->tuning = TuningOf(model, options, disk);
  Status status = program->Build(vendor_model.get());
  // NNRT cannot be asked which of these a device has. It refuses the whole compilation instead.
  if (!status && program->tuning != Tuning()) {
    Log(LogLevel::kWarning,
        fmt::format("{}: trying without the cache, float16, priority and performance mode",
                    status.error().message));
    program->compilation.reset();
    program->tuning = {};
    status = program->Build(vendor_model.get());
  }
  NNF_TRY(std::move(status));
  return program;
}

}  // namespace nnferry::nnrt
