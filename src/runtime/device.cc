#include "runtime/device.h"

namespace nnferry {

std::string_view NameOf(DeviceInfo::Type type) {
  constexpr std::string_view kNames[] = {"cpu", "gpu", "accelerator"};
  return kNames[static_cast<size_t>(type)];
}

Status Device::Accepts(const Graph& graph, const Node& node) const {
  NNF_TRY(Estimate(graph, node));
  return {};
}

std::shared_ptr<const Device> FindDevice(const Devices& devices, std::string_view name) {
  for (const std::shared_ptr<const Device>& device : devices) {
    if (device->info().name == name) return device;
  }
  return nullptr;
}

}  // namespace nnferry
