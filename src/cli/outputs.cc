#include "cli/outputs.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/format.h>

#include "cli/error.h"

namespace nnferry::cli {
namespace {

double RealValue(const TensorDescription& description, const TensorView& tensor, size_t index) {
  const double stored = ElementAt(tensor, index);
  if (description.scales.empty()) return stored;
  size_t channel = 0;
  if (description.scales.size() > 1) {
    channel = index;
    for (auto axis = std::ssize(tensor.shape) - 1; axis > description.quantized_axis; --axis) {
      channel /= tensor.shape[axis];
    }
    channel %= description.scales.size();
  }
  return (stored - description.zero_points[channel]) * description.scales[channel];
}

Ranking Rank(const std::vector<double>& scores, const std::vector<std::string>& labels,
             size_t top) {
  std::vector<size_t> order(scores.size());
  std::iota(order.begin(), order.end(), 0);
  const auto key = [&](size_t i) { return std::isnan(scores[i]) ? -HUGE_VAL : scores[i]; };
  std::stable_sort(order.begin(), order.end(), [&](size_t a, size_t b) { return key(a) > key(b); });
  order.resize(std::min(top, order.size()));
  Ranking ranking;
  for (const size_t index : order) ranking.push_back({index, labels[index], scores[index]});
  return ranking;
}

[[noreturn]] void NoOutputFits(std::span<const TensorView> outputs, size_t labels) {
  std::vector<std::string> shapes;
  std::string_view hint;
  for (const TensorView& output : outputs) {
    shapes.push_back(ToString(output.shape));
    if (HoldsScores(output, labels - 1)) hint = "; if the first label is 'background', remove it";
    if (HoldsScores(output, labels + 1)) hint = "; if class 0 is 'background', add that line first";
  }
  Fail("there are {} labels, but no output has that many scores: the model gives {}{}", labels,
       fmt::join(shapes, ", "), hint);
}

}  // namespace

OutputSummary Summarize(const TensorDescription& description, const TensorView& output) {
  constexpr size_t kShown = 8;
  OutputSummary summary{.name = description.name,
                        .type = output.type,
                        .shape = {output.shape.begin(), output.shape.end()},
                        .count = ElementCount(output),
                        .min = NAN,
                        .max = NAN};
  double sum = 0;
  for (size_t i = 0; i < summary.count; ++i) {
    const double value = RealValue(description, output, i);
    if (i < kShown) summary.first_values.push_back(value);
    if (i == 0 || std::isnan(value) || value < summary.min) summary.min = value;
    if (i == 0 || std::isnan(value) || value > summary.max) summary.max = value;
    sum += value;
  }
  summary.mean = summary.count > 0 ? sum / static_cast<double>(summary.count) : NAN;
  return summary;
}

bool HoldsScores(const TensorView& output, size_t classes) {
  const auto is_classes = [&](int64_t dim) { return std::cmp_equal(dim, classes); };
  if (output.shape.size() == 2 && is_classes(output.shape[1])) return true;
  return ElementCount(output) == classes &&
         std::any_of(output.shape.begin(), output.shape.end(), is_classes);
}

std::vector<Ranking> RankClasses(std::span<const TensorDescription> descriptions,
                                 std::span<const TensorView> outputs,
                                 const std::vector<std::string>& labels, size_t top) {
  const auto output = std::find_if(outputs.begin(), outputs.end(), [&](const TensorView& tensor) {
    return HoldsScores(tensor, labels.size());
  });
  if (output == outputs.end()) NoOutputFits(outputs, labels.size());
  const TensorDescription& description = descriptions[output - outputs.begin()];

  std::vector<Ranking> rankings;
  std::vector<double> scores(labels.size());
  for (size_t next = 0; next < ElementCount(*output);) {
    for (double& score : scores) score = RealValue(description, *output, next++);
    rankings.push_back(Rank(scores, labels, top));
  }
  return rankings;
}

}  // namespace nnferry::cli
