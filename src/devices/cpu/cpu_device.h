#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "runtime/device.h"

namespace nnferry {

// The tuned CPU device, on the fastest instruction set up to `max_isa`; empty means no cap. An
// unknown name is an error that lists the valid ones.
Result<std::shared_ptr<const Device>> MakeCpuDevice(std::string_view max_isa = {});

}  // namespace nnferry
