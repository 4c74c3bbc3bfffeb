#pragma once

#include <span>

#include "abi/nnrt/functions.h"
#include "runtime/device.h"

namespace nnferry::nnrt {

// Where the library finds its devices. Either function may enter the library again.
struct DeviceSource {
  // They last as long as the process, and keep their places in the list.
  Result<std::span<const std::shared_ptr<const Device>>> (*all)();
  // For a compilation that names no device.
  Result<DeviceChoice> (*choose)(const Options& options);
};

// Our implementation of NNRT. A process has one, so only the first call's source counts.
const Functions& Library(const DeviceSource& source);

}  // namespace nnferry::nnrt
