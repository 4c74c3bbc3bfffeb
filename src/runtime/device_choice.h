#pragma once

#include <span>
#include <string_view>

#include "runtime/device.h"

// Turns options into devices, and opens no driver or library that they do not ask for.
namespace nnferry {

// Devices that are found together. Outside the host's family, they are named "<family>:<name>".
struct DeviceFamily {
  enum class Kind {
    kHost,    // Always opened. It comes first, and its first device is the fallback.
    kDriver,  // Opened for `auto`, for `device_type`, or when one of its devices is named.
    kVendor,  // "nnapi" or "nnrt": opened when one of its options is set, or a device is named.
  };

  std::string_view name;
  Kind kind;
  // A driver that is absent has no devices. A vendor's library that is absent is an error.
  Result<Devices> (*open)(const Options& options);
};

Result<DeviceChoice> Choose(std::span<const DeviceFamily> families, const Options& options);

// The devices of the vendors' libraries that the options ask for.
Result<Devices> OpenVendors(std::span<const DeviceFamily> families, const Options& options);

// Those, after the host's and every driver's.
Result<Devices> OpenAll(std::span<const DeviceFamily> families, const Options& options);

}  // namespace nnferry
