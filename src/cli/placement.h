#pragma once

#include <span>
#include <vector>

#include "nnferry/model.h"

namespace nnferry::cli {

// How much of a model a device really runs.
struct DeviceShare {
  DeviceDescription device;
  size_t nodes = 0;
  size_t partitions = 0;
};

// In the order in which they first run. A model without nodes counts as its chosen device's.
std::vector<DeviceShare> SharesOf(const Model& model, std::span<const NodePlacement> nodes);

// Nodes that one device turned down for one reason.
struct RefusalGroup {
  RefusalDescription refusal;
  std::vector<std::string> nodes;
};

std::vector<RefusalGroup> GroupRefusals(std::span<const NodePlacement> nodes);

// "float32 [1, 224, 224, 3]"
std::string TypeAndShape(const TensorDescription& tensor);

}  // namespace nnferry::cli
