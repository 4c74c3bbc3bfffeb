#include "devices/vulkan/vulkan_device.h"

#include <dlfcn.h>

#include <mutex>

#include <fmt/format.h>

#include "base/log.h"
#include "devices/vulkan/program.h"
#include "runtime/weight_cache.h"

namespace nnferry {
namespace {

class VulkanDevice final : public Device {
 public:
  VulkanDevice(vulkan::Adapter adapter, size_t index) : adapter_(std::move(adapter)) {
    const vk::PhysicalDeviceProperties& properties = adapter_.properties;
    info_ = {.name = fmt::format("vulkan:{}", index),
             .type = DeviceInfo::Type::kGpu,
             .description = fmt::format("{}, {}", properties.deviceName.data(), adapter_.driver),
             .version = fmt::format("{:x} {:02x}", properties.driverVersion,
                                    fmt::join(properties.pipelineCacheUUID, "")),
             .only_when_named = properties.deviceType == vk::PhysicalDeviceType::eCpu};
  }

  const DeviceInfo& info() const override { return info_; }

  Result<Cost> Estimate(const Graph& graph, const Node& node) const override {
    return Cost{NNF_TRY(vulkan::EstimateSeconds(adapter_.hardware, graph, node))};
  }

  Overhead overhead() const override {
    return {adapter_.hardware.launch_seconds, 1 / adapter_.hardware.transfer_bytes_per_second};
  }

  Result<std::unique_ptr<Program>> Compile(Graph graph, const Options& options,
                                           WeightCache& weights) const override {
    NNF_TRY(vulkan::CheckProcess(adapter_));
    vulkan::Plan plan =
        NNF_TRY(vulkan::MakePlan(adapter_.hardware, std::move(graph), options.allow_fp16));
    return vulkan::CatchVulkan([&]() -> Result<std::unique_ptr<Program>> {
      return vulkan::MakeProgram(Open(), std::move(plan), weights.disk());
    });
  }

 private:
  // Listing a device does not open it. A lost one is replaced for the programs that come later.
  std::shared_ptr<vulkan::Gpu> Open() const {
    const std::lock_guard lock(mutex_);
    if (!gpu_ || gpu_->is_lost()) gpu_ = std::make_shared<vulkan::Gpu>(adapter_);
    return gpu_;
  }

  vulkan::Adapter adapter_;
  DeviceInfo info_;
  mutable std::mutex mutex_;
  mutable std::shared_ptr<vulkan::Gpu> gpu_;
};

Result<Devices> LoadDevices() {
  void* loader = dlopen("libvulkan.so.1", RTLD_NOW | RTLD_LOCAL);
  void* entry_point = loader != nullptr ? dlsym(loader, "vkGetInstanceProcAddr") : nullptr;
  if (entry_point == nullptr) return Unsupported("{}", dlerror());
  return MakeVulkanDevices(entry_point, [](vulkan::Hardware&) {});
}

}  // namespace

Result<Devices> OpenVulkanDevices(const Options& /*options*/) {
  // They are never destroyed: at exit, the driver's own statics may have gone first.
  static const Devices* const devices = [] {
    Result<Devices> found = LoadDevices();
    if (!found) Log(LogLevel::kInfo, "there is no Vulkan device: " + found.error().message);
    return new Devices(std::move(found).value_or(Devices()));
  }();
  return *devices;
}

Result<Devices> MakeVulkanDevices(void* entry_point, FunctionRef<void(vulkan::Hardware&)> adjust) {
  std::vector<vulkan::Adapter> adapters =
      NNF_TRY(vulkan::FindAdapters(reinterpret_cast<PFN_vkGetInstanceProcAddr>(entry_point)));
  Devices devices;
  for (vulkan::Adapter& adapter : adapters) {
    adjust(adapter.hardware);
    devices.push_back(std::make_shared<VulkanDevice>(std::move(adapter), devices.size()));
  }
  return devices;
}

}  // namespace nnferry
