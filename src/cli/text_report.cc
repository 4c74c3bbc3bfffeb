#include <fmt/core.h>

#include <algorithm>

#include "cli/report.h"

namespace nnferry::cli {
namespace {

std::string DeviceLine(const DeviceDescription& device) {
  return fmt::format("device: {} ({})\n", device.name, device.description);
}

std::string OutputLines(size_t index, const OutputSummary& output) {
  std::string text = fmt::format("output {} ({}): {} {}\n ", index, output.name,
                                 NameOf(output.type), ToString(output.shape));
  for (const double value : output.first_values) text += fmt::format(" {:.6g}", value);
  if (output.count == 0) text += " empty";
  if (output.count > output.first_values.size()) {
    text += fmt::format(" ...\n  min {:.6g}, max {:.6g}, mean {:.6g}", output.min, output.max,
                        output.mean);
  }
  return text + '\n';
}

std::string RankingLines(const std::vector<Ranking>& rankings) {
  std::string text;
  for (size_t item = 0; item < rankings.size(); ++item) {
    if (rankings.size() > 1) text += fmt::format("item {}:\n", item);
    for (const ScoredClass& entry : rankings[item]) {
      text += fmt::format("{:8.4f}  {} (class {})\n", entry.score, entry.label, entry.index);
    }
  }
  return text;
}

std::string LayerTable(std::span<const LayerTime> layers, double total) {
  std::string text = fmt::format("{:>9} {:>6} {:>6}  {:<30} {:<36} node\n", "us", "share", "roof",
                                 "kernel", "shapes");
  for (const LayerTime& layer : layers) {
    const std::string roof = layer.roof_seconds > 0
                                 ? fmt::format("{:.0f}%", 100 * layer.roof_seconds / layer.seconds)
                                 : "-";
    text += fmt::format("{:9.1f} {:5.1f}% {:>6}  {:<30} {:<36} {}\n", layer.seconds * 1e6,
                        100 * layer.seconds / total, roof, layer.kernel, layer.shapes, layer.node);
  }
  return text;
}

std::string ProfileLines(std::vector<LayerTime> layers) {
  constexpr size_t kWorstShown = 10;
  double total = 0;
  for (const LayerTime& layer : layers) total += layer.seconds;
  const std::string in_order = LayerTable(layers, total);
  std::stable_sort(layers.begin(), layers.end(), [](const LayerTime& a, const LayerTime& b) {
    return a.seconds - a.roof_seconds > b.seconds - b.roof_seconds;
  });
  layers.resize(std::min(layers.size(), kWorstShown));
  return "\nlayers, in running order:\n" + in_order + "\nmost time lost to the roof:\n" +
         LayerTable(layers, total);
}

}  // namespace

std::string ToText(const RunReport& report) {
  std::string text = DeviceLine(report.device);
  if (report.rankings) return text + RankingLines(*report.rankings);
  for (size_t i = 0; i < report.outputs.size(); ++i) text += OutputLines(i, report.outputs[i]);
  return text;
}

std::string ToText(const BenchReport& report) {
  const Timings& runs = report.runs;
  return DeviceLine(report.device) +
         fmt::format("load: {:.1f} us\nfirst run: {:.1f} us\n", report.load, report.first_run) +
         fmt::format(
             "{} runs: median {:.1f} us (min {:.1f}, mean {:.1f}, p95 {:.1f}, max {:.1f})\n",
             runs.count, runs.median, runs.min, runs.mean, runs.p95, runs.max) +
         (report.layers.empty() ? "" : ProfileLines(report.layers));
}

std::string ToText(const std::vector<DeviceDescription>& devices) {
  std::string text;
  for (const DeviceDescription& device : devices) {
    text += fmt::format("{:<12}  {}\n", device.name, device.description);
  }
  return text;
}

}  // namespace nnferry::cli
