#pragma once

#include <memory>
#include <string>
#include <vector>

#include "devices/vulkan/api.h"
#include "devices/vulkan/hardware.h"

namespace nnferry::vulkan {

struct Instance {
  explicit Instance(PFN_vkGetInstanceProcAddr entry_point);

  vk::raii::Context context;
  vk::raii::Instance instance;
  int process;
};

// Whether the driver was opened by a parent of this process. Nothing of it may then be called.
bool IsInherited(const Instance& instance);

// A physical device that can run our shaders.
struct Adapter {
  std::shared_ptr<const Instance> instance;
  vk::raii::PhysicalDevice physical;
  vk::PhysicalDeviceProperties properties;
  vk::PhysicalDeviceMemoryProperties memory;
  std::string driver;
  uint32_t queue_family = 0;
  uint32_t timestamp_bits = 0;
  uint64_t most_allocation_bytes = 0;
  std::vector<const char*> extensions;  // To enable.
  Hardware hardware;
};

inline constexpr vk::MemoryPropertyFlags kSharedMemory =
    vk::MemoryPropertyFlagBits::eDeviceLocal | vk::MemoryPropertyFlagBits::eHostVisible |
    vk::MemoryPropertyFlagBits::eHostCoherent | vk::MemoryPropertyFlagBits::eHostCached;

// Discrete GPUs come first, and software last. Those that lack something are logged and left out.
Result<std::vector<Adapter>> FindAdapters(PFN_vkGetInstanceProcAddr entry_point);

}  // namespace nnferry::vulkan
