#include "cli/bench.h"

#include <sys/resource.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <numeric>
#include <thread>

#include "cli/error.h"
#include "cli/files.h"
#include "cli/progress.h"

namespace nnferry::cli {
namespace {

using Clock = std::chrono::steady_clock;

double MicrosecondsSince(Clock::time_point start) {
  return std::chrono::duration<double, std::micro>(Clock::now() - start).count();
}

double PeakMebibytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<double>(usage.ru_maxrss) / 1024;
}

struct Phase {
  std::string_view name;
  int runs;
  double min_secs;
};

// Runs once, and then until both the count and the least time are reached, or the most time is.
std::vector<double> TimeRuns(Instance& instance, std::span<const TensorView> inputs,
                             const Phase& phase, const BenchArguments& arguments) {
  std::vector<double> times;
  Progress progress(phase.name);
  const Clock::time_point phase_start = Clock::now();
  const auto elapsed = [&] { return MicrosecondsSince(phase_start) / 1e6; };
  const auto part = [](double done, double wanted) { return done < wanted ? done / wanted : 1; };
  for (double done = 0; done < 1;) {
    const Clock::time_point start = Clock::now();
    Check(instance.Run(inputs));
    times.push_back(MicrosecondsSince(start));

    const auto runs = static_cast<double>(times.size());
    const double pause = arguments.run_frequency > 0 ? runs / arguments.run_frequency - elapsed()
                                                     : arguments.run_delay;
    if (pause > 0) {
      std::this_thread::sleep_for(
          std::chrono::duration<double>(std::min(pause, arguments.max_secs)));
    }
    const double seconds = elapsed();
    done = std::max(std::min(part(runs, phase.runs), part(seconds, phase.min_secs)),
                    part(seconds, arguments.max_secs));
    progress.Update(seconds, times.size(), done);
  }
  return times;
}

Timings Summarize(std::vector<double> times) {
  const size_t count = times.size();
  Timings timings{.count = count, .first = times.front(), .last = times.back()};
  std::sort(times.begin(), times.end());
  timings.min = times.front();
  timings.p5 = times[(count * 5 - 1) / 100];
  timings.median = (times[(count - 1) / 2] + times[count / 2]) / 2;
  timings.p95 = times[(count * 95 - 1) / 100];
  timings.max = times.back();
  timings.mean = std::accumulate(times.begin(), times.end(), 0.0) / static_cast<double>(count);
  double squares = 0;
  for (const double time : times) squares += (time - timings.mean) * (time - timings.mean);
  timings.deviation = std::sqrt(squares / static_cast<double>(count));
  return timings;
}

std::vector<VendorDevices> ListVendors(const std::vector<std::string>& families,
                                       const Settings& settings) {
  std::vector<VendorDevices> vendors;
  for (const std::string& family : families) {
    std::vector<std::string>& names = vendors.emplace_back(VendorDevices{family}).names;
    for (const DeviceDescription& device : Check(DescribeDevices(settings))) {
      if (device.name.starts_with(family + ':'))
        names.push_back(device.name.substr(family.size() + 1));
    }
  }
  return vendors;
}

void SaveOutputs(const std::string& path, std::span<const TensorView> outputs) {
  std::string bytes;
  for (const TensorView& output : outputs)
    bytes.append(output.as<char>().data(), output.bytes.size());
  WriteFile(path, std::move(bytes));
}

}  // namespace

// In runs of its own, so that the clock's cost stays out of the model's time.
std::vector<LayerTime> ProfileLayers(Instance& instance, std::span<const TensorView> inputs,
                                     size_t runs) {
  std::vector<LayerTime> layers = Check(instance.RunProfiled(inputs));
  std::vector<std::vector<double>> times(layers.size());
  Progress progress("profiling");
  const Clock::time_point start = Clock::now();
  for (size_t run = 1; run <= runs; ++run) {
    const std::vector<LayerTime> latest = Check(instance.RunProfiled(inputs));
    if (latest.size() != layers.size()) Fail("the model's layers change from run to run");
    for (size_t i = 0; i < layers.size(); ++i) times[i].push_back(latest[i].seconds);
    progress.Update(MicrosecondsSince(start) / 1e6, run,
                    static_cast<double>(run) / static_cast<double>(runs));
  }
  for (size_t i = 0; i < layers.size(); ++i) layers[i].seconds = Summarize(times[i]).median;
  return layers;
}

BenchReport Bench(const ModelArguments& model_arguments, const BenchArguments& arguments) {
  const double memory_before = PeakMebibytes();
  const Clock::time_point start = Clock::now();
  const Model model = Check(Model::Load(model_arguments.path, model_arguments.settings));
  Instance instance = Check(model.NewInstance());
  BenchReport report{.load = MicrosecondsSince(start),
                     .load_memory = PeakMebibytes() - memory_before};

  const std::vector<Array> arrays =
      LoadInputLayers(model, instance, model_arguments.inputs, arguments.input_layers);
  const std::vector<TensorView> inputs = ViewsOf(arrays);
  report.warmup = Summarize(
      TimeRuns(instance, inputs, {"warming up", arguments.warmup_runs, arguments.warmup_min_secs},
               arguments));
  report.runs = Summarize(
      TimeRuns(instance, inputs, {"timing", arguments.num_runs, arguments.min_secs}, arguments));
  report.overall_memory = PeakMebibytes() - memory_before;
  if (arguments.report_peak_memory_footprint) report.peak_memory = PeakMebibytes();
  if (!arguments.output_filepath.empty())
    SaveOutputs(arguments.output_filepath, instance.outputs());
  if (arguments.enable_op_profiling) {
    report.layers =
        ProfileLayers(instance, inputs, std::min<size_t>(report.runs.count, arguments.num_runs));
  }
  report.shares = SharesOf(model, Check(instance.Placement()));
  report.vendors = ListVendors(arguments.vendors, model_arguments.settings);
  return report;
}

}  // namespace nnferry::cli
