#pragma once

#include <memory>
#include <vector>

#include "frontends/tflite/builder.h"
#include "ops/control_flow.h"

namespace nnferry::tflite {

// The tensors among the source's operands, which leaves out the handles of resource variables.
Result<std::vector<TensorId>> TensorsAmong(Builder& b, std::span<const int32_t> operands);

// A subgraph, lowered for the operator that calls it. Handles pass in and out by name.
struct Call {
  // As a graph of its own, to which the caller may add inputs and outputs.
  static Result<Call> Apart(Builder& b, int32_t index, std::span<const int32_t> arguments);
  // As part of the caller's graph, on all of the operator's inputs.
  static Result<Call> Inline(Builder& b, int32_t index);

  // The operator's outputs that `results` go to.
  Result<std::vector<TensorId>> CallersResults(Builder& b) const;

  // These three are for a graph of its own, in this order.
  Status Seal();
  // For the shapes that its inputs declare. Empty if those are placeholders that do not work.
  KnownShapes PredictedShapes() const;
  Subgraph TakeGraph() { return std::make_shared<const Graph>(std::move(lowering->graph())); }

  SourceSubgraph subgraph;
  std::unique_ptr<Lowering> lowering;
  std::vector<TensorId> results;
  size_t argument_count = 0;
  Shapes input_shapes;
};

}  // namespace nnferry::tflite
