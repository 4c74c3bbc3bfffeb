#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/run.h"

namespace nnferry::cli {

struct InspectReport {
  std::string model;
  std::vector<TensorDescription> inputs;
  std::vector<TensorDescription> outputs;
  std::vector<DeviceShare> shares;
  std::vector<NodePlacement> nodes;
  std::vector<LayerTime> layers;  // Timed only for a page.
  // Why the model did not run. Stages that wait for values from that run are then missing.
  std::optional<std::string> run_error;
};

// Runs the model, since a partition may yet move then, and writes the page if it has a path.
InspectReport Inspect(const ModelArguments& model_arguments,
                      const std::optional<std::string>& html_path);

struct VerifyReport {
  std::vector<DeviceShare> shares;
  Verification verification;
};

VerifyReport Verify(const ModelArguments& model_arguments, std::optional<double> tolerance);

}  // namespace nnferry::cli
