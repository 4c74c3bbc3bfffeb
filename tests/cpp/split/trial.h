#pragma once

#include <string>
#include <vector>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "devices/cpu/cpu_device.h"
#include "runtime/execution.h"
#include "runtime/split_program.h"
#include "support/graph_builder.h"

namespace nnferry::test {

inline const std::shared_ptr<const Device>& Cpu() {
  static const std::shared_ptr<const Device> cpu = MakeCpuDevice().value();
  return cpu;
}

// The device takes all that it can, and the cpu the rest.
inline DeviceChoice Named(std::shared_ptr<const Device> device) {
  return {{std::move(device)}, {Cpu()}, Cpu()};
}

using Results = std::vector<std::vector<double>>;

// Runs a graph on seeded inputs of the shapes that it states.
class Trial {
 public:
  explicit Trial(std::shared_ptr<const Compilation> compilation)
      : graph_(compilation->graph()),
        execution_(std::move(compilation)),
        outputs_(graph_.outputs.size()) {
    std::mt19937 random(1);
    for (const TensorId id : graph_.inputs) {
      shapes_.push_back(graph_[id].shape.value());
      inputs_.push_back(
          data_.emplace_back(RandomData(graph_[id].type, shapes_.back(), random)).data());
    }
  }
  Trial(const Graph& graph, const DeviceChoice& devices, const Options& options = {})
      : Trial(Compilation::Create(graph, devices, options).value()) {}

  Status RunInPlace() {
    NNF_TRY(execution_.Prepare(shapes_));
    return execution_.Run(inputs_, outputs_);
  }

  Result<Results> Run() {
    NNF_TRY(RunInPlace());
    Results results;
    for (size_t i = 0; i < outputs_.size(); ++i) {
      const DataType type = graph_[graph_.outputs[i]].type.data_type;
      const size_t size = execution_.output_shape(i)->elements() * SizeOf(type);
      const auto* bytes = static_cast<const std::byte*>(execution_.output_data(i));
      results.push_back(Decode(type, Buffer::Borrow({bytes, size})));
    }
    return results;
  }

  Partitioning placement() const { return execution_.stages().front().program->placement(); }

  // "npu 0 1 | cpu 2"
  std::string Layout() {
    EXPECT_TRUE(execution_.Prepare(shapes_));
    std::vector<std::string> parts;
    for (const auto& [device, nodes] : placement().parts) {
      parts.push_back(fmt::format("{} {}", device->info().name, fmt::join(nodes, " ")));
    }
    return fmt::to_string(fmt::join(parts, " | "));
  }

  const Execution& execution() const { return execution_; }

 private:
  const Graph& graph_;
  Execution execution_;
  Shapes shapes_;
  std::vector<Buffer> data_;
  std::vector<const void*> inputs_;
  std::vector<void*> outputs_;
};

inline Results Uncut(const Graph& graph) { return Trial(graph, {{Cpu()}}).Run().value(); }

// Integers must be equal. Floats differ by the order of sums.
inline void ExpectSame(const Result<Results>& actual, const Results& expected) {
  ASSERT_TRUE(actual) << actual.error().message;
  ASSERT_EQ(actual->size(), expected.size());
  for (size_t i = 0; i < expected.size(); ++i) {
    EXPECT_THAT((*actual)[i], testing::Pointwise(testing::DoubleNear(1e-4), expected[i]))
        << "output " << i;
  }
}

}  // namespace nnferry::test
