#include "runtime/device.h"

#include <fmt/format.h>

namespace nnferry {

std::string_view NameOf(DeviceInfo::Type type) {
  constexpr std::string_view kNames[] = {"cpu", "gpu", "accelerator"};
  return kNames[static_cast<size_t>(type)];
}

Status Device::Accepts(const Graph& graph, const Node& node) const {
  NNF_TRY(Estimate(graph, node));
  return {};
}

Result<std::shared_ptr<const Device>> FindDevice(const Devices& devices, std::string_view name) {
  std::vector<std::string_view> names;
  for (const std::shared_ptr<const Device>& device : devices) {
    if (device->info().name == name) return device;
    names.emplace_back(device->info().name);
  }
  return Invalid("unknown device '{}'; the devices are {}", name, fmt::join(names, ", "));
}

}  // namespace nnferry
