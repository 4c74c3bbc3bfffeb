#include "devices/vulkan/commands.h"

#include <algorithm>

#include "base/integer_math.h"

namespace nnferry::vulkan {
namespace {

using Access = vk::AccessFlagBits;
using PipelineStage = vk::PipelineStageFlagBits;

vk::raii::DescriptorPool CreateDescriptorPool(const Gpu& gpu, size_t dispatches) {
  const auto sets = static_cast<uint32_t>(std::max<size_t>(dispatches, 1));
  const vk::DescriptorPoolSize sizes[] = {
      {vk::DescriptorType::eUniformBuffer, sets},
      {vk::DescriptorType::eStorageBuffer, sets * (kSlots + 2)}};
  return {gpu.device(), {.maxSets = sets, .poolSizeCount = std::size(sizes), .pPoolSizes = sizes}};
}

// Shaders read and write the last 16 bytes whole.
vk::DescriptorBufferInfo Bound(const Region& region) {
  return {*region.allocation->buffer, static_cast<vk::DeviceSize>(region.offset),
          static_cast<vk::DeviceSize>(RoundUp(region.bytes, 16))};
}

}  // namespace

Commands::Commands(Gpu& gpu, size_t most_dispatches)
    : gpu_(gpu),
      descriptors_(CreateDescriptorPool(gpu, most_dispatches)),
      pool_(gpu.device(), {.queueFamilyIndex = gpu.adapter().queue_family}),
      buffer_(std::move(gpu.device().allocateCommandBuffers(
          {.commandPool = *pool_, .commandBufferCount = 1})[0])),
      fence_(gpu.device(), vk::FenceCreateInfo{}) {
  buffer_.begin({});
}

void Commands::Copy(const Region& from, const Region& to) {
  if (from.bytes == 0) return;
  buffer_.copyBuffer(*from.allocation->buffer, *to.allocation->buffer,
                     vk::BufferCopy{static_cast<vk::DeviceSize>(from.offset),
                                    static_cast<vk::DeviceSize>(to.offset),
                                    static_cast<vk::DeviceSize>(from.bytes)});
}

void Commands::Add(const Dispatch& dispatch, vk::Pipeline pipeline, const Region& parameters,
                   FunctionRef<Region(BlockId)> region_of) {
  const vk::DescriptorSetLayout layout = gpu_.set_layout();
  // The pool frees it.
  const vk::DescriptorSet set =
      gpu_.device()
          .allocateDescriptorSets(
              {.descriptorPool = *descriptors_, .descriptorSetCount = 1, .pSetLayouts = &layout})[0]
          .release();
  // Every binding must be valid, so those that are not used get the parameters.
  const auto bound = [&](BlockId id) { return Bound(id == kNoBlock ? parameters : region_of(id)); };
  std::array<vk::DescriptorBufferInfo, kSlots> inputs;
  std::ranges::transform(dispatch.inputs, inputs.begin(), bound);
  const vk::DescriptorBufferInfo others[] = {Bound(parameters), bound(dispatch.output),
                                             bound(dispatch.side_output)};
  constexpr auto kStorage = vk::DescriptorType::eStorageBuffer;
  const auto write = [&](uint32_t binding, vk::DescriptorType type,
                         const vk::DescriptorBufferInfo* buffers, uint32_t count) {
    return vk::WriteDescriptorSet{.dstSet = set,
                                  .dstBinding = binding,
                                  .descriptorCount = count,
                                  .descriptorType = type,
                                  .pBufferInfo = buffers};
  };
  gpu_.device().updateDescriptorSets(
      {write(kParametersBinding, vk::DescriptorType::eUniformBuffer, &others[0], 1),
       write(kInputsBinding, kStorage, inputs.data(), kSlots),
       write(kOutputBinding, kStorage, &others[1], 1),
       write(kSideOutputBinding, kStorage, &others[2], 1)},
      {});

  constexpr auto kCompute = vk::PipelineBindPoint::eCompute;
  buffer_.bindPipeline(kCompute, pipeline);
  buffer_.bindDescriptorSets(kCompute, gpu_.pipeline_layout(), 0, set, {});
  constexpr int64_t kMostAlongAnAxis = 65535;
  const int64_t rows = CeilDiv(dispatch.workgroups, kMostAlongAnAxis);
  buffer_.dispatch(CeilDiv(dispatch.workgroups, rows), rows, 1);
}

void Commands::AwaitDispatches() {
  buffer_.pipelineBarrier(
      PipelineStage::eComputeShader, PipelineStage::eComputeShader, {},
      vk::MemoryBarrier{.srcAccessMask = Access::eShaderWrite,
                        .dstAccessMask = Access::eShaderRead | Access::eShaderWrite},
      {}, {});
}

void Commands::AwaitAll() {
  const vk::PipelineStageFlags stages = PipelineStage::eComputeShader | PipelineStage::eTransfer;
  const vk::AccessFlags writes = Access::eShaderWrite | Access::eTransferWrite;
  const vk::AccessFlags reads =
      Access::eShaderRead | Access::eUniformRead | Access::eTransferRead | Access::eHostRead;
  buffer_.pipelineBarrier(
      stages, stages | PipelineStage::eHost, {},
      vk::MemoryBarrier{.srcAccessMask = writes, .dstAccessMask = reads | writes}, {}, {});
}

}  // namespace nnferry::vulkan
