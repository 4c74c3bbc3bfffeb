#pragma once

#include "base/buffer.h"
#include "nnferry/signature.h"
#include "runtime/device.h"

// The one place that knows every device and every file format.
namespace nnferry {

// What the options choose, for Compilation::Create. It opens only the drivers and libraries that
// they ask for.
Result<DeviceChoice> ChooseDevices(const Options& options);

// cpu, reference, the GPUs, and the devices of the vendors' libraries that the options name.
Result<Devices> AllDevices(const Options& options = {});

// For the C APIs: AllDevices for NNFERRY_OPTIONS, found once and kept for the life of the process,
// so that a device's address can be its handle. Where nnferry is itself being called as a vendor's
// library, it gives the same list without the vendors' devices. As it can thus be entered again
// from within, no caller may hold a lock or be initialising a static.
Result<std::span<const std::shared_ptr<const Device>>> DevicesOfProcess();

// A file's bytes for ReadModel. A model is copied, so that its file may then be overwritten. Any
// other file is only mapped, so that it is refused quickly, whatever its size.
Result<Buffer> ModelBytes(const std::string& path);

// Recognises the format by content.
Result<Graph> ReadModel(const Buffer& file, std::string_view signature = {});
// A format that has no signatures gives none.
Result<std::vector<Signature>> ReadSignatures(const Buffer& file);

}  // namespace nnferry
