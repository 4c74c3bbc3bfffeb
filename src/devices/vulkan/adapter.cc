#include "devices/vulkan/adapter.h"

#include <unistd.h>

#include <algorithm>
#include <span>
#include <string_view>

#include "base/log.h"
#include "devices/vulkan/shaders/interface.h"

namespace nnferry::vulkan {
namespace {

using Type = vk::PhysicalDeviceType;

vk::raii::Instance CreateInstance(const vk::raii::Context& context) {
  const vk::ApplicationInfo application{.pEngineName = "nnferry", .apiVersion = VK_API_VERSION_1_3};
  return {context, {.pApplicationInfo = &application}};
}

template <typename T>
T PropertiesOf(const vk::raii::PhysicalDevice& physical) {
  return physical.getProperties2<vk::PhysicalDeviceProperties2, T>().template get<T>();
}

template <typename T>
T FeaturesOf(const vk::raii::PhysicalDevice& physical) {
  return physical.getFeatures2<vk::PhysicalDeviceFeatures2, T>().template get<T>();
}

class Extensions {
 public:
  explicit Extensions(const vk::raii::PhysicalDevice& physical)
      : all_(physical.enumerateDeviceExtensionProperties()) {}

  bool Has(std::string_view name) const {
    return std::ranges::any_of(all_, [&](const auto& e) { return name == e.extensionName.data(); });
  }

 private:
  std::vector<vk::ExtensionProperties> all_;
};

Status CheckRequirements(const Adapter& adapter) {
  if (adapter.properties.apiVersion < VK_API_VERSION_1_2) return Unsupported("it lacks Vulkan 1.2");
  const vk::raii::PhysicalDevice& physical = adapter.physical;
  constexpr uint32_t kStorageBuffers = kSlots + 2;
  const std::pair<bool, std::string_view> requirements[] = {
      {FeaturesOf<vk::PhysicalDeviceVulkan12Features>(physical).storageBuffer8BitAccess,
       "storageBuffer8BitAccess"},
      {FeaturesOf<vk::PhysicalDeviceVulkan11Features>(physical).storageBuffer16BitAccess,
       "storageBuffer16BitAccess"},
      {physical.getFeatures().shaderStorageBufferArrayDynamicIndexing,
       "shaderStorageBufferArrayDynamicIndexing"},
      {PropertiesOf<vk::PhysicalDeviceVulkan12Properties>(physical)
           .shaderSignedZeroInfNanPreserveFloat32,
       "shaderSignedZeroInfNanPreserveFloat32"},
      {adapter.properties.limits.maxPerStageDescriptorStorageBuffers >= kStorageBuffers,
       "nine storage buffers for a shader"},
  };
  for (const auto& [is_met, name] : requirements) {
    if (!is_met) return Unsupported("it lacks {}", name);
  }
  return {};
}

Status ChooseQueue(Adapter& adapter) {
  for (const vk::QueueFamilyProperties& family : adapter.physical.getQueueFamilyProperties()) {
    adapter.timestamp_bits = family.timestampValidBits;
    if (family.queueFlags & vk::QueueFlagBits::eCompute) return {};
    ++adapter.queue_family;
  }
  return Unsupported("it has no compute queue");
}

// Vulkan tells nothing of speed. These figures are meant to be on the slow side for each kind, so
// that the CPU keeps what it might run faster.
Hardware SpeedOf(const Adapter& adapter, const Extensions& extensions) {
  const vk::raii::PhysicalDevice& physical = adapter.physical;
  const Type type = adapter.properties.deviceType;
  Hardware hardware;
  if (type == Type::eCpu) return {.lanes = 8, .hertz = 0.5e9, .bytes_per_second = 1e9};
  if (type == Type::eDiscreteGpu) {
    hardware = {.lanes = 1024,
                .hertz = 1.3e9,
                .dispatch_seconds = 4e-6,
                .launch_seconds = 100e-6,
                .transfer_bytes_per_second = 3e9};
  }
  if (extensions.Has(VK_NV_SHADER_SM_BUILTINS_EXTENSION_NAME)) {
    // Some multiprocessors have only 64 lanes, for which the slower clock allows.
    const auto cores = PropertiesOf<vk::PhysicalDeviceShaderSMBuiltinsPropertiesNV>(physical);
    hardware.lanes = static_cast<int>(cores.shaderSMCount * 128);
    hardware.hertz *= 0.75;
    hardware.most_sums = 64;
  } else if (extensions.Has(VK_AMD_SHADER_CORE_PROPERTIES_EXTENSION_NAME)) {
    const auto cores = PropertiesOf<vk::PhysicalDeviceShaderCorePropertiesAMD>(physical);
    hardware.lanes = static_cast<int>(cores.shaderEngineCount * cores.shaderArraysPerEngineCount *
                                      cores.computeUnitsPerShaderArray * 64);
    hardware.most_sums = 64;
  } else if (extensions.Has(VK_ARM_SHADER_CORE_BUILTINS_EXTENSION_NAME)) {
    const auto cores = PropertiesOf<vk::PhysicalDeviceShaderCoreBuiltinsPropertiesARM>(physical);
    hardware.lanes = static_cast<int>(cores.shaderCoreCount * 32);
  }
  hardware.lanes = std::max(hardware.lanes, 32);
  constexpr double kBytesPerSecondForEachLane = 50e6;
  if (type == Type::eDiscreteGpu) {
    hardware.bytes_per_second = hardware.lanes * kBytesPerSecondForEachLane;
  }
  return hardware;
}

bool SharesMemory(const Adapter& adapter) {
  const auto types = std::span(adapter.memory.memoryTypes.data(), adapter.memory.memoryTypeCount);
  return adapter.properties.deviceType != Type::eDiscreteGpu &&
         std::ranges::any_of(types, [](const vk::MemoryType& type) {
           return (type.propertyFlags & kSharedMemory) == kSharedMemory;
         });
}

Status Describe(Adapter& adapter) {
  NNF_TRY(CheckRequirements(adapter));
  NNF_TRY(ChooseQueue(adapter));
  const vk::raii::PhysicalDevice& physical = adapter.physical;
  const Extensions extensions(physical);
  const auto driver = PropertiesOf<vk::PhysicalDeviceVulkan12Properties>(physical);
  adapter.driver = fmt::format("{} {}", driver.driverName.data(), driver.driverInfo.data());
  adapter.memory = physical.getMemoryProperties();
  adapter.most_allocation_bytes =
      PropertiesOf<vk::PhysicalDeviceVulkan11Properties>(physical).maxMemoryAllocationSize;

  const vk::PhysicalDeviceLimits& limits = adapter.properties.limits;
  Hardware& hardware = adapter.hardware = SpeedOf(adapter, extensions);
  hardware.most_threads = static_cast<int>(
      std::min(limits.maxComputeWorkGroupInvocations, limits.maxComputeWorkGroupSize[0]));
  hardware.shared_bytes = limits.maxComputeSharedMemorySize;
  // Shaders count in 32 bits.
  hardware.most_tensor_bytes = std::min<int64_t>(limits.maxStorageBufferRange & ~15U, 1 << 30);
  hardware.has_float16 = FeaturesOf<vk::PhysicalDeviceVulkan12Features>(physical).shaderFloat16;
  hardware.shares_memory = SharesMemory(adapter);
  if (extensions.Has(VK_KHR_SHADER_INTEGER_DOT_PRODUCT_EXTENSION_NAME)) {
    adapter.extensions.push_back(VK_KHR_SHADER_INTEGER_DOT_PRODUCT_EXTENSION_NAME);
  }
  hardware.has_dot_product =
      (!adapter.extensions.empty() || adapter.properties.apiVersion >= VK_API_VERSION_1_3) &&
      FeaturesOf<vk::PhysicalDeviceShaderIntegerDotProductFeatures>(physical)
          .shaderIntegerDotProduct;
  return {};
}

int RankOf(const Adapter& adapter) {
  const Type type = adapter.properties.deviceType;
  return type == Type::eDiscreteGpu ? 0 : type == Type::eCpu ? 2 : 1;
}

}  // namespace

Instance::Instance(PFN_vkGetInstanceProcAddr entry_point)
    : context(entry_point), instance(CreateInstance(context)), process(getpid()) {}

bool IsInherited(const Instance& instance) { return instance.process != getpid(); }

Result<std::vector<Adapter>> FindAdapters(PFN_vkGetInstanceProcAddr entry_point) {
  return CatchVulkan([&]() -> Result<std::vector<Adapter>> {
    const auto instance = std::make_shared<const Instance>(entry_point);
    std::vector<Adapter> adapters;
    for (const vk::raii::PhysicalDevice& physical : instance->instance.enumeratePhysicalDevices()) {
      Adapter adapter{instance, physical, physical.getProperties()};
      if (const Status status = Describe(adapter)) {
        adapters.push_back(std::move(adapter));
      } else {
        Log(LogLevel::kInfo,
            fmt::format("leaving out the GPU {}: {}", adapter.properties.deviceName.data(),
                        status.error().message));
      }
    }
    std::stable_sort(adapters.begin(), adapters.end(),
                     [](const Adapter& a, const Adapter& b) { return RankOf(a) < RankOf(b); });
    return adapters;
  });
}

}  // namespace nnferry::vulkan
