#pragma once

#include <memory>

#include "runtime/device.h"

namespace nnferry {

// Runs every node through its operator's plain evaluation. Other devices are tested against it.
std::shared_ptr<const Device> MakeReferenceDevice();

}  // namespace nnferry
