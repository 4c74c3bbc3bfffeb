#pragma once

#include "base/function_ref.h"
#include "devices/vulkan/hardware.h"
#include "runtime/device.h"

namespace nnferry {

// "vulkan:0" and so on, best first; none if there is no loader or no driver. The first call opens
// the loader, and later ones give the same devices.
Result<Devices> OpenVulkanDevices(const Options& options);

// Likewise from a vkGetInstanceProcAddr, afresh. `adjust` may change what each device is planned
// for, within its limits.
Result<Devices> MakeVulkanDevices(void* entry_point, FunctionRef<void(vulkan::Hardware&)> adjust);

}  // namespace nnferry
