#pragma once

#include <atomic>
#include <memory>
#include <span>
#include <vector>

#include "runtime/device.h"

namespace nnferry {

// The memory of one run of a program that computes in the process's own memory.
struct Frame {
  std::span<std::byte* const> tensors;  // By TensorId.
  std::byte* scratch;
  int64_t scratch_stride;
  // Set while profiling a step of several operations, which adds to each the time spent on it.
  std::atomic<int64_t>* nanoseconds = nullptr;

  std::byte* Data(TensorId id) const { return id == kNoTensor ? nullptr : tensors[id]; }
  std::byte* Scratch(int worker) const { return scratch + worker * scratch_stride; }
};

// One piece of such a program. It is immutable once it is in the program.
class Step {
 public:
  virtual ~Step() = default;
  virtual Status Run(const Frame& frame) const = 0;

  // The tensors that Run reads or writes. Only these are given memory.
  std::vector<TensorId> tensors;
  // For each worker. It starts on a cache line, and does not last from step to step.
  int64_t scratch_bytes = 0;
  int workers = 1;
  std::vector<Operation> operations;
};
using Steps = std::vector<std::unique_ptr<Step>>;

// Runs a node through its operator's plain evaluation.
std::unique_ptr<Step> MakeEvaluationStep(const Graph& graph, const Node& node);

// Says that a tensor has no memory of its own, and begins `offset` bytes into another.
struct View {
  TensorId parent = kNoTensor;
  int64_t offset = 0;
};

// Plans one arena for the steps' tensors. `views` is by TensorId, and may be shorter.
std::unique_ptr<Program> MakeHostProgram(const Graph& graph, Steps steps,
                                         std::vector<View> views = {});

}  // namespace nnferry
