#include "runtime/compilation.h"

#include "base/float_mode.h"
#include "passes/specialise.h"
#include "runtime/stage_compiler.h"

namespace nnferry {

Result<std::shared_ptr<const Compilation>> Compilation::Create(Graph graph,
                                                               std::shared_ptr<const Device> device,
                                                               const Options& options) {
  const KernelFloatMode float_mode;
  NNF_TRY(Validate(graph));
  NNF_TRY(FoldConstants(graph));
  return std::shared_ptr<const Compilation>(
      new Compilation(std::move(graph), std::move(device), options));
}

Compilation::Compilation(Graph graph, std::shared_ptr<const Device> device, const Options& options)
    : graph_(std::move(graph)), device_(std::move(device)) {
  for (Stage& stage : CutIntoStages(graph_)) {
    stages_.push_back(std::make_unique<StageCompiler>(std::move(stage), *device_, options));
  }
}

Compilation::~Compilation() = default;

}  // namespace nnferry
