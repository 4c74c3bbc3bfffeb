#include "frontends/nnapi/devices.h"

#include <algorithm>
#include <mutex>
#include <set>

#include "frontends/common/support.h"
#include "frontends/nnapi/host.h"
#include "frontends/nnapi/lowering.h"
#include "frontends/nnapi/rules.h"
#include "frontends/nnapi/timeouts.h"

namespace nnferry::nnapi {
namespace {

// The same text, for the life of the process.
const char* Keep(std::string text) {
  static std::mutex mutex;
  static auto* texts = new std::set<std::string>;
  const std::lock_guard lock(mutex);
  return texts->insert(std::move(text)).first->c_str();
}

}  // namespace

Outcome CountDevices(uint32_t& count) {
  count = NNF_TRY(TheHost().devices()).size();
  return {};
}

Outcome GetDevice(uint32_t index, ANeuralNetworksDevice*& device) {
  const auto devices = NNF_TRY(TheHost().devices());
  if (index >= devices.size())
    return Invalid("there is no device {}, only {}", index, devices.size());
  device = reinterpret_cast<ANeuralNetworksDevice*>(const_cast<Device*>(devices[index].get()));
  return {};
}

Outcome GetDeviceName(const Device& device, const char*& name) {
  // Clients know Android's slow device by this name, and avoid it.
  name = device.info().name == "reference" ? "nnapi-reference" : device.info().name.c_str();
  return {};
}

Outcome GetDeviceType(const Device& device, int32_t& type) {
  constexpr int32_t kCodes[] = {ANEURALNETWORKS_DEVICE_CPU, ANEURALNETWORKS_DEVICE_GPU,
                                ANEURALNETWORKS_DEVICE_ACCELERATOR};
  type = kCodes[static_cast<size_t>(device.info().type)];
  return {};
}

Outcome GetDeviceVersion(const Device& device, const char*& version) {
  const DeviceInfo& info = device.info();
  version = Keep(fmt::format("nnferry {}, {}{}{}", TheHost().version(), info.description,
                             info.version.empty() ? "" : ", ", info.version));
  return {};
}

tl::expected<Devices, Refusal> FindDevices(const ANeuralNetworksDevice* const* handles,
                                           uint32_t count) {
  if (count == 0) return Invalid("the list of devices is empty");
  const auto known = NNF_TRY(TheHost().devices());
  Devices devices;
  for (const void* handle : std::span(handles, count)) {
    if (handle == nullptr) return Refuse(ANEURALNETWORKS_UNEXPECTED_NULL, "a device is null");
    const auto found =
        std::ranges::find_if(known, [&](const auto& device) { return device.get() == handle; });
    if (found == known.end())
      return Invalid("entry {} of the list is not a device", devices.size());
    if (std::ranges::find(devices, *found) != devices.end()) {
      return Invalid("{} is listed twice", (*found)->info().name);
    }
    devices.push_back(*found);
  }
  return devices;
}

Outcome GetSupportedOperations(const Model& model, const ANeuralNetworksDevice* const& handles,
                               uint32_t count, bool& supported) {
  const Devices devices = NNF_TRY(FindDevices(&handles, count));
  NNF_TRY(model.CheckFinished());
  const TimeLimits limits(kNever, kDefaultLoopTimeout);
  const auto refused = Lower(model).and_then(
      [&](Graph graph) { return UnsupportedLabels(std::move(graph), devices); });
  // A processor runs whatever is valid. What is wrong with the rest is for the compilation to say.
  const bool has_processor = std::ranges::any_of(
      devices, [](const auto& device) { return device->info().type == DeviceInfo::Type::kCpu; });
  bool* answer = &supported;
  for (const Operation& operation : model.operations()) {
    *answer++ = refused ? !refused->contains(operation.label)
                        : has_processor && operation.rule->code != kOemOperation;
  }
  return {};
}

}  // namespace nnferry::nnapi
