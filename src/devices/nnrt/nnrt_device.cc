#include "devices/nnrt/nnrt_device.h"

#include <map>
#include <mutex>

#include "abi/nnrt/operations.h"
#include "devices/nnrt/program.h"
#include "devices/nnrt/translate.h"
#include "devices/nnrt/vendor_model.h"
#include "runtime/dataflow.h"
#include "runtime/timed_device.h"
#include "runtime/weight_cache.h"

namespace nnferry::nnrt {
namespace {

class NnrtDevice final : public TimedDevice {
 public:
  NnrtDevice(const Functions& library, size_t id, DeviceInfo info)
      : library_(library), id_(id), info_(std::move(info)) {}

  const DeviceInfo& info() const override { return info_; }

  Status Accepts(const Graph& graph, const Node& node) const override {
    const Model model = NNF_TRY(WriteGraph(GraphOf(graph, node))).model;
    const Handle<OH_NNModel> handle = NNF_TRY(MakeVendorModel(library_, model));
    const bool* available = nullptr;
    uint32_t count = 0;
    NNF_TRY(
        NNF_NNRT(library_, Model_GetAvailableOperations, handle.get(), id_, &available, &count));
    for (size_t i = 0; i < model.operations.size(); ++i) {
      if (available != nullptr && i < count && available[i]) continue;
      const Tensor& first = graph[node.inputs[0]];
      return Unsupported("the device does not support {}, with input 0 of {} {}",
                         NameOf(model.operations[i].type), first.type.ToString(),
                         first.shape.value());
    }
    return {};
  }

  Result<std::unique_ptr<Program>> Compile(Graph graph, const Options& options,
                                           WeightCache& weights) const override {
    return MakeProgram(library_, id_, NNF_TRY(WriteGraph(graph)), options, weights.disk());
  }

 private:
  Functions library_;
  size_t id_;
  DeviceInfo info_;
};

Result<Devices> ListDevices(const Functions& library, const std::string& path) {
  const size_t* ids = nullptr;
  uint32_t count = 0;
  NNF_TRY(NNF_NNRT(library, Device_GetAllDevicesID, &ids, &count));
  Devices devices;
  for (const size_t id : std::span(ids, ids == nullptr ? 0 : count)) {
    const char* name = nullptr;
    OH_NN_DeviceType type = OH_NN_OTHERS;
    NNF_TRY(NNF_NNRT(library, Device_GetName, id, &name));
    NNF_TRY(NNF_NNRT(library, Device_GetType, id, &type));
    if (name == nullptr) return Invalid("device {} has no name", id);
    DeviceInfo info{.name = fmt::format("nnrt:{}", name),
                    .type = type == OH_NN_CPU   ? DeviceInfo::Type::kCpu
                            : type == OH_NN_GPU ? DeviceInfo::Type::kGpu
                                                : DeviceInfo::Type::kAccelerator,
                    .description = fmt::format("NNRT, in {}", path),
                    // Our own library's GPUs may be software, and are reached directly.
                    .only_when_named = std::string_view(name) == "reference" ||
                                       std::string_view(name).starts_with("vulkan:")};
    devices.push_back(std::make_shared<NnrtDevice>(library, id, std::move(info)));
  }
  return devices;
}

}  // namespace
}  // namespace nnferry::nnrt

namespace nnferry {

// Like the library itself, its devices last as long as the process.
Result<Devices> OpenNnrtDevices(const Options& options) {
  static std::mutex mutex;
  static auto* const kOpened = new std::map<std::string, Devices>();
  const std::string path = options.nnrt_library_path.empty() ? "libneural_network_runtime.so"
                                                             : options.nnrt_library_path;
  const std::lock_guard lock(mutex);
  if (!kOpened->contains(path)) {
    Result<Devices> devices = nnrt::ListDevices(NNF_TRY(nnrt::LoadLibrary(path)), path);
    if (!devices) return Within(path, devices.error());
    kOpened->emplace(path, *std::move(devices));
  }
  return kOpened->at(path);
}

}  // namespace nnferry
