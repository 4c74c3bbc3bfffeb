#include "runtime/options.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <iterator>
#include <vector>

#include <fmt/format.h>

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

Status ParseThreads(Options& options, std::string_view text) {
  int count = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, count);
  // LiteRT's users write -1 for the default.
  if (error != std::errc() || stop != end || count < -1 || count > kMaxThreads) {
    return Invalid("'{}' is not a number from 1 to {}, or 0 for the default", text, kMaxThreads);
  }
  options.num_threads = std::max(count, 0);
  return {};
}

template <auto kMember>
Status ParseMember(Options& options, std::string_view text) {
  return Parse(text, options.*kMember);
}

struct Entry {
  OptionInfo info;
  Status (*parse)(Options&, std::string_view);
};

constexpr Entry kEntries[] = {
    {{"device", "The device that runs the model (default: cpu)"}, ParseMember<&Options::device>},
    {{"num_threads", "The most threads that one run uses (default: the available processors)"},
     ParseThreads},
    {{"allow_fp16", "Lets a device compute float32 models in float16: true or false"},
     ParseMember<&Options::allow_fp16>},
    {{"low_memory", "Forgoes faster kernels whose weights take more memory: true or false"},
     ParseMember<&Options::low_memory>},
    {{"require_full_delegation", "Fails rather than leave a node to the host: true or false"},
     ParseMember<&Options::require_full_delegation>},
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
    if (entry.info.name == name) {
      const Status status = entry.parse(options, value);
      if (!status) return Within(fmt::format("option {}", name), status.error());
      return {};
    }
    names.push_back(entry.info.name);
  }
  return Invalid("unknown option '{}'; the options are {}", name, fmt::join(names, ", "));
}

}  // namespace nnferry
