#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>

#include "devices/vulkan/adapter.h"
#include "devices/vulkan/plan.h"

namespace nnferry {

class DiskCache;

namespace vulkan {

// A buffer with memory of its own.
struct Allocation {
  vk::raii::DeviceMemory memory;
  vk::raii::Buffer buffer;
  std::byte* mapped = nullptr;
};

struct Region {
  std::shared_ptr<const Allocation> allocation;
  int64_t offset = 0;
  int64_t bytes = 0;

  std::byte* mapped() const { return allocation->mapped + offset; }
};

// A logical device, with what all its programs share. It is thread-safe, and its methods throw as
// Vulkan's wrappers do.
class Gpu {
 public:
  enum class Memory { kDevice, kHost, kShared };

  explicit Gpu(const Adapter& adapter);

  const Adapter& adapter() const { return adapter_; }
  const vk::raii::Device& device() const { return device_; }
  vk::DescriptorSetLayout set_layout() const { return *set_layout_; }
  vk::PipelineLayout pipeline_layout() const { return *pipeline_layout_; }
  bool is_lost() const { return is_lost_; }

  // The room that a block takes, such that the next one can be bound.
  int64_t Padded(int64_t bytes) const;
  std::shared_ptr<const Allocation> Allocate(int64_t bytes, Memory memory) const;

  // One for each dispatch. They last as long as the GPU.
  std::vector<vk::Pipeline> PipelinesFor(std::span<const Dispatch> dispatches,
                                         const DiskCache* disk);

  // Submits the commands, and waits for them.
  void Run(vk::CommandBuffer commands, const vk::raii::Fence& fence);

  // Weights stay for as long as a program holds them, and any other may use them meanwhile.
  std::optional<Region> FindResident(const std::string& key);
  void AddResidents(std::span<const std::pair<std::string, Region>> residents);

 private:
  struct Resident {
    std::weak_ptr<const Allocation> allocation;
    int64_t offset;
    int64_t bytes;
  };

  vk::raii::Pipeline CreatePipeline(const Dispatch& dispatch, const vk::raii::PipelineCache& cache);

  Adapter adapter_;
  vk::raii::Device device_;
  vk::raii::DescriptorSetLayout set_layout_;
  vk::raii::PipelineLayout pipeline_layout_;
  std::atomic<bool> is_lost_ = false;

  std::mutex queue_mutex_;
  vk::raii::Queue queue_;

  std::mutex pipelines_mutex_;
  std::map<const Shader*, vk::raii::ShaderModule> modules_;
  std::map<std::pair<const Shader*, Constants>, vk::raii::Pipeline> pipelines_;

  std::mutex residents_mutex_;
  std::map<std::string, Resident> residents_;
};

// Fails in a child of the process that opened the driver.
Status CheckProcess(const Adapter& adapter);

}  // namespace vulkan
}  // namespace nnferry
