#include "cli/placement.h"

#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "cli/array.h"

namespace nnferry::cli {

std::vector<DeviceShare> SharesOf(const Model& model, std::span<const NodePlacement> nodes) {
  std::vector<DeviceShare> shares;
  for (size_t i = 0; i < nodes.size(); ++i) {
    auto share = std::ranges::find(shares, nodes[i].device.name,
                                   [](const DeviceShare& known) { return known.device.name; });
    if (share == shares.end()) share = shares.insert(share, {nodes[i].device});
    ++share->nodes;
    if (i == 0 || nodes[i].partition != nodes[i - 1].partition) ++share->partitions;
  }
  if (shares.empty()) shares.push_back({model.device()});
  return shares;
}

std::vector<RefusalGroup> GroupRefusals(std::span<const NodePlacement> nodes) {
  std::vector<RefusalGroup> groups;
  std::map<std::pair<std::string, std::string>, size_t> places;
  for (const NodePlacement& node : nodes) {
    for (const RefusalDescription& refusal : node.refusals) {
      const auto [place, is_new] =
          places.try_emplace({refusal.device, refusal.reason}, groups.size());
      if (is_new) groups.push_back({refusal});
      groups[place->second].nodes.push_back(node.node);
    }
  }
  return groups;
}

std::string TypeAndShape(const TensorDescription& tensor) {
  return fmt::format("{} {}", NameOf(tensor.type),
                     tensor.shape ? ToString(*tensor.shape) : "of a shape known only at run time");
}

}  // namespace nnferry::cli
