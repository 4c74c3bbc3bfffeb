#pragma once

#include "nnferry/settings.h"
#include "runtime/device.h"

namespace nnferry {

Result<Options> ParseSettings(const Settings& settings);

DeviceDescription Describe(const Device& device);

}  // namespace nnferry
