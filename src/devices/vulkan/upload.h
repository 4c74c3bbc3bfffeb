#pragma once

#include <vector>

#include "devices/vulkan/gpu.h"

namespace nnferry::vulkan {

// What a plan needs that is the same in every run.
struct Uploaded {
  std::vector<Region> blocks;  // By BlockId. Those that runs write have no allocation.
  // For each dispatch that is left in the plan.
  std::vector<Region> parameters;
  std::vector<vk::Pipeline> pipelines;
};

// Puts the plan's constants on the GPU, but for those that are there already. Dispatches that
// prepare constant weights run now, and leave the plan, as does the constants' data.
Uploaded Upload(Gpu& gpu, Plan& plan, const DiskCache* disk);

}  // namespace nnferry::vulkan
