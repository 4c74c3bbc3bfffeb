#include "runtime/compilation.h"

#include "base/float_mode.h"
#include "passes/specialise.h"
#include "runtime/stage_compiler.h"

namespace nnferry {

Result<std::shared_ptr<const Compilation>> Compilation::Create(Graph graph,
                                                               std::shared_ptr<const Device> device,
                                                               const Options& options) {
  return Create(std::move(graph), DeviceChoice{.named = {std::move(device)}}, options);
}

Result<std::shared_ptr<const Compilation>> Compilation::Create(Graph graph, DeviceChoice devices,
                                                               const Options& options) {
  const KernelFloatMode float_mode;
  NNF_TRY(Validate(graph));
  NNF_TRY(FoldConstants(graph));
  return std::shared_ptr<const Compilation>(
      new Compilation(std::move(graph), std::move(devices), options));
}

Compilation::Compilation(Graph graph, DeviceChoice devices, const Options& options)
    : graph_(std::move(graph)),
      target_(std::make_unique<Target>(graph_, std::move(devices), options)) {
  for (Stage& stage : CutIntoStages(graph_)) {
    stages_.push_back(std::make_unique<StageCompiler>(std::move(stage), *target_));
  }
}

Compilation::~Compilation() = default;

const DeviceChoice& Compilation::devices() const { return target_->devices(); }

const Options& Compilation::options() const { return target_->options(); }

}  // namespace nnferry
