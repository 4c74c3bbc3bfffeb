#include "frontends/nnrt/devices.h"

#include <array>
#include <numeric>

#include "frontends/nnrt/calls.h"

namespace nnferry::nnrt {
namespace {

DeviceSource device_source;

constexpr auto kIds = [] {
  std::array<size_t, 256> ids{};
  std::iota(ids.begin(), ids.end(), 1);
  return ids;
}();

}  // namespace

void SetDeviceSource(const DeviceSource& source) { device_source = source; }

Result<std::shared_ptr<const Device>> DeviceWithId(size_t id) {
  const auto devices = NNF_TRY(device_source.all());
  if (id > devices.size())
    return Invalid("there is no device {}, only 1 to {}", id, devices.size());
  return devices[id == 0 ? 0 : id - 1];
}

Result<DeviceChoice> DevicesFor(size_t id, const Options& options) {
  if (id == 0) return device_source.choose(options);
  return DeviceChoice{.named = {NNF_TRY(DeviceWithId(id))}};
}

Outcome<> calls::Device_GetAllDevicesID(const size_t** ids, uint32_t* count) {
  NNF_TRY(CheckUnset(*ids));
  *count = std::min(NNF_TRY(device_source.all()).size(), kIds.size());
  *ids = kIds.data();
  return {};
}

Outcome<> calls::Device_GetName(size_t id, const char** name) {
  NNF_TRY(CheckUnset(*name));
  const auto device = DeviceWithId(id);
  if (!device) return Refuse(OH_NN_FAILED, device.error().message);
  *name = (*device)->info().name.c_str();
  return {};
}

Outcome<> calls::Device_GetType(size_t id, OH_NN_DeviceType* type) {
  const DeviceInfo::Type ours = NNF_TRY(DeviceWithId(id))->info().type;
  *type = ours == DeviceInfo::Type::kCpu   ? OH_NN_CPU
          : ours == DeviceInfo::Type::kGpu ? OH_NN_GPU
                                           : OH_NN_ACCELERATOR;
  return {};
}

}  // namespace nnferry::nnrt
