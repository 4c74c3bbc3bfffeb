#include "devices/vulkan/gpu.h"

#include <algorithm>
#include <limits>

#include "base/integer_math.h"
#include "base/wait.h"
#include "runtime/disk_cache.h"

namespace nnferry::vulkan {
namespace {

using Property = vk::MemoryPropertyFlagBits;

vk::raii::Device CreateDevice(const Adapter& adapter) {
  vk::PhysicalDeviceShaderIntegerDotProductFeatures dot{.shaderIntegerDotProduct = true};
  vk::PhysicalDeviceVulkan12Features features_12{
      .pNext = adapter.hardware.has_dot_product ? &dot : nullptr,
      .storageBuffer8BitAccess = true,
      .shaderFloat16 = adapter.hardware.has_float16};
  const vk::PhysicalDeviceVulkan11Features features_11{.pNext = &features_12,
                                                       .storageBuffer16BitAccess = true};
  const vk::PhysicalDeviceFeatures features{.shaderStorageBufferArrayDynamicIndexing = true};
  constexpr float kPriority = 1;
  const vk::DeviceQueueCreateInfo queue{
      .queueFamilyIndex = adapter.queue_family, .queueCount = 1, .pQueuePriorities = &kPriority};
  return {adapter.physical,
          {.pNext = &features_11,
           .queueCreateInfoCount = 1,
           .pQueueCreateInfos = &queue,
           .enabledExtensionCount = static_cast<uint32_t>(adapter.extensions.size()),
           .ppEnabledExtensionNames = adapter.extensions.data(),
           .pEnabledFeatures = &features}};
}

vk::raii::DescriptorSetLayout CreateSetLayout(const vk::raii::Device& device) {
  constexpr auto kStorage = vk::DescriptorType::eStorageBuffer;
  constexpr auto kCompute = vk::ShaderStageFlagBits::eCompute;
  const vk::DescriptorSetLayoutBinding bindings[] = {
      {kParametersBinding, vk::DescriptorType::eUniformBuffer, 1, kCompute},
      {kInputsBinding, kStorage, kSlots, kCompute},
      {kOutputBinding, kStorage, 1, kCompute},
      {kSideOutputBinding, kStorage, 1, kCompute},
  };
  return {device, {.bindingCount = std::size(bindings), .pBindings = bindings}};
}

// Drivers list their types best first, and always have one that is local and one that is coherent.
uint32_t ChooseMemoryType(const Adapter& adapter, uint32_t allowed, Gpu::Memory memory) {
  const vk::MemoryPropertyFlags host = Property::eHostVisible | Property::eHostCoherent;
  const vk::MemoryPropertyFlags needed =
      memory == Gpu::Memory::kDevice ? Property::eDeviceLocal : host;
  // The host reads uncached memory a hundred times as slowly.
  const vk::MemoryPropertyFlags wanted = memory == Gpu::Memory::kShared ? kSharedMemory
                                         : memory == Gpu::Memory::kHost
                                             ? host | Property::eHostCached
                                             : needed;
  for (const vk::MemoryPropertyFlags flags : {wanted, needed}) {
    for (uint32_t type = 0; type < adapter.memory.memoryTypeCount; ++type) {
      const bool has_flags = (adapter.memory.memoryTypes[type].propertyFlags & flags) == flags;
      if (has_flags && (allowed >> type & 1) != 0) return type;
    }
  }
  throw vk::OutOfDeviceMemoryError("no type of memory suits a buffer");
}

}  // namespace

Gpu::Gpu(const Adapter& adapter)
    : adapter_(adapter),
      device_(CreateDevice(adapter)),
      set_layout_(CreateSetLayout(device_)),
      pipeline_layout_(device_, {.setLayoutCount = 1, .pSetLayouts = &*set_layout_}),
      queue_(device_, adapter.queue_family, 0) {}

int64_t Gpu::Padded(int64_t bytes) const {
  const vk::PhysicalDeviceLimits& limits = adapter_.properties.limits;
  const auto alignment = std::max<vk::DeviceSize>(
      {kCacheLine, limits.minStorageBufferOffsetAlignment, limits.minUniformBufferOffsetAlignment});
  return RoundUp(std::max<int64_t>(bytes, 1), static_cast<int64_t>(alignment));
}

std::shared_ptr<const Allocation> Gpu::Allocate(int64_t bytes, Memory memory) const {
  const auto size = static_cast<vk::DeviceSize>(Padded(bytes));
  if (size > adapter_.most_allocation_bytes) {
    throw vk::OutOfDeviceMemoryError(fmt::format("{} bytes are more than the GPU's limit of {}",
                                                 size, adapter_.most_allocation_bytes));
  }
  using enum vk::BufferUsageFlagBits;
  vk::raii::Buffer buffer(
      device_,
      {.size = size, .usage = eStorageBuffer | eUniformBuffer | eTransferSrc | eTransferDst});
  const vk::MemoryRequirements needs = buffer.getMemoryRequirements();
  vk::raii::DeviceMemory storage(
      device_, {.allocationSize = needs.size,
                .memoryTypeIndex = ChooseMemoryType(adapter_, needs.memoryTypeBits, memory)});
  buffer.bindMemory(*storage, 0);
  void* mapped = memory == Memory::kDevice ? nullptr : storage.mapMemory(0, size);
  return std::make_shared<const Allocation>(
      Allocation{std::move(storage), std::move(buffer), static_cast<std::byte*>(mapped)});
}

vk::raii::Pipeline Gpu::CreatePipeline(const Dispatch& dispatch,
                                       const vk::raii::PipelineCache& cache) {
  const std::span<const uint32_t> words = dispatch.shader->words;
  const vk::ShaderModuleCreateInfo code{.codeSize = words.size_bytes(), .pCode = words.data()};
  const auto module = modules_.try_emplace(dispatch.shader, device_, code).first;
  std::array<vk::SpecializationMapEntry, kConstantCount> entries;
  for (uint32_t id = 0; id < entries.size(); ++id) {
    entries[id] = vk::SpecializationMapEntry{id, id * uint32_t{sizeof(int32_t)}, sizeof(int32_t)};
  }
  const vk::SpecializationInfo constants{kConstantCount, entries.data(), sizeof(Constants),
                                         dispatch.constants.data()};
  return {device_, cache,
          vk::ComputePipelineCreateInfo{.stage = {.stage = vk::ShaderStageFlagBits::eCompute,
                                                  .module = *module->second,
                                                  .pName = "main",
                                                  .pSpecializationInfo = &constants},
                                        .layout = *pipeline_layout_}};
}

std::vector<vk::Pipeline> Gpu::PipelinesFor(std::span<const Dispatch> dispatches,
                                            const DiskCache* disk) {
  constexpr std::string_view kEntry = "pipelines";
  const Buffer stored = disk != nullptr ? disk->Load(kEntry) : Buffer();
  const vk::raii::PipelineCache cache(
      device_, {.initialDataSize = stored.size(), .pInitialData = stored.data()});
  std::vector<vk::Pipeline> pipelines;
  for (const Dispatch& dispatch : dispatches) {
    const std::lock_guard lock(pipelines_mutex_);
    const std::pair key(dispatch.shader, dispatch.constants);
    auto found = pipelines_.find(key);
    if (found == pipelines_.end()) {
      found = pipelines_.emplace(key, CreatePipeline(dispatch, cache)).first;
    }
    pipelines.push_back(*found->second);
  }
  if (disk != nullptr) {
    // A driver may write the same pipelines in another order, so only growth is news.
    const std::vector<uint8_t> data = cache.getData();
    if (data.size() > stored.size()) disk->Store(kEntry, std::as_bytes(std::span(data)));
  }
  return pipelines;
}

void Gpu::Run(vk::CommandBuffer commands, const vk::raii::Fence& fence) {
  try {
    device_.resetFences(*fence);
    {
      const std::lock_guard lock(queue_mutex_);
      queue_.submit(vk::SubmitInfo{.commandBufferCount = 1, .pCommandBuffers = &commands}, *fence);
    }
    // Sleeping would add a good share to a short run. A software driver needs the core, though.
    if (adapter_.properties.deviceType != vk::PhysicalDeviceType::eCpu) {
      SpinUntil([&] { return fence.getStatus() == vk::Result::eSuccess; });
    }
    constexpr uint64_t kForever = std::numeric_limits<uint64_t>::max();
    while (device_.waitForFences(*fence, true, kForever) != vk::Result::eSuccess) {
    }
  } catch (const vk::DeviceLostError&) {
    is_lost_ = true;
    throw;
  }
}

std::optional<Region> Gpu::FindResident(const std::string& key) {
  const std::lock_guard lock(residents_mutex_);
  const auto found = residents_.find(key);
  if (found == residents_.end()) return std::nullopt;
  const Region region{found->second.allocation.lock(), found->second.offset, found->second.bytes};
  return region.allocation ? std::optional(region) : std::nullopt;
}

void Gpu::AddResidents(std::span<const std::pair<std::string, Region>> residents) {
  const std::lock_guard lock(residents_mutex_);
  std::erase_if(residents_, [](const auto& item) { return item.second.allocation.expired(); });
  for (const auto& [key, region] : residents) {
    residents_[key] = {region.allocation, region.offset, region.bytes};
  }
}

Status CheckProcess(const Adapter& adapter) {
  if (!IsInherited(*adapter.instance)) return {};
  return Unsupported("Vulkan was opened before fork(), and does not work in the child");
}

}  // namespace nnferry::vulkan
