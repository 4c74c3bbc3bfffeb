#pragma once

#include "base/function_ref.h"
#include "devices/vulkan/gpu.h"

namespace nnferry::vulkan {

// A command buffer that is recorded once and may be run often. What it names must outlive it.
class Commands {
 public:
  Commands(Gpu& gpu, size_t most_dispatches);

  const vk::raii::CommandBuffer& buffer() const { return buffer_; }

  void Copy(const Region& from, const Region& to);
  void Add(const Dispatch& dispatch, vk::Pipeline pipeline, const Region& parameters,
           FunctionRef<Region(BlockId)> region_of);

  // What follows sees what the dispatches so far have written.
  void AwaitDispatches();
  // Likewise of copies, and for copies and the host too.
  void AwaitAll();

  void End() { buffer_.end(); }
  void Run() { gpu_.Run(*buffer_, fence_); }

 private:
  Gpu& gpu_;
  vk::raii::DescriptorPool descriptors_;
  vk::raii::CommandPool pool_;
  vk::raii::CommandBuffer buffer_;
  vk::raii::Fence fence_;
};

}  // namespace nnferry::vulkan
