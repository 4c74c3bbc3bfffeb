#include "api/registry.h"

#include <cstdlib>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include "devices/cpu/cpu_device.h"
#include "devices/reference/reference_device.h"
#include "frontends/tflite/reader.h"

namespace nnferry {
namespace {

struct Format {
  std::string_view name;
  bool (*recognises)(std::span<const std::byte> file);
  Result<Graph> (*read)(const Buffer& file);
};

constexpr Format kFormats[] = {
    {".tflite", &LooksLikeTflite, &ReadTflite},
};

}  // namespace

Result<Devices> AllDevices() {
  constexpr const char* kMaxIsa = "NNFERRY_MAX_ISA";
  const char* max_isa = std::getenv(kMaxIsa);
  const auto cpu = MakeCpuDevice(max_isa != nullptr ? max_isa : "");
  if (!cpu) return Within(kMaxIsa, cpu.error());
  return Devices{*cpu, MakeReferenceDevice()};
}

Result<Graph> ReadModel(const Buffer& file) {
  if (file.size() == 0) return Invalid("not a model: it is empty");
  std::vector<std::string_view> names;
  for (const Format& format : kFormats) {
    if (format.recognises(file.bytes())) return format.read(file);
    names.push_back(format.name);
  }
  return Invalid("not a model in a format that nnferry reads ({})", fmt::join(names, ", "));
}

}  // namespace nnferry
