#include "base/cgroup.h"

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <limits>
#include <sstream>

namespace nnferry {
namespace {

constexpr int kUnlimited = std::numeric_limits<int>::max();

enum class Version { kV1, kV2 };

struct Mount {
  Version version;
  std::string top_group;  // The group that appears at `folder`: in a container, not the root.
  std::string folder;
};

bool ListsCpu(const std::string& names) {
  return ("," + names + ",").find(",cpu,") != std::string::npos;
}

// A line of mountinfo is "ID PARENT DEVICE ROOT FOLDER OPTIONS [TAG...] - TYPE SOURCE OPTIONS".
std::optional<Mount> ParseCpuMount(const std::string& line) {
  std::istringstream fields(line);
  std::string skipped;
  std::string type;
  std::string options;
  Mount mount{};
  fields >> skipped >> skipped >> skipped >> mount.top_group >> mount.folder;
  while (fields >> skipped && skipped != "-") {
  }
  fields >> type >> skipped >> options;
  if (type != "cgroup2" && (type != "cgroup" || !ListsCpu(options))) return std::nullopt;
  mount.version = type == "cgroup2" ? Version::kV2 : Version::kV1;
  return mount;
}

// The lines are "ID:CONTROLLERS:GROUP", with no controllers for version 2.
std::string OwnGroup(const std::string& root, Version version) {
  std::ifstream file(root + "/proc/self/cgroup");
  std::string id;
  std::string controllers;
  std::string group;
  while (std::getline(file, id, ':') && std::getline(file, controllers, ':') &&
         std::getline(file, group)) {
    if (version == Version::kV2 ? controllers.empty() : ListsCpu(controllers)) return group;
  }
  return {};
}

int LimitIn(const std::string& folder, Version version) {
  // "No quota" is spelled "max" or -1, and neither reads as a positive number.
  int64_t quota = 0;
  int64_t period = 0;
  if (version == Version::kV2) {
    std::ifstream(folder + "/cpu.max") >> quota >> period;
  } else {
    std::ifstream(folder + "/cpu.cfs_quota_us") >> quota;
    std::ifstream(folder + "/cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) return kUnlimited;
  // Rounded down: a throttled worker holds up all the others.
  return static_cast<int>(std::clamp<int64_t>(quota / period, 1, kUnlimited));
}

int LimitAlongAncestors(const std::string& root, const Mount& mount) {
  const std::string top = mount.top_group == "/" ? "" : mount.top_group;
  const std::string group = OwnGroup(root, mount.version) + "/";
  if (!group.starts_with(top + "/")) return kUnlimited;

  const std::string below_top = group.substr(top.size());
  const std::string top_folder = root + mount.folder;
  int limit = kUnlimited;
  for (size_t end = 0; end != std::string::npos; end = below_top.find('/', end + 1)) {
    limit = std::min(limit, LimitIn(top_folder + below_top.substr(0, end), mount.version));
  }
  return limit;
}

}  // namespace

std::optional<int> CgroupProcessorLimit(const std::string& root) {
  int limit = kUnlimited;
  std::ifstream mounts(root + "/proc/self/mountinfo");
  for (std::string line; std::getline(mounts, line);) {
    if (const std::optional<Mount> mount = ParseCpuMount(line)) {
      limit = std::min(limit, LimitAlongAncestors(root, *mount));
    }
  }
  return limit == kUnlimited ? std::nullopt : std::optional(limit);
}

}  // namespace nnferry
