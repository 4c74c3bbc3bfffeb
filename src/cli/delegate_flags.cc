#include "cli/delegate_flags.h"

#include <algorithm>
#include <filesystem>

#include <fmt/format.h>

#include "cli/error.h"
#include "cli/input_layers.h"

namespace nnferry::cli {
namespace {

constexpr std::string_view kOurDelegate = "libnnferry_delegate.so";

bool IsTrue(const Setting& flag) {
  if (flag.value == "true" || flag.value == "True" || flag.value == "1") return true;
  if (flag.value == "false" || flag.value == "False" || flag.value == "0") return false;
  throw UsageError(fmt::format("--{}: '{}' is not true or false", flag.name, flag.value));
}

// The device or family that a flag turns on.
std::string DeviceOf(const Setting& flag) {
  if (flag.name == "use_xnnpack" && IsTrue(flag)) return "cpu";
  if (flag.name == "use_gpu" && IsTrue(flag)) return "vulkan";
  if ((flag.name == "use_nnapi" || flag.name == "use_nnrt") && IsTrue(flag)) {
    return flag.name.substr(flag.name.find('_') + 1);
  }
  return {};
}

bool Has(const Settings& flags, std::string_view name) {
  return std::ranges::count(flags, name, &Setting::name) > 0;
}

void CheckVendorIsOn(const Settings& flags, const std::string& family) {
  for (const Setting& flag : flags) {
    if (flag.name.starts_with(family + '_') || flag.name == "disable_" + family + "_cpu") {
      throw UsageError(fmt::format("--{} has no effect without --use_{}", flag.name, family));
    }
  }
}

Settings ExternalDelegateOptions(const Settings& flags) {
  Settings settings;
  for (const Setting& flag : flags) {
    if (flag.name == "external_delegate_path" &&
        std::filesystem::path(flag.value).filename() != kOurDelegate) {
      throw UsageError(fmt::format("--{}: only LiteRT can load {}, which is not {}", flag.name,
                                   flag.value, kOurDelegate));
    }
    if (flag.name != "external_delegate_options") continue;
    if (!Has(flags, "external_delegate_path")) {
      throw UsageError(
          fmt::format("--{} has no effect without --external_delegate_path", flag.name));
    }
    for (const std::string& item : Split(flag.value, ';')) {
      if (item.empty()) continue;
      const size_t colon = item.find(':');
      if (colon == std::string::npos) {
        throw UsageError(fmt::format("--{}: '{}' is not NAME:VALUE", flag.name, item));
      }
      settings.push_back({item.substr(0, colon), item.substr(colon + 1)});
    }
  }
  return settings;
}

}  // namespace

std::vector<OptionDescription> DelegateFlags() {
  return {{"use_xnnpack", "Gives the cpu device its turn among the --use_ flags", "", true},
          {"use_gpu", "Gives the GPUs all that they can take", "", true},
          {"external_delegate_path", fmt::format("Accepted if it is {}", kOurDelegate)},
          {"external_delegate_options", "Its options, as NAME:VALUE;NAME:VALUE"}};
}

std::vector<std::string> TranslateDelegateFlags(Settings& flags) {
  std::vector<std::string> order;
  for (const Setting& flag : flags) {
    if (std::string device = DeviceOf(flag); !device.empty()) order.push_back(std::move(device));
  }
  std::vector<std::string> vendors;
  for (const char* family : {"nnapi", "nnrt"}) {
    if (std::ranges::count(order, family) > 0) {
      vendors.emplace_back(family);
    } else {
      CheckVendorIsOn(flags, family);
    }
  }
  const Settings external = ExternalDelegateOptions(flags);
  for (const OptionDescription& ours : DelegateFlags()) {
    std::erase_if(flags, [&](const Setting& flag) { return flag.name == ours.name; });
  }
  flags.insert(flags.end(), external.begin(), external.end());
  // A vendor on its own, with no device named, competes with the cpu by cost.
  if (order.size() > 1 || order.size() > vendors.size()) {
    const auto named = std::ranges::find(flags, "device", &Setting::name);
    if (named != flags.end()) order.insert(order.begin(), named->value);
    flags.push_back({"device", fmt::to_string(fmt::join(order, ","))});
  }
  return vendors;
}

}  // namespace nnferry::cli
