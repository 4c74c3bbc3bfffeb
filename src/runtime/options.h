#pragma once

#include <span>
#include <string>
#include <string_view>

#include "base/error.h"

namespace nnferry {

// What the command, the delegate and the C++ API let users set, by name, through SetOption.
struct Options {
  std::string device = "cpu";
  int num_threads = 0;  // 0 means AvailableProcessors().
  bool allow_fp16 = false;
  bool low_memory = false;
  bool require_full_delegation = false;
};

struct OptionInfo {
  std::string_view name;
  std::string_view help;
};

std::span<const OptionInfo> ListOptions();

// An unknown name or value is an error that lists the valid ones.
Status SetOption(Options& options, std::string_view name, std::string_view value);

}  // namespace nnferry
