#include "api/registry.h"

#include <cstdlib>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include "base/mapped_file.h"
#include "devices/cpu/cpu_device.h"
#include "devices/nnapi/nnapi_device.h"
#include "devices/nnrt/nnrt_device.h"
#include "devices/reference/reference_device.h"
#include "devices/vulkan/vulkan_device.h"
#include "frontends/mindspore/reader.h"
#include "frontends/tflite/reader.h"
#include "runtime/device_choice.h"
#include "runtime/vendor_library.h"

namespace nnferry {
namespace {

struct Format {
  std::string_view name;
  bool (*recognises)(std::span<const std::byte> file);
  Result<Graph> (*read)(const Buffer& file);
  Result<Graph> (*read_signature)(const Buffer& file, std::string_view signature) = nullptr;
  Result<std::vector<Signature>> (*list_signatures)(const Buffer& file) = nullptr;
};

constexpr Format kFormats[] = {
    {".tflite", &LooksLikeTflite, &ReadTflite, &ReadTfliteSignature, &ListTfliteSignatures},
    {".ms", &LooksLikeMindSpore, &ReadMindSpore},
};

// Null if it is in none of them.
const Format* FormatOf(const Buffer& file) {
  for (const Format& format : kFormats) {
    if (format.recognises(file.bytes())) return &format;
  }
  return nullptr;
}

Result<Devices> OpenHost(const Options& /*options*/) {
  constexpr const char* kMaxIsa = "NNFERRY_MAX_ISA";
  const char* max_isa = std::getenv(kMaxIsa);
  const auto cpu = MakeCpuDevice(max_isa != nullptr ? max_isa : "");
  if (!cpu) return Within(kMaxIsa, cpu.error());
  return Devices{*cpu, MakeReferenceDevice()};
}

constexpr DeviceFamily kFamilies[] = {
    {"host", DeviceFamily::Kind::kHost, &OpenHost},
    {"vulkan", DeviceFamily::Kind::kDriver, &OpenVulkanDevices},
    {"nnapi", DeviceFamily::Kind::kVendor, &OpenNnapiDevices},
    {"nnrt", DeviceFamily::Kind::kVendor, &OpenNnrtDevices},
};

// It is never destroyed, so that handles outlast the destructors of other statics.
const Result<Devices>& OwnDevicesOfProcess() {
  static const auto* devices = new Result<Devices>(AllDevices());
  return *devices;
}

Result<Devices> OwnAndVendorsDevices() {
  Devices devices = NNF_TRY(OwnDevicesOfProcess());
  const Options options = NNF_TRY(OptionsFromEnvironment());
  const Devices vendors = NNF_TRY(OpenVendors(kFamilies, options));
  devices.insert(devices.end(), vendors.begin(), vendors.end());
  return devices;
}

const Result<Devices>& AllDevicesOfProcess() {
  static const auto* devices = new Result<Devices>(OwnAndVendorsDevices());
  return *devices;
}

}  // namespace

Result<DeviceChoice> ChooseDevices(const Options& options) { return Choose(kFamilies, options); }

Result<Devices> AllDevices(const Options& options) { return OpenAll(kFamilies, options); }

Result<std::span<const std::shared_ptr<const Device>>> DevicesOfProcess() {
  const Result<Devices>& devices =
      VendorCall::IsActive() ? OwnDevicesOfProcess() : AllDevicesOfProcess();
  if (!devices) return Failure(devices.error());
  return *devices;
}

Result<Buffer> ModelBytes(const std::string& path) {
  Buffer mapped = NNF_TRY(MapFile(path));
  if (FormatOf(mapped) != nullptr) return ReadFile(path);
  return mapped;
}

Result<Graph> ReadModel(const Buffer& file, std::string_view signature) {
  if (file.size() == 0) return Invalid("not a model: it is empty");
  const Format* format = FormatOf(file);
  if (format == nullptr) {
    std::vector<std::string_view> names;
    for (const Format& each : kFormats) names.push_back(each.name);
    return Invalid("not a model in a format that nnferry reads ({})", fmt::join(names, ", "));
  }
  if (signature.empty()) return format->read(file);
  if (format->read_signature == nullptr) return Invalid("{} has no signatures", format->name);
  return format->read_signature(file, signature);
}

Result<std::vector<Signature>> ReadSignatures(const Buffer& file) {
  const Format* format = FormatOf(file);
  if (format == nullptr || format->list_signatures == nullptr) return {};
  return format->list_signatures(file);
}

}  // namespace nnferry
