#pragma once

#include <cstddef>
#include <vector>

#include "cli/run.h"

namespace nnferry::cli {

// The names and defaults are those of LiteRT's benchmark_model.
struct BenchArguments {
  int num_runs = 50;
  double min_secs = 1;
  double max_secs = 150;
  int warmup_runs = 1;
  double warmup_min_secs = 0.5;
  bool enable_op_profiling = false;
};

// In microseconds, as are the report's other times.
struct Timings {
  size_t count;
  double min;
  double median;
  double mean;
  double p95;
  double max;
};

struct BenchReport {
  DeviceDescription device;
  double load;
  double first_run;
  size_t warmup_runs;  // The first run among them.
  Timings runs;
  std::vector<LayerTime> layers;  // In running order, with median times in seconds.
};

BenchReport Bench(const ModelArguments& model_arguments, const BenchArguments& arguments);

}  // namespace nnferry::cli
