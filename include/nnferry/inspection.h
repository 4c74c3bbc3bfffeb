#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "nnferry/settings.h"
#include "nnferry/tensor_description.h"

// What an Instance can tell of how it runs its model.
namespace nnferry {

// One layer of a profiled run: a node of the model, with any that were fused into it. A device that
// does not time its layers has one for each partition, under its first node.
struct LayerTime {
  std::string node;
  std::string shapes;
  std::string kernel;
  double seconds = 0;
  // What its multiply-adds, or else its bytes, would take at the device's measured best. Zero if
  // the device does not say.
  double roof_seconds = 0;
  std::string device;
};

// Why a node is not on a device that might have had it.
struct RefusalDescription {
  std::string device;
  std::string reason;
};

// A node of the model that is left once constants are folded.
struct NodePlacement {
  std::string node;
  DeviceDescription device;
  size_t partition = 0;  // They are numbered in running order.
  std::vector<RefusalDescription> refusals;
  TensorDescription result;          // Its first.
  std::vector<size_t> sources;       // The earlier nodes that it reads, by their place in the list.
  std::vector<size_t> model_inputs;  // Those that it reads.
  std::vector<size_t> model_outputs;  // Those that it writes.
};

// How far a device's result is from the reference's.
struct Difference {
  std::string node;
  std::string device;
  // For floats, a fraction of the size of the reference's values; otherwise in stored steps.
  double error = 0;
  double tolerance = 0;
  bool is_relative = false;
  std::string failure;  // Why the device gave no result.

  bool diverges() const { return !failure.empty() || error > tolerance; }
};

struct Verification {
  // Each node's greatest error when it runs alone, on the reference's values of its inputs.
  std::vector<Difference> layers;
  // The mean error of the outputs of a whole run, in which errors add up and layers are fused.
  Difference whole;
  // The first of `layers` that diverges. If only `whole` does, the node at which that begins.
  std::optional<Difference> first_divergence;
};

}  // namespace nnferry
