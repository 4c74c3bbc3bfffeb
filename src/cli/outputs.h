#pragma once

#include <span>
#include <string>
#include <vector>

#include "cli/array.h"
#include "nnferry/model.h"

// What people want to know of a model's outputs. All values are real: dequantised.
namespace nnferry::cli {

struct OutputSummary {
  std::string name;
  DataType type;
  Dims shape;
  size_t count;
  std::vector<double> first_values;
  double min;  // These three are NaN if an element is, or there is none.
  double max;
  double mean;
};

OutputSummary Summarize(const TensorDescription& description, const TensorView& output);

struct ScoredClass {
  size_t index;
  std::string label;
  double score;
};
using Ranking = std::vector<ScoredClass>;

// Whether its last axis has one score for each class.
bool HoldsScores(const TensorView& output, size_t classes);

// The best classes of each item of the batch, in the first output that has a score for each label.
std::vector<Ranking> RankClasses(std::span<const TensorDescription> descriptions,
                                 std::span<const TensorView> outputs,
                                 const std::vector<std::string>& labels, size_t top);

}  // namespace nnferry::cli
