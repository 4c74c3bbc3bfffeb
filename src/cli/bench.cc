#include "cli/bench.h"

#include <algorithm>
#include <chrono>
#include <numeric>

#include "cli/error.h"

namespace nnferry::cli {
namespace {

using Clock = std::chrono::steady_clock;

double MicrosecondsSince(Clock::time_point start) {
  return std::chrono::duration<double, std::micro>(Clock::now() - start).count();
}

struct Phase {
  int runs;
  double min_secs;
  double max_secs;
};

// Runs once, and then until both the count and the least time are reached, or the most time is.
std::vector<double> TimeRuns(Instance& instance, std::span<const TensorView> inputs,
                             const Phase& phase) {
  std::vector<double> times;
  const Clock::time_point phase_start = Clock::now();
  double seconds = 0;
  do {
    const Clock::time_point start = Clock::now();
    Check(instance.Run(inputs));
    times.push_back(MicrosecondsSince(start));
    seconds = MicrosecondsSince(phase_start) / 1e6;
  } while ((std::ssize(times) < phase.runs || seconds < phase.min_secs) &&
           seconds < phase.max_secs);
  return times;
}

Timings Summarize(std::vector<double> times) {
  std::sort(times.begin(), times.end());
  const size_t count = times.size();
  return {.count = count,
          .min = times.front(),
          .median = (times[(count - 1) / 2] + times[count / 2]) / 2,
          .mean = std::accumulate(times.begin(), times.end(), 0.0) / static_cast<double>(count),
          .p95 = times[(count * 95 - 1) / 100],
          .max = times.back()};
}

// In runs of its own, so that the clock's cost stays out of the model's time.
std::vector<LayerTime> ProfileLayers(Instance& instance, std::span<const TensorView> inputs,
                                     size_t runs) {
  std::vector<LayerTime> layers = Check(instance.RunProfiled(inputs));
  std::vector<std::vector<double>> times(layers.size());
  for (size_t run = 0; run < runs; ++run) {
    const std::vector<LayerTime> latest = Check(instance.RunProfiled(inputs));
    if (latest.size() != layers.size()) Fail("the model's layers change from run to run");
    for (size_t i = 0; i < layers.size(); ++i) times[i].push_back(latest[i].seconds);
  }
  for (size_t i = 0; i < layers.size(); ++i) layers[i].seconds = Summarize(times[i]).median;
  return layers;
}

}  // namespace

BenchReport Bench(const ModelArguments& model_arguments, const BenchArguments& arguments) {
  const Clock::time_point start = Clock::now();
  const Model model = Check(Model::Load(model_arguments.path, model_arguments.settings));
  Instance instance = Check(model.NewInstance());
  const double load = MicrosecondsSince(start);

  const std::vector<Array> arrays =
      LoadInputs(model.inputs(), model_arguments.inputs, MissingInputs::kGenerate);
  const std::vector<TensorView> inputs = ViewsOf(arrays);
  const std::vector<double> warmup = TimeRuns(
      instance, inputs, {arguments.warmup_runs, arguments.warmup_min_secs, arguments.max_secs});
  const Timings runs = Summarize(
      TimeRuns(instance, inputs, {arguments.num_runs, arguments.min_secs, arguments.max_secs}));
  BenchReport report{model.device(), load, warmup.front(), warmup.size(), runs};
  if (arguments.enable_op_profiling) {
    report.layers =
        ProfileLayers(instance, inputs, std::min<size_t>(runs.count, arguments.num_runs));
  }
  return report;
}

}  // namespace nnferry::cli
