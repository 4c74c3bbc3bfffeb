#pragma once

#include <string>
#include <vector>

#include "nnferry/settings.h"

namespace nnferry::cli {

// Turns benchmark_model's flags for delegates into settings, and leaves the other settings alone.
// `flags` are in the order of the command line, which decides who chooses nodes first. It gives
// the vendors' families that are in use, and throws UsageError.
std::vector<std::string> TranslateDelegateFlags(Settings& flags);

// The flags among those that are not options of the library's.
std::vector<OptionDescription> DelegateFlags();

}  // namespace nnferry::cli
