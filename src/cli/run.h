#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/inputs.h"
#include "cli/outputs.h"
#include "cli/placement.h"

namespace nnferry::cli {

struct ModelArguments {
  std::string path;
  Settings settings;
  InputArguments inputs;
};

struct RunArguments {
  std::optional<std::string> output_folder;
  std::optional<std::string> labels;
  int top = 5;
};

struct RunReport {
  std::vector<DeviceShare> shares;
  std::vector<OutputSummary> outputs;
  std::optional<std::vector<Ranking>> rankings;  // With labels.
};

RunReport Run(const ModelArguments& model_arguments, const RunArguments& arguments);

}  // namespace nnferry::cli
