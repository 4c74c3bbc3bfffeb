#pragma once

#include <memory>
#include <vector>

#include "nnferry/model.h"
#include "runtime/compilation.h"

namespace nnferry {

struct Model::Impl {
  std::shared_ptr<const Compilation> compilation;
  std::vector<TensorDescription> inputs;
  std::vector<TensorDescription> outputs;
  std::vector<Signature> signatures;
  DeviceDescription device;
};

TensorDescription Describe(const Tensor& tensor, const std::optional<Shape>& shape);

// Compiles what a front end made, for the devices that the options choose.
Result<Model> CompileModel(Graph graph, const Options& options,
                           std::vector<Signature> signatures = {});

}  // namespace nnferry
