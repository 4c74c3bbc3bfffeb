#pragma once

#include <atomic>
#include <cstring>
#include <functional>
#include <set>

#include "devices/reference/reference_device.h"
#include "runtime/weight_cache.h"
#include "split/trial.h"

namespace nnferry::test {

// The reference's answers, with the support, costs and failures that a test sets.
class FakeDevice final : public Device {
 public:
  explicit FakeDevice(std::string name = "npu",
                      DeviceInfo::Type type = DeviceInfo::Type::kAccelerator)
      : details{std::move(name), type} {}

  const DeviceInfo& info() const override { return details; }
  Overhead overhead() const override { return costs; }

  Result<Cost> Estimate(const Graph& graph, const Node& node) const override {
    if (refuses(node)) return Unsupported("it is refused");
    return Cost{slowness(node) * Cpu()->Estimate(graph, node)->seconds};
  }

  Result<std::unique_ptr<Program>> Compile(Graph graph, const Options& options,
                                           WeightCache& weights) const override {
    const int number = ++compilations;
    if (failing_compilations.contains(number)) return Unsupported("no room");
    auto program = std::make_unique<FakeProgram>(*this, number, graph);
    program->real = NNF_TRY(MakeReferenceDevice()->Compile(std::move(graph), options, weights));
    return program;
  }

  DeviceInfo details;
  Overhead costs;
  std::function<bool(const Node&)> refuses = [](const Node&) { return false; };
  std::function<double(const Node&)> slowness = [](const Node&) { return 1; };  // To the cpu's.
  // Programs are numbered from 1.
  std::set<int> failing_compilations;
  std::set<int> failing_starts;
  std::set<int> failing_runs;
  ErrorCode failure_code = ErrorCode::kInternal;
  // May change a program's first output, which is float32.
  std::function<void(const Graph&, std::span<float>)> tamper;

  mutable std::atomic<int> compilations = 0;
  mutable std::atomic<int> runs = 0;

 private:
  struct FakeProgram final : Program {
    FakeProgram(const FakeDevice& device, int number, Graph graph)
        : device(device), number(number), graph(std::move(graph)) {}

    Result<std::unique_ptr<Runner>> NewRunner() const override {
      if (device.failing_starts.contains(number)) return Unsupported("no memory");
      return std::make_unique<FakeRunner>(*this, NNF_TRY(real->NewRunner()));
    }

    const FakeDevice& device;
    int number;
    Graph graph;
    std::unique_ptr<Program> real;
  };

  struct FakeRunner final : Runner {
    FakeRunner(const FakeProgram& program, std::unique_ptr<Runner> real)
        : program(program), real(std::move(real)) {}

    Status Run(std::span<const void* const> inputs, std::span<void* const> outputs,
               Profile* /*profile*/) override {
      const FakeDevice& device = program.device;
      const size_t bytes = program.graph[program.graph.outputs[0]].byte_size();
      ++device.runs;
      if (device.failing_runs.contains(program.number)) {
        std::memset(outputs[0], 0x55, bytes);
        return Failure(Error{device.failure_code, "the device is lost"});
      }
      NNF_TRY(real->Run(inputs, outputs));
      if (device.tamper) {
        device.tamper(program.graph, {static_cast<float*>(outputs[0]), bytes / sizeof(float)});
      }
      return {};
    }

    const FakeProgram& program;
    std::unique_ptr<Runner> real;
  };
};

}  // namespace nnferry::test
