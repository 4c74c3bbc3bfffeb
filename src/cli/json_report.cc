#include <nlohmann/json.hpp>

#include "cli/report.h"

namespace nnferry::cli {
namespace {

using Json = nlohmann::ordered_json;

// Names and labels come from files, and need not be valid UTF-8.
std::string Dump(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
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
  return {{"node", layer.node},
          {"shapes", layer.shapes},
          {"kernel", layer.kernel},
          {"us", layer.seconds * 1e6},
          {"roof_us", layer.roof_seconds * 1e6}};
}

Json JsonOf(const ScoredClass& entry) {
  return {{"index", entry.index}, {"label", entry.label}, {"score", entry.score}};
}

template <typename T>
Json JsonOf(const std::vector<T>& items) {
  Json list = Json::array();
  for (const T& item : items) list.push_back(JsonOf(item));
  return list;
}

}  // namespace

std::string ToJson(const RunReport& report) {
  Json json = {{"device", report.device.name}, {"outputs", JsonOf(report.outputs)}};
  if (report.rankings) json["classes"] = JsonOf(*report.rankings);
  return Dump(json);
}

std::string ToJson(const BenchReport& report) {
  return Dump({{"device", report.device.name},
               {"load_us", report.load},
               {"first_run_us", report.first_run},
               {"warmup_runs", report.warmup_runs},
               {"runs", report.runs.count},
               {"min_us", report.runs.min},
               {"median_us", report.runs.median},
               {"mean_us", report.runs.mean},
               {"p95_us", report.runs.p95},
               {"max_us", report.runs.max},
               {"layers", JsonOf(report.layers)}});
}

std::string ToJson(const std::vector<DeviceDescription>& devices) {
  return Dump(Json::object({{"devices", JsonOf(devices)}}));
}

}  // namespace nnferry::cli
