#include "runtime/timed_device.h"

#include <algorithm>
#include <chrono>

#include "ops/conv.h"
#include "runtime/weight_cache.h"

namespace nnferry {
namespace {

// A 1 by 1 convolution of a square image, which no device can shorten by algebra.
Graph Probe(bool is_integer, int64_t side, int64_t channels) {
  const TensorType type = is_integer ? TensorType::Quantized(DataType::kUint8, 1, 0) : TensorType();
  const Tensor image{.type = type, .shape = Shape{1, side, side, channels}};
  // As floats too, these bytes are ordinary numbers.
  const std::vector<uint8_t> weights(channels * channels * type.element_size(), 0x3c);
  Graph graph;
  graph.inputs = {graph.Add(image)};
  graph.outputs = {graph.Add(image)};
  if (is_integer) graph[graph.outputs[0]].type.quantization.scales = {256};
  const TensorId filter =
      graph.AddConstant(type, {channels, 1, 1, channels}, Buffer::CopyOf(weights));
  graph.nodes.push_back({std::make_shared<Conv>(Window()),
                         {graph.inputs[0], filter, kNoTensor},
                         graph.outputs,
                         "a probe of the device's speed"});
  return graph;
}

struct Timing {
  Work work;
  double seconds;
};

Result<Timing> Time(const Device& device, const Graph& probe) {
  constexpr int kMostRuns = 7;
  constexpr double kMostSeconds = 0.02;
  NNF_TRY(device.Accepts(probe, probe.nodes[0]));
  WeightCache weights;
  const std::unique_ptr<Program> program = NNF_TRY(device.Compile(probe, {}, weights));
  const std::unique_ptr<Runner> runner = NNF_TRY(program->NewRunner());
  std::vector<std::byte> input(probe[probe.inputs[0]].byte_size());
  std::vector<std::byte> output(input.size());
  const void* const inputs[] = {input.data()};
  void* const outputs[] = {output.data()};
  NNF_TRY(runner->Run(inputs, outputs));
  std::vector<double> times;
  for (double total = 0; times.size() < kMostRuns && total < kMostSeconds; total += times.back()) {
    const auto start = std::chrono::steady_clock::now();
    NNF_TRY(runner->Run(inputs, outputs));
    times.push_back(
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  std::ranges::sort(times);
  return Timing{WorkOf(probe, probe.nodes[0]), times[times.size() / 2]};
}

}  // namespace

const TimedDevice::Speed& TimedDevice::speed() const {
  std::call_once(timed_, [this] {
    for (const bool is_integer : {false, true}) {
      const Result<Timing> empty = Time(*this, Probe(is_integer, 1, 4));
      const Result<Timing> wide = Time(*this, Probe(is_integer, 256, 4));
      const Result<Timing> deep = Time(*this, Probe(is_integer, 24, 512));
      if (!empty || !wide || !deep) continue;
      Overhead& overhead = speed_.overhead;
      overhead.launch_seconds = std::max(overhead.launch_seconds, empty->seconds);
      overhead.seconds_per_byte =
          std::max(overhead.seconds_per_byte, (wide->seconds - empty->seconds) / wide->work.bytes);
      // A difference of two times is mostly noise when it is a small part of them.
      const double computing = std::max(deep->seconds - empty->seconds, deep->seconds / 10);
      (is_integer ? speed_.integer_multiply_add_seconds : speed_.float_multiply_add_seconds) =
          computing / deep->work.multiply_adds;
    }
  });
  return speed_;
}

Result<Cost> TimedDevice::Estimate(const Graph& graph, const Node& node) const {
  // Beside its arithmetic, a device's own memory is taken to move a byte in the time of this many
  // float multiply-adds, or four times as many integer ones.
  constexpr double kMultiplyAddsPerByte = 2;
  // No device starts a node for less, and without it many tiny nodes would seem worth moving.
  constexpr double kSecondsToStart = 2e-7;
  NNF_TRY(Accepts(graph, node));
  const Work work = WorkOf(graph, node);
  const bool is_integer = graph[node.outputs[0]].type.is_quantized();
  const double each =
      is_integer ? speed().integer_multiply_add_seconds : speed().float_multiply_add_seconds;
  if (each == 0) {
    return Unsupported("its speed could not be measured, so it is used only when it is named");
  }
  const double moving = work.bytes * kMultiplyAddsPerByte * (is_integer ? 4 : 1);
  return Cost{kSecondsToStart + each * (work.multiply_adds + moving)};
}

}  // namespace nnferry
