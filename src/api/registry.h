#pragma once

#include "base/buffer.h"
#include "runtime/device.h"

// The one place that knows every device and every file format.
namespace nnferry {

Result<Devices> AllDevices();

// Recognises the format by content.
Result<Graph> ReadModel(const Buffer& file);

}  // namespace nnferry
