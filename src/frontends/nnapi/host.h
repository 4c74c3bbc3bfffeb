#pragma once

#include <span>

#include "abi/nnapi/functions.h"
#include "runtime/device.h"

namespace nnferry::nnapi {

// What the front end needs from the layer that knows the devices.
struct Host {
  // Each keeps its address for the life of the process.
  Result<std::span<const std::shared_ptr<const Device>>> (*devices)();
  Result<DeviceChoice> (*choose)(const Options&);
  std::string_view (*version)();
};

// The whole API. Every call must pass the same host.
const Functions& FunctionsFor(const Host& host);
const Host& TheHost();

}  // namespace nnferry::nnapi
