#pragma once

#include "runtime/device.h"

namespace nnferry {

// The devices of the NNRT library that the options name, or else of the system's, each as
// "nnrt:<its name>".
Result<Devices> OpenNnrtDevices(const Options& options);

}  // namespace nnferry
