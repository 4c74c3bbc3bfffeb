#include <algorithm>
#include <cctype>

#include <fmt/format.h>

#include "cli/report.h"

namespace nnferry::cli {
namespace {

std::string DeviceLines(const std::vector<DeviceShare>& shares) {
  std::string text;
  for (const auto& [device, nodes, partitions] : shares) {
    text += fmt::format("device: {} ({})", device.name, device.description);
    if (shares.size() > 1)
      text += fmt::format(", {} node(s) in {} partition(s)", nodes, partitions);
    text += '\n';
  }
  return text;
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

// What a vendor offers, and what became of it, in benchmark_model's words.
std::string VendorLines(const VendorDevices& vendor, const std::vector<DeviceShare>& shares) {
  std::string api = vendor.family;
  for (char& c : api) c = static_cast<char>(std::toupper(c));
  size_t partitions = 0;
  bool has_all = true;
  for (const DeviceShare& share : shares) {
    const bool is_vendors = share.device.name.starts_with(vendor.family + ':');
    partitions += is_vendors ? share.partitions : 0;
    has_all = has_all && is_vendors;
  }
  const std::string list =
      fmt::format("INFO: {} accelerators available: [{}]\n", api, fmt::join(vendor.names, ","));
  if (partitions == 0) {
    return list + fmt::format(
                      "INFO: Though {} delegate is explicitly applied, the model graph will not be "
                      "executed by the delegate.\nINFO: `nnferry inspect` says why. A device that "
                      "is named takes all that it can.\n",
                      api);
  }
  return list +
         fmt::format("INFO: Explicitly applied {} delegate, and the model graph will be {}.\n", api,
                     has_all
                         ? "completely executed by the delegate"
                         : fmt::format("partially executed by the delegate w/ {} delegate kernels",
                                       partitions));
}

std::string PhaseLine(const Timings& times) {
  return fmt::format(
      "INFO: count={} first={:.0f} curr={:.0f} min={:.0f} max={:.0f} avg={:.6g} std={:.0f} "
      "p5={:.0f} median={:.0f} p95={:.0f}\n",
      times.count, times.first, times.last, times.min, times.max, times.mean, times.deviation,
      times.p5, times.median, times.p95);
}

// The lines that scripts around benchmark_model look for.
std::string InfoLines(const BenchReport& report) {
  std::string text;
  for (const VendorDevices& vendor : report.vendors) text += VendorLines(vendor, report.shares);
  text += PhaseLine(report.warmup) + PhaseLine(report.runs);
  text += fmt::format(
      "INFO: Inference timings in us: Init: {:.0f}, First inference: {:.0f}, "
      "Warmup (avg): {:.6g}, Inference (avg): {:.6g}\n"
      "INFO: Memory footprint delta from the start of the tool (MB): init={:.6g} overall={:.6g}\n",
      report.load, report.warmup.first, report.warmup.mean, report.runs.mean, report.load_memory,
      report.overall_memory);
  if (report.peak_memory) {
    text +=
        fmt::format("INFO: Overall peak memory footprint (MB) via periodic monitoring: {:.6g}\n",
                    *report.peak_memory);
  }
  return text;
}

std::string TensorLines(std::string_view role, const std::vector<TensorDescription>& tensors) {
  std::string text;
  for (size_t i = 0; const TensorDescription& tensor : tensors) {
    text += fmt::format("{} {} ({}): {}", role, i++, tensor.name, TypeAndShape(tensor));
    if (tensor.scales.size() == 1) {
      text += fmt::format(", scale {}, zero point {}", tensor.scales[0], tensor.zero_points[0]);
    }
    if (!tensor.dynamic_axes.empty()) {
      text += fmt::format(", any length along axis {}", fmt::join(tensor.dynamic_axes, " and "));
    }
    text += '\n';
  }
  return text;
}

std::string ToText(const Difference& difference) {
  if (!difference.failure.empty()) return "it failed: " + difference.failure;
  return fmt::format("error {:.2g}{}, tolerance {:.2g}", difference.error,
                     difference.is_relative ? "" : " step(s)", difference.tolerance);
}

}  // namespace

std::string ToText(const RunReport& report) {
  std::string text = DeviceLines(report.shares);
  if (report.rankings) return text + RankingLines(*report.rankings);
  for (size_t i = 0; i < report.outputs.size(); ++i) text += OutputLines(i, report.outputs[i]);
  return text;
}

std::string ToText(const BenchReport& report) {
  const Timings& runs = report.runs;
  return DeviceLines(report.shares) +
         fmt::format("load: {:.1f} us\nfirst run: {:.1f} us\n", report.load, report.warmup.first) +
         fmt::format(
             "{} runs: median {:.1f} us (min {:.1f}, mean {:.1f}, p95 {:.1f}, max {:.1f})\n",
             runs.count, runs.median, runs.min, runs.mean, runs.p95, runs.max) +
         InfoLines(report) + (report.layers.empty() ? "" : ProfileLines(report.layers));
}

std::string ToText(const InspectReport& report) {
  std::string text = TensorLines("input", report.inputs) + TensorLines("output", report.outputs) +
                     DeviceLines(report.shares);
  const NodePlacement* previous = nullptr;
  for (const NodePlacement& node : report.nodes) {
    if (previous == nullptr || previous->partition != node.partition) {
      text += fmt::format("\npartition {}, on {}:\n", node.partition, node.device.name);
    }
    previous = &node;
    text += fmt::format("  {:<36} {}\n", node.node, TypeAndShape(node.result));
    for (const auto& [device, reason] : node.refusals) {
      text += fmt::format("      not on {}: {}\n", device, reason);
    }
  }
  if (report.run_error) text += fmt::format("\nIt did not run: {}\n", *report.run_error);
  return text;
}

std::string ToText(const VerifyReport& report) {
  const auto& [layers, whole, first] = report.verification;
  std::string text = DeviceLines(report.shares);
  for (const Difference& layer : layers) {
    text += fmt::format("{:<8}  {:<36} {:<16} {}\n", layer.diverges() ? "DIVERGES" : "ok",
                        layer.node, layer.device, ToText(layer));
  }
  text += fmt::format("the whole model's outputs: mean {}\n", ToText(whole));
  if (!first) return text + fmt::format("all {} layers agree with the reference\n", layers.size());
  const bool is_alone = std::ranges::any_of(layers, &Difference::diverges);
  return text + fmt::format("first divergence{}: {} on {}: {}\n",
                            is_alone ? "" : ", only with the layers before it", first->node,
                            first->device, ToText(*first));
}

std::string ToText(const std::vector<DeviceDescription>& devices) {
  std::string text;
  for (const DeviceDescription& device : devices) {
    text += fmt::format("{:<12}  {}\n", device.name, device.description);
  }
  return text;
}

}  // namespace nnferry::cli
