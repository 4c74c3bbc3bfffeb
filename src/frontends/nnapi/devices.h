#pragma once

#include "frontends/nnapi/model.h"
#include "runtime/device.h"

namespace nnferry::nnapi {

// A device's handle is its address.
Outcome CountDevices(uint32_t& count);
Outcome GetDevice(uint32_t index, ANeuralNetworksDevice*& device);
Outcome GetDeviceName(const Device& device, const char*& name);
Outcome GetDeviceType(const Device& device, int32_t& type);
Outcome GetDeviceVersion(const Device& device, const char*& version);

// Refuses an empty list, and handles that are null, repeated or unknown.
tl::expected<Devices, Refusal> FindDevices(const ANeuralNetworksDevice* const* handles,
                                           uint32_t count);

Outcome GetSupportedOperations(const Model& model, const ANeuralNetworksDevice* const& handles,
                               uint32_t count, bool& supported);

}  // namespace nnferry::nnapi
