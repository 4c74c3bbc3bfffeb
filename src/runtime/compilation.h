#pragma once

#include <memory>
#include <vector>

#include "runtime/device.h"

namespace nnferry {

class StageCompiler;

// A model that is ready to run on a device, for inputs of any shape. Threads share it; each runs
// it through an Execution of its own.
class Compilation {
 public:
  // Validates the graph and folds its constants. The rest waits until shapes are known.
  static Result<std::shared_ptr<const Compilation>> Create(Graph graph,
                                                           std::shared_ptr<const Device> device,
                                                           const Options& options);
  ~Compilation();

  // The inputs, outputs and variables are those that Create was given.
  const Graph& graph() const { return graph_; }
  const Device& device() const { return *device_; }

 private:
  friend class Execution;

  Compilation(Graph graph, std::shared_ptr<const Device> device, const Options& options);

  Graph graph_;
  std::shared_ptr<const Device> device_;
  std::vector<std::unique_ptr<StageCompiler>> stages_;
};

}  // namespace nnferry
