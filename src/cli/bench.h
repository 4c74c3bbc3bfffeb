#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "cli/input_layers.h"
#include "cli/run.h"

namespace nnferry::cli {

// The names and defaults are those of LiteRT's benchmark_model.
struct BenchArguments {
  int num_runs = 50;
  double min_secs = 1;
  double max_secs = 150;
  int warmup_runs = 1;
  double warmup_min_secs = 0.5;
  double run_delay = -1;
  double run_frequency = -1;
  bool enable_op_profiling = false;
  bool report_peak_memory_footprint = false;
  std::string output_filepath;
  InputLayerFlags input_layers;
  std::vector<std::string> vendors;  // The families whose devices to list: "nnapi", "nnrt".
};

// In microseconds, as are the report's other times.
struct Timings {
  size_t count;
  double first;
  double last;
  double min;
  double p5;
  double median;
  double mean;
  double p95;
  double max;
  double deviation;
};

struct VendorDevices {
  std::string family;
  std::vector<std::string> names;  // As the vendor gives them.
};

struct BenchReport {
  std::vector<DeviceShare> shares;
  std::vector<VendorDevices> vendors;
  double load;
  Timings warmup;
  Timings runs;
  // The growth of the process's peak resident memory, in MiB, and that peak itself.
  double load_memory;
  double overall_memory;
  std::optional<double> peak_memory;
  std::vector<LayerTime> layers;
};

BenchReport Bench(const ModelArguments& model_arguments, const BenchArguments& arguments);

// In running order, with median times.
std::vector<LayerTime> ProfileLayers(Instance& instance, std::span<const TensorView> inputs,
                                     size_t runs);

}  // namespace nnferry::cli
