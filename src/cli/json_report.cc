#include <nlohmann/json.hpp>

#include "cli/report.h"

namespace nnferry::cli {
namespace {

using Json = nlohmann::ordered_json;

// Names and labels come from files, and need not be valid UTF-8.
std::string Dump(const Json& json, int indent = 2) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace) + '\n';
}

Json JsonOf(const DeviceDescription& device) {
  return {{"name", device.name}, {"type", device.type}, {"description", device.description}};
}

Json JsonOf(const OutputSummary& output) {
  return {{"name", output.name},
          {"type", NameOf(output.type)},
          {"shape", output.shape},
          {"min", output.min},
          {"max", output.max},
          {"mean", output.mean},
          {"first_values", output.first_values}};
}

Json JsonOf(const LayerTime& layer) {
  return {{"node", layer.node},        {"device", layer.device},
          {"shapes", layer.shapes},    {"kernel", layer.kernel},
          {"us", layer.seconds * 1e6}, {"roof_us", layer.roof_seconds * 1e6}};
}

Json JsonOf(const ScoredClass& entry) {
  return {{"index", entry.index}, {"label", entry.label}, {"score", entry.score}};
}

Json JsonOf(const DeviceShare& share) {
  return {{"device", share.device.name}, {"nodes", share.nodes}, {"partitions", share.partitions}};
}

Json JsonOf(const TensorDescription& tensor) {
  return {{"name", tensor.name},
          {"type", NameOf(tensor.type)},
          {"shape", tensor.shape ? Json(*tensor.shape) : Json()},
          {"dynamic_axes", tensor.dynamic_axes},
          {"scales", tensor.scales},
          {"zero_points", tensor.zero_points}};
}

Json JsonOf(const NodePlacement& node) {
  Json refusals = Json::array();
  for (const auto& [device, reason] : node.refusals) {
    refusals.push_back({{"device", device}, {"reason", reason}});
  }
  return {{"node", node.node},           {"device", node.device.name},
          {"partition", node.partition}, {"result", JsonOf(node.result)},
          {"sources", node.sources},     {"refusals", refusals}};
}

Json JsonOf(const Difference& difference) {
  return {{"node", difference.node},
          {"device", difference.device},
          {"error", difference.error},
          {"tolerance", difference.tolerance},
          {"relative", difference.is_relative},
          {"failure", difference.failure},
          {"diverges", difference.diverges()}};
}

// Of the devices that really ran: "cpu", or "nnapi:npu,cpu".
std::string NamesOf(const std::vector<DeviceShare>& shares) {
  std::string names;
  for (const DeviceShare& share : shares) names += (names.empty() ? "" : ",") + share.device.name;
  return names;
}

template <typename T>
Json JsonOf(const std::vector<T>& items) {
  Json list = Json::array();
  for (const T& item : items) list.push_back(JsonOf(item));
  return list;
}

Json JsonOf(const RunReport& report) {
  Json json = {{"device", NamesOf(report.shares)}, {"outputs", JsonOf(report.outputs)}};
  if (report.rankings) json["classes"] = JsonOf(*report.rankings);
  return json;
}

}  // namespace

std::string ToJson(const RunReport& report) { return Dump(JsonOf(report)); }

std::string ToJsonLine(const FileReport& report) {
  constexpr int kOneLine = -1;
  Json json = {{"file", report.file}};
  json.update(report.run ? JsonOf(*report.run) : Json{{"error", report.error}});
  return Dump(json, kOneLine);
}

std::string ToJson(const BenchReport& report) {
  return Dump({{"device", NamesOf(report.shares)},
               {"placement", JsonOf(report.shares)},
               {"load_us", report.load},
               {"first_run_us", report.warmup.first},
               {"warmup_runs", report.warmup.count},
               {"runs", report.runs.count},
               {"min_us", report.runs.min},
               {"median_us", report.runs.median},
               {"mean_us", report.runs.mean},
               {"p95_us", report.runs.p95},
               {"max_us", report.runs.max},
               {"load_memory_mb", report.load_memory},
               {"overall_memory_mb", report.overall_memory},
               {"peak_memory_mb", report.peak_memory ? Json(*report.peak_memory) : Json()},
               {"layers", JsonOf(report.layers)}});
}

std::string ToJson(const InspectReport& report) {
  return Dump({{"inputs", JsonOf(report.inputs)},
               {"outputs", JsonOf(report.outputs)},
               {"placement", JsonOf(report.shares)},
               {"nodes", JsonOf(report.nodes)},
               {"run_error", report.run_error ? Json(*report.run_error) : Json()}});
}

std::string ToJson(const VerifyReport& report) {
  const auto& [layers, whole, first] = report.verification;
  return Dump({{"placement", JsonOf(report.shares)},
               {"layers", JsonOf(layers)},
               {"whole", JsonOf(whole)},
               {"first_divergence", first ? JsonOf(*first) : Json()}});
}

std::string ToJson(const std::vector<DeviceDescription>& devices) {
  return Dump(Json::object({{"devices", JsonOf(devices)}}));
}

}  // namespace nnferry::cli
