#pragma once

#include <memory>

#include "devices/vulkan/gpu.h"
#include "runtime/device.h"

namespace nnferry::vulkan {

// Uploads the plan's constants. Each runner has an arena and a command buffer of its own.
std::unique_ptr<Program> MakeProgram(const std::shared_ptr<Gpu>& gpu, Plan plan,
                                     const DiskCache* disk);

}  // namespace nnferry::vulkan
