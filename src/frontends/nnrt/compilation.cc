#include "frontends/nnrt/compilation.h"

#include "abi/nnrt/types.h"
#include "base/log.h"
#include "frontends/nnrt/devices.h"
#include "frontends/nnrt/serialise.h"
#include "frontends/nnrt/translate.h"

namespace nnferry::nnrt {
namespace {

Outcome<> CheckUnbuilt(const OH_NNCompilation& compilation) {
  if (compilation.compiled)
    return Refuse(OH_NN_OPERATION_FORBIDDEN, "the compilation is already built");
  return {};
}

template <typename T>
Outcome<> Set(OH_NNCompilation* compilation, T OH_NNCompilation::*member,
              std::type_identity_t<T> value) {
  NNF_TRY(CheckUnbuilt(*compilation));
  compilation->*member = std::move(value);
  return {};
}

// What the client has not set comes from the environment.
Result<Options> OptionsOf(const OH_NNCompilation& compilation) {
  // By NNRT's enumerators.
  constexpr Preference kPreferences[] = {Preference::kDefault, Preference::kLowPower,
                                         Preference::kSustainedSpeed, Preference::kSustainedSpeed,
                                         Preference::kFastSingleAnswer};
  constexpr Priority kPriorities[] = {Priority::kDefault, Priority::kLow, Priority::kMedium,
                                      Priority::kHigh};
  Options options = NNF_TRY(OptionsFromEnvironment());
  if (compilation.performance != OH_NN_PERFORMANCE_NONE) {
    options.execution_preference = kPreferences[compilation.performance];
  }
  if (compilation.priority != OH_NN_PRIORITY_NONE)
    options.execution_priority = kPriorities[compilation.priority];
  options.allow_fp16 = options.allow_fp16 || compilation.allow_fp16;
  if (compilation.cache) options.cache_dir = compilation.cache->path;
  return options;
}

Outcome<std::shared_ptr<const Draft>> FindModel(const OH_NNCompilation& compilation) {
  if (compilation.is_offline) {
    return Refuse(OH_NN_FAILED,
                  "an offline model is in a vendor's own format, which no device here runs");
  }
  if (!compilation.imported.empty()) {
    if (compilation.draft) return Invalid("it has both a model and an imported cache");
    return NNF_TRY(Deserialise(Buffer::Copy(compilation.imported)));
  }
  if (compilation.cache) NNF_TRY(compilation.cache->Check());
  if (compilation.draft) {
    if (!compilation.draft->is_finished()) return Invalid("the model is not finished");
    return compilation.draft;
  }
  if (!compilation.cache) return Invalid("it has neither a model nor a cache");
  return compilation.cache->Load();
}

Outcome<std::shared_ptr<const Compiled>> Compile(const OH_NNCompilation& compilation,
                                                 const Draft& draft) {
  const Options options = NNF_TRY(OptionsOf(compilation));
  Result<DeviceChoice> devices = DevicesFor(compilation.device, options);
  if (!devices) return Refuse(OH_NN_FAILED, devices.error().message);
  Graph graph = NNF_TRY(Translate(draft));
  Shapes fixed_shapes;
  for (const TensorId id : graph.inputs) {
    if (graph[id].dynamic_axes == 0) fixed_shapes.push_back(graph[id].shape.value());
  }
  auto compiled = std::make_shared<Compiled>(
      NNF_TRY(Compilation::Create(std::move(graph), *std::move(devices), options)));
  const Model& model = draft.model();
  if (fixed_shapes.size() == model.inputs.size()) NNF_TRY(compiled->pool.Prepare(fixed_shapes));
  for (const uint32_t index : model.inputs)
    compiled->inputs.push_back(model.tensors[index].description);
  for (const uint32_t index : model.outputs)
    compiled->outputs.push_back(model.tensors[index].description);
  return compiled;
}

}  // namespace

Outcome<OH_NNCompilation*> calls::Compilation_Construct(const OH_NNModel* model) {
  return new OH_NNCompilation{.draft = model->draft};
}

Outcome<OH_NNCompilation*> calls::Compilation_ConstructWithOfflineModelFile(const char* /*path*/) {
  return new OH_NNCompilation{.is_offline = true};
}

Outcome<OH_NNCompilation*> calls::Compilation_ConstructWithOfflineModelBuffer(const void* /*data*/,
                                                                              size_t size) {
  if (size == 0) return Invalid("the buffer is empty");
  return new OH_NNCompilation{.is_offline = true};
}

Outcome<OH_NNCompilation*> calls::Compilation_ConstructForCache() { return new OH_NNCompilation; }

Outcome<> calls::Compilation_Destroy(OH_NNCompilation** compilation) {
  delete std::exchange(*compilation, nullptr);
  return {};
}

Outcome<> calls::Compilation_ExportCacheToBuffer(OH_NNCompilation* compilation, const void* buffer,
                                                 size_t room, size_t* size) {
  if (!compilation->compiled) return Invalid("the compilation is not built");
  const Buffer bytes = NNF_TRY(Serialise(compilation->draft->model()));
  *size = bytes.size();
  if (room < bytes.size()) return Invalid("the cache takes {} bytes, not {}", bytes.size(), room);
  std::ranges::copy(bytes.bytes(), static_cast<std::byte*>(const_cast<void*>(buffer)));
  return {};
}

Outcome<> calls::Compilation_ImportCacheFromBuffer(OH_NNCompilation* compilation,
                                                   const void* buffer, size_t size) {
  if (size == 0) return Invalid("the buffer is empty");
  return Set(compilation, &OH_NNCompilation::imported,
             {static_cast<const std::byte*>(buffer), size});
}

Outcome<> calls::Compilation_AddExtensionConfig(OH_NNCompilation* compilation, const char* name,
                                                const void* value, size_t size) {
  if (*name == '\0' || size == 0) return Invalid("the name or the value is empty");
  NNF_TRY(CheckUnbuilt(*compilation));
  if (std::string_view(name) != "ModelName") {
    Log(LogLevel::kInfo, fmt::format("the extension config '{}' is not for our devices", name));
    return {};
  }
  const auto* text = static_cast<const char*>(value);
  const std::string_view model_name(text, strnlen(text, size));
  if (model_name.find('/') != model_name.npos)
    return Invalid("ModelName begins file names, so it cannot hold '/'");
  compilation->model_name = model_name;
  return {};
}

Outcome<> calls::Compilation_SetDevice(OH_NNCompilation* compilation, size_t device) {
  return Set(compilation, &OH_NNCompilation::device, device);
}

Outcome<> calls::Compilation_SetCache(OH_NNCompilation* compilation, const char* path,
                                      uint32_t version) {
  return Set(compilation, &OH_NNCompilation::cache, CacheFolder{path, version});
}

Outcome<> calls::Compilation_SetPerformanceMode(OH_NNCompilation* compilation,
                                                OH_NN_PerformanceMode mode) {
  NNF_TRY(CheckEnum("a performance mode", mode, OH_NN_PERFORMANCE_EXTREME));
  return Set(compilation, &OH_NNCompilation::performance, mode);
}

Outcome<> calls::Compilation_SetPriority(OH_NNCompilation* compilation, OH_NN_Priority priority) {
  NNF_TRY(CheckEnum("a priority", priority, OH_NN_PRIORITY_HIGH));
  return Set(compilation, &OH_NNCompilation::priority, priority);
}

Outcome<> calls::Compilation_EnableFloat16(OH_NNCompilation* compilation, bool enable) {
  return Set(compilation, &OH_NNCompilation::allow_fp16, enable);
}

Outcome<> calls::Compilation_Build(OH_NNCompilation* compilation) {
  NNF_TRY(CheckUnbuilt(*compilation));
  if (compilation->cache) compilation->cache->prefix = compilation->model_name;
  std::shared_ptr<const Draft> draft = NNF_TRY(FindModel(*compilation));
  std::shared_ptr<const Compiled> compiled = NNF_TRY(Compile(*compilation, *draft));
  if (compilation->cache && compilation->draft) NNF_TRY(compilation->cache->Store(draft->model()));
  compilation->draft = std::move(draft);
  compilation->compiled = std::move(compiled);
  return {};
}

}  // namespace nnferry::nnrt
