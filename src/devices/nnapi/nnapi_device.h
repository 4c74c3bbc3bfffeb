#pragma once

#include "runtime/device.h"

namespace nnferry {

// The devices of the NNAPI library that the options name, or else of the system's, each as
// "nnapi:<its name>". A library from before feature level 3 has one, "nnapi:default".
Result<Devices> OpenNnapiDevices(const Options& options);

}  // namespace nnferry
