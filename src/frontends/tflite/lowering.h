#pragma once

#include <vector>

#include "frontends/tflite/source.h"
#include "graph/graph.h"

namespace nnferry::tflite {

// Translates a Source's operators into nodes of one graph. What it makes holds for inputs of any
// shape, so only constants get one.
class Lowering {
 public:
  explicit Lowering(Source& source) : source_(source), ids_(source.tensor_count(), kNoTensor) {}

  // Appends the operator's nodes, validated. On failure it appends none, and can go on.
  Status Lower(int32_t operator_index);

  // The graph's tensor for one of the source's, which is added when it is first asked for.
  Result<TensorId> Import(int32_t tensor_index);

  // The shape that the source declares for an imported tensor.
  const Shape& declared_shape(TensorId id) const { return declared_shapes_[id]; }

  Graph& graph() { return graph_; }
  const Graph& graph() const { return graph_; }

 private:
  Result<std::vector<TensorId>> ImportAll(std::span<const int32_t> indices, bool optional);
  Result<TensorId> Add(int32_t tensor_index);
  Status Translate(int32_t index, const SourceOperator& op, const std::string& label);

  Source& source_;
  Graph graph_;
  std::vector<TensorId> ids_;  // By the source's index.
  std::vector<Shape> declared_shapes_;
};

}  // namespace nnferry::tflite
