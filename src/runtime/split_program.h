#pragma once

#include <atomic>
#include <deque>
#include <memory>
#include <mutex>
#include <vector>

#include "runtime/partitioner.h"
#include "runtime/target.h"

namespace nnferry {

// A specialised graph, as one program for each partition. A partition that fails on its device
// moves to the fallback, for every runner and for good, and the others stay where they are.
class SplitProgram final : public Program {
 public:
  // `target` outlives the program.
  static Result<std::unique_ptr<SplitProgram>> Create(Graph graph, Target& target);

  Result<std::unique_ptr<Runner>> NewRunner() const override;

  const Graph& graph() const { return graph_; }
  // Where the nodes run now.
  Partitioning placement() const;

 private:
  class SplitRunner;

  struct Part {
    Part(const Partitioning::Part& placed, Boundary boundary)
        : device(placed.device), nodes(placed.nodes), boundary(std::move(boundary)) {}

    const Device* device;
    const NodeList& nodes;
    Boundary boundary;
    std::unique_ptr<Program> program;  // Null if it did not compile.
    // These two are written under the mutex, and never again once the part has moved.
    std::unique_ptr<Program> fallback;
    std::string failure;
    std::atomic<bool> has_moved = false;
  };

  SplitProgram(Graph graph, Partitioning partitioning, Target& target);

  Status Compile(Part& part);
  void PlanCrossings();
  Result<std::unique_ptr<Program>> CompileOn(const Device& device, const Part& part) const;
  std::string NameOf(const Part& part) const;

  // Gives back the error if the part has nowhere else to go.
  Result<const Program*> FallbackFor(Part& part, const Error& error) const;
  void Move(Part& part, std::string_view step, const Error& error) const;

  Graph graph_;
  Partitioning partitioning_;
  Target& target_;
  // The tensors that only pass from one part to another, and their offsets in a runner's memory.
  std::vector<std::pair<TensorId, int64_t>> crossings_;
  int64_t crossing_bytes_ = 0;

  mutable std::mutex mutex_;
  mutable std::deque<Part> parts_;
};

}  // namespace nnferry
