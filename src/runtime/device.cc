#include "runtime/device.h"

namespace nnferry {

Result<std::shared_ptr<const Device>> FindDevice(const Devices& devices, std::string_view name) {
  std::string names;
  for (const std::shared_ptr<const Device>& device : devices) {
    if (device->info().name == name) return device;
    names += fmt::format("{}{}", names.empty() ? "" : ", ", device->info().name);
  }
  return Invalid("unknown device '{}'; the devices are {}", name, names);
}

}  // namespace nnferry
