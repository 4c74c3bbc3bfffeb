#pragma once

#include <memory>
#include <vector>

#include "runtime/device.h"

namespace nnferry {

class StageCompiler;
class Target;

// A model that is ready to run on its devices, for inputs of any shape. Threads share it; each runs
// it through an Execution of its own.
class Compilation {
 public:
  // Validates the graph and folds its constants. The rest waits until shapes are known.
  static Result<std::shared_ptr<const Compilation>> Create(Graph graph, DeviceChoice devices,
                                                           const Options& options);
  // For one device, with no fallback.
  static Result<std::shared_ptr<const Compilation>> Create(Graph graph,
                                                           std::shared_ptr<const Device> device,
                                                           const Options& options);
  ~Compilation();

  // The inputs, outputs and variables are those that Create was given.
  const Graph& graph() const { return graph_; }
  const DeviceChoice& devices() const;
  const Options& options() const;

 private:
  friend class Execution;

  Compilation(Graph graph, DeviceChoice devices, const Options& options);

  Graph graph_;
  std::unique_ptr<Target> target_;
  std::vector<std::unique_ptr<StageCompiler>> stages_;
};

}  // namespace nnferry
