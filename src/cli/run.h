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

// Describes a model's runs, by the labels that were given, or else by those that it carries.
class Reporter {
 public:
  Reporter(const std::string& path, Model model, const RunArguments& arguments);

  RunReport Describe(const Instance& instance) const;

 private:
  using Labels = std::optional<std::vector<std::string>>;

  std::optional<std::vector<Ranking>> Rank(std::span<const TensorView> outputs) const;

  Model model_;
  int top_;
  Labels given_labels_;
  std::vector<Labels> own_labels_;  // For each output.
};

// As FOLDER/0.npy, FOLDER/1.npy...
void SaveNpyFiles(const std::string& folder, std::span<const TensorView> outputs);

RunReport Run(const ModelArguments& model_arguments, const RunArguments& arguments);

}  // namespace nnferry::cli
