#include "devices/nnapi/nnapi_device.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <tuple>

#include "devices/nnapi/program.h"
#include "devices/nnapi/translate.h"
#include "runtime/dataflow.h"
#include "runtime/timed_device.h"
#include "runtime/weight_cache.h"

namespace nnferry::nnapi::vendor {
namespace {

class NnapiDevice final : public TimedDevice {
 public:
  // A device may take more operations if it can work in float16.
  NnapiDevice(const Functions& library, const ANeuralNetworksDevice* handle, DeviceInfo info,
              int level, bool allow_fp16)
      : library_(library),
        handle_(handle),
        info_(std::move(info)),
        dialect_{level,
                 library.ANeuralNetworksModel_setOperandSymmPerChannelQuantParams != nullptr},
        allow_fp16_(allow_fp16) {}

  const DeviceInfo& info() const override { return info_; }

  // Node by node, so that one which the library finds invalid does not cost it the others.
  Status Accepts(const Graph& graph, const Node& node) const override {
    const Blueprint blueprint = NNF_TRY(Translate(GraphOf(graph, node), dialect_));
    const Result<bool> supported = IsSupported(blueprint);
    if (!supported) return Unsupported("{}", supported.error().message);
    if (*supported) return {};
    const Tensor& first = graph[node.inputs[0]];
    return Unsupported("the device does not support it, with input 0 of {} {}",
                       first.type.ToString(), first.shape.value());
  }

  Result<std::unique_ptr<Program>> Compile(Graph graph, const Options& options,
                                           WeightCache& weights) const override {
    Dialect dialect = dialect_;
    dialect.dynamic_dimensions = options.allow_dynamic_dimensions;
    const Blueprint blueprint = NNF_TRY(Translate(graph, dialect));
    Options relaxed = options;
    relaxed.allow_fp16 = options.allow_fp16 || allow_fp16_;
    return MakeProgram(library_, NNF_TRY(CompilationOf(blueprint, relaxed, weights.disk())),
                       blueprint, options.use_burst_mode);
  }

 private:
  Result<bool> IsSupported(const Blueprint& blueprint) const {
    const VendorModel model = NNF_TRY(
        VendorModel::Create(library_, blueprint, VendorModel::Weights::kInPlace, allow_fp16_));
    if (handle_ == nullptr) return true;
    const size_t count = blueprint.operations.size();
    const auto supported = std::make_unique<bool[]>(count);
    NNF_TRY(NNF_CALL(library_, Model_getSupportedOperationsForDevices, model.get(), &handle_, 1,
                     supported.get()));
    return std::count(supported.get(), supported.get() + count, false) == 0;
  }

  Result<std::shared_ptr<const VendorCompilation>> CompilationOf(const Blueprint& blueprint,
                                                                 const Options& options,
                                                                 const DiskCache* disk) const {
    Digest content;
    if (disk != nullptr || blueprint.has_unknown_dimensions) content = blueprint.ToDigest();
    content.Add(options.allow_fp16)
        .Add(options.execution_preference)
        .Add(options.execution_priority);
    const auto compile = [&] {
      return VendorCompilation::Create(library_, handle_, blueprint, options,
                                       disk ? disk->SlotFor(content) : DiskCache::VendorSlot());
    };
    if (!blueprint.has_unknown_dimensions) return compile();

    const std::lock_guard lock(mutex_);
    std::erase_if(shared_, [](const auto& entry) { return entry.second.expired(); });
    std::weak_ptr<const VendorCompilation>& shared = shared_[content.ToHex()];
    std::shared_ptr<const VendorCompilation> compilation = shared.lock();
    if (!compilation) shared = compilation = NNF_TRY(compile());
    return compilation;
  }

  const Functions& library_;
  const ANeuralNetworksDevice* handle_;
  DeviceInfo info_;
  Dialect dialect_;
  bool allow_fp16_;

  // The compilations that can serve other shapes, by what they were made from.
  mutable std::mutex mutex_;
  mutable std::map<std::string, std::weak_ptr<const VendorCompilation>> shared_;
};

// All that decides which devices there are.
struct Request {
  std::string path;
  bool is_support_library;
  bool disable_cpu;
  bool allow_fp16;

  auto key() const { return std::tuple(path, is_support_library, disable_cpu, allow_fp16); }
};

Result<std::shared_ptr<const Device>> OpenDevice(const Functions& library, uint32_t index,
                                                 const Request& request) {
  ANeuralNetworksDevice* handle = nullptr;
  const char* name = nullptr;
  const char* version = nullptr;
  int64_t feature_level = 0;
  int32_t type = ANEURALNETWORKS_DEVICE_UNKNOWN;
  NNF_TRY(NNF_CALL(library, _getDevice, index, &handle));
  NNF_TRY(NNF_CALL(library, Device_getName, handle, &name));
  NNF_TRY(NNF_CALL(library, Device_getFeatureLevel, handle, &feature_level));
  if (library.ANeuralNetworksDevice_getType)
    NNF_TRY(NNF_CALL(library, Device_getType, handle, &type));
  if (library.ANeuralNetworksDevice_getVersion) {
    NNF_TRY(NNF_CALL(library, Device_getVersion, handle, &version));
  }
  if (name == nullptr) return Invalid("device {} has no name", index);

  const int level = std::min(LevelOf(feature_level), LevelOf(library.feature_level));
  DeviceInfo info{
      .name = fmt::format("nnapi:{}", name),
      .type = type == ANEURALNETWORKS_DEVICE_CPU   ? DeviceInfo::Type::kCpu
              : type == ANEURALNETWORKS_DEVICE_GPU ? DeviceInfo::Type::kGpu
                                                   : DeviceInfo::Type::kAccelerator,
      .description = fmt::format("NNAPI feature level {}, in {}", level, request.path),
      .version = version != nullptr ? version : "",
      // Our own library's GPUs may be software, and are reached directly.
      .only_when_named = (request.disable_cpu && std::string_view(name) == "nnapi-reference") ||
                         std::string_view(name).starts_with("vulkan:")};
  return std::make_shared<NnapiDevice>(library, handle, std::move(info), level, request.allow_fp16);
}

Result<Devices> ListDevices(const Functions& library, const Request& request) {
  if (library.ANeuralNetworks_getDeviceCount == nullptr) {
    const int level = LevelOf(library.feature_level);
    const DeviceInfo info{"nnapi:default", DeviceInfo::Type::kAccelerator,
                          fmt::format("NNAPI feature level {}, in {}", level, request.path)};
    return Devices{
        std::make_shared<NnapiDevice>(library, nullptr, info, level, request.allow_fp16)};
  }
  uint32_t count = 0;
  NNF_TRY(NNF_CALL(library, _getDeviceCount, &count));
  Devices devices;
  for (uint32_t i = 0; i < count; ++i) devices.push_back(NNF_TRY(OpenDevice(library, i, request)));
  return devices;
}

// Like the library itself, its table and devices last as long as the process.
Result<Devices> Open(const Request& request) {
  struct Opened {
    Functions library;
    std::optional<Devices> devices;
  };
  static std::mutex mutex;
  static auto* const kOpened = new std::map<decltype(request.key()), Opened>();
  const std::lock_guard lock(mutex);
  Opened& opened = (*kOpened)[request.key()];
  if (!opened.devices) {
    opened.library = NNF_TRY(request.is_support_library ? LoadSupportLibrary(request.path)
                                                        : LoadRuntimeLibrary(request.path));
    Result<Devices> devices = ListDevices(opened.library, request);
    if (!devices) return Within(request.path, devices.error());
    opened.devices = *std::move(devices);
  }
  return *opened.devices;
}

}  // namespace
}  // namespace nnferry::nnapi::vendor

namespace nnferry {

Result<Devices> OpenNnapiDevices(const Options& options) {
  const bool is_support_library = !options.nnapi_support_library_path.empty();
  if (is_support_library && !options.nnapi_library_path.empty()) {
    return Invalid("give nnapi_library_path or nnapi_support_library_path, not both");
  }
  const std::string& path =
      is_support_library ? options.nnapi_support_library_path : options.nnapi_library_path;
  return nnapi::vendor::Open({path.empty() ? "libneuralnetworks.so" : path, is_support_library,
                              options.disable_nnapi_cpu, options.allow_fp16});
}

}  // namespace nnferry
