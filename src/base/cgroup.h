#pragma once

#include <optional>
#include <string>

namespace nnferry {

// The whole processors, at least one, that the tightest quota on this process's control groups and
// their ancestors pays for. Empty if there is no quota. /proc and /sys are sought under `root`.
std::optional<int> CgroupProcessorLimit(const std::string& root = "");

}  // namespace nnferry
