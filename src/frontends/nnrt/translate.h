#pragma once

#include "frontends/nnrt/draft.h"
#include "runtime/device.h"

namespace nnferry::nnrt {

// Both take a finished model.

Result<Graph> Translate(const Draft& draft);

// Whether the device runs each operation, on operands of the declared shapes.
std::vector<bool> FindAvailable(const Draft& draft, const std::shared_ptr<const Device>& device);

}  // namespace nnferry::nnrt
