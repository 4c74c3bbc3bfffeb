#pragma once

#include <string>
#include <vector>

#include "runtime/dataflow.h"
#include "runtime/device.h"

namespace nnferry {

// Why a node is not on a device that might have had it.
struct Refusal {
  const Device* device;
  std::string reason;
};

struct Partitioning {
  struct Part {
    const Device* device;
    NodeList nodes;
  };
  std::vector<Part> parts;                     // In running order.
  std::vector<std::vector<Refusal>> refusals;  // By node.
};

// Gives each node of a specialised graph a device. A node that none takes is an error.
Result<Partitioning> PartitionGraph(const Graph& graph, const DeviceChoice& devices,
                                    const Options& options);

// Applies max_delegated_partitions and min_nodes_per_partition. For each partition it gives the
// reason why it is not delegated, or nothing.
struct PartitionWorth {
  size_t nodes;
  double value;
};
std::vector<std::string> ApplyLimits(std::span<const PartitionWorth> partitions,
                                     const Options& options);

// A line for each partition and for each refusal.
std::vector<std::string> DescribePartitioning(const Graph& graph, const Partitioning& partitioning);

// For log_placement, which speaks whatever NNFERRY_LOG is.
void LogPlacement(const std::string& line);

}  // namespace nnferry
