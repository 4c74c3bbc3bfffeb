#include "runtime/options.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>
#include <iterator>
#include <limits>
#include <vector>

#include <fmt/format.h>

#include "base/text.h"
#include "runtime/vendor_library.h"

namespace nnferry {
namespace {

constexpr int kMaxThreads = 1024;

Status Parse(std::string_view text, std::string& value) {
  value = text;
  return {};
}

Status Parse(std::string_view text, bool& value) {
  if (text == "true" || text == "True" || text == "1") {
    value = true;
  } else if (text == "false" || text == "False" || text == "0") {
    value = false;
  } else {
    return Invalid("'{}' is not true or false", text);
  }
  return {};
}

// LiteRT's users write -1 for the default.
Status Parse(std::string_view text, int& value, int most = std::numeric_limits<int>::max()) {
  int count = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, count);
  if (error != std::errc() || stop != end || count < -1 || count > most) {
    return Invalid("'{}' is not a number from 1 to {}, or 0 for the default", text, most);
  }
  value = std::max(count, 0);
  return {};
}

// `names` are in the order of the enumerators.
template <typename Enum>
Status ParseName(std::string_view text, std::initializer_list<std::string_view> names,
                 Enum& value) {
  const auto* found = std::find(names.begin(), names.end(), text);
  if (found == names.end()) return Invalid("'{}' is not one of {}", text, fmt::join(names, ", "));
  value = static_cast<Enum>(found - names.begin());
  return {};
}

Status Parse(std::string_view text, Preference& value) {
  return ParseName(text, {"undefined", "low_power", "fast_single_answer", "sustained_speed"},
                   value);
}

Status Parse(std::string_view text, Priority& value) {
  return ParseName(text, {"default", "low", "medium", "high"}, value);
}

Status ParseThreads(Options& options, std::string_view text) {
  return Parse(text, options.num_threads, kMaxThreads);
}

struct Entry {
  OptionInfo info;
  Status (*parse)(Options&, std::string_view);
};

template <auto kMember>
constexpr Entry Member(std::string_view name, std::string_view help, std::string_view alias = {}) {
  return {{name, help, alias, std::is_same_v<decltype(kMember), bool Options::*>},
          [](Options& options, std::string_view text) { return Parse(text, options.*kMember); }};
}

constexpr Entry kEntries[] = {
    Member<&Options::signature>(
        "signature", "The signature of a .tflite file to run (default: its first subgraph)",
        "signature_to_run_for"),
    Member<&Options::device>(
        "device",
        "Devices that each take all they can, in order: NAME,NAME... or auto (default: cpu)"),
    Member<&Options::device_type>("device_type",
                                  "Use the devices of these types: any of cpu,gpu,accelerator"),
    {{"num_threads", "The most threads that one run uses (default: the available processors)"},
     ParseThreads},
    Member<&Options::allow_fp16>("allow_fp16",
                                 "Lets a device compute float32 models as coarsely as float16",
                                 "nnapi_allow_fp16"),
    Member<&Options::low_memory>("low_memory",
                                 "Forgoes faster kernels whose weights take more memory"),
    Member<&Options::require_full_delegation>(
        "require_full_delegation", "Fails rather than leave a node to the host or the cpu"),
    Member<&Options::max_delegated_partitions>(
        "max_delegated_partitions",
        "Delegates only this many partitions, the most valuable (default: all)"),
    Member<&Options::min_nodes_per_partition>("min_nodes_per_partition",
                                              "Delegates no partition with fewer nodes"),
    Member<&Options::log_placement>("log_placement",
                                    "Prints where each node runs, and why, on standard error"),
    Member<&Options::cache_dir>(
        "cache_dir", "A folder that keeps compiled forms of models from one process to the next",
        "delegate_serialize_dir"),
    Member<&Options::cache_token>(
        "cache_token", "Any text, which keeps its entries in the cache apart from others",
        "delegate_serialize_token"),
    Member<&Options::execution_preference>(
        "execution_preference", "For vendors: low_power, fast_single_answer or sustained_speed",
        "nnapi_execution_preference"),
    Member<&Options::execution_priority>("execution_priority", "For vendors: low, medium or high",
                                         "nnapi_execution_priority"),
    Member<&Options::use_burst_mode>("use_burst_mode", "Runs a vendor's NNAPI device in bursts",
                                     "nnapi_use_burst_mode"),
    Member<&Options::allow_dynamic_dimensions>("allow_dynamic_dimensions",
                                               "Lets a vendor's compilation serve every batch size",
                                               "nnapi_allow_dynamic_dimensions"),
    Member<&Options::use_nnapi>("use_nnapi", "Adds the devices of a vendor's NNAPI library"),
    Member<&Options::nnapi_library_path>(
        "nnapi_library_path", "That library (default: the system's libneuralnetworks.so)"),
    Member<&Options::nnapi_support_library_path>("nnapi_support_library_path",
                                                 "An NNAPI support library to use instead"),
    Member<&Options::nnapi_accelerator_name>(
        "nnapi_accelerator_name",
        "The library's device that takes all it can (default: choose by cost)"),
    Member<&Options::disable_nnapi_cpu>(
        "disable_nnapi_cpu", "Leaves out nnapi-reference, unless it is named (default: true)"),
    Member<&Options::use_nnrt>("use_nnrt", "Adds the devices of a vendor's NNRT library"),
    Member<&Options::nnrt_library_path>("nnrt_library_path",
                                        "That library (default: the system's)"),
    Member<&Options::nnrt_device_name>(
        "nnrt_device_name", "The library's device that takes all it can (default: choose by cost)"),
};

}  // namespace

std::span<const OptionInfo> ListOptions() {
  static constexpr auto kInfos = [] {
    std::array<OptionInfo, std::size(kEntries)> infos;
    for (size_t i = 0; i < infos.size(); ++i) infos[i] = kEntries[i].info;
    return infos;
  }();
  return kInfos;
}

Status SetOption(Options& options, std::string_view name, std::string_view value) {
  std::vector<std::string_view> names;
  for (const Entry& entry : kEntries) {
    if (entry.info.name == name || (entry.info.alias == name && !name.empty())) {
      const Status status = entry.parse(options, value);
      if (!status) return Within(fmt::format("option {}", name), status.error());
      return {};
    }
    names.push_back(entry.info.name);
  }
  return Invalid("unknown option '{}'; the options are {}", name, fmt::join(names, ", "));
}

Result<Options> OptionsFromEnvironment() {
  constexpr const char* kVariable = "NNFERRY_OPTIONS";
  const char* text = std::getenv(kVariable);
  Options options;
  for (const std::string_view setting : SplitAt(';', text != nullptr ? text : "")) {
    const size_t equals = setting.find('=');
    if (equals == std::string_view::npos) {
      return Invalid("{}: '{}' is not NAME=VALUE", kVariable, setting);
    }
    const Status status = SetOption(options, setting.substr(0, equals), setting.substr(equals + 1));
    if (!status) return Within(kVariable, status.error());
  }
  if (!VendorCall::IsActive()) return options;
  return Options{.num_threads = options.num_threads, .low_memory = options.low_memory};
}

}  // namespace nnferry
