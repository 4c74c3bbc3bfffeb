#pragma once

#include "frontends/nnrt/library.h"

namespace nnferry::nnrt {

void SetDeviceSource(const DeviceSource& source);

// Ids count from 1, and 0 is the first device too.
Result<std::shared_ptr<const Device>> DeviceWithId(size_t id);

// That device alone. For id 0, what the options choose, which by default is the first device.
Result<DeviceChoice> DevicesFor(size_t id, const Options& options);

}  // namespace nnferry::nnrt
