#pragma once

#include <unordered_map>
#include <unordered_set>

#include "abi/nnrt/parameters.h"
#include "graph/graph.h"
#include "ops/arithmetic.h"

namespace nnferry::nnrt {

// A graph in NNRT's terms.
struct Translation {
  Model model;
  // The graph's input for each of the model's. One that nothing reads is left out.
  std::vector<size_t> input_positions;
};

// A tensor of the model, in our own terms. A scalar has the shape [1].
struct Operand {
  uint32_t index;
  TensorType type;
  Shape shape;
};
using Operands = std::vector<Operand>;

// Appends the operations for one node after another.
class Writer {
 public:
  explicit Writer(const Graph& graph)
      : graph_(graph), returned_(graph.outputs.begin(), graph.outputs.end()) {}

  // Refuses a node with an operand that NNRT cannot describe.
  Status Begin(const Node& node);
  const Node& node() const { return *node_; }
  std::vector<Input> inputs() const { return graph_.InputsOf(*node_); }
  bool has_input(size_t i) const { return node_->inputs[i] != kNoTensor; }
  const Tensor& input(size_t i) const { return graph_[node_->inputs[i]]; }
  const Tensor& output(size_t i = 0) const { return graph_[node_->outputs[i]]; }
  Shape input_shape(size_t i) const { return input(i).shape.value(); }
  Shape output_shape(size_t i = 0) const { return output(i).shape.value(); }

  Operand In(size_t i);
  // For operations that NNRT defines on real values, and we on stored ones.
  Result<Operand> InOfOutputType(size_t i);
  // Makes the value, reshaped if need be, an output of the node.
  Status Out(const Operand& value, size_t i = 0);

  Operand Constant(const TensorType& type, const Shape& shape, Buffer data);
  Operand Ints(std::span<const int64_t> values, const Shape& shape);
  Operand Ints(std::span<const int64_t> values) { return Ints(values, {std::ssize(values)}); }

  Operand Op(OH_NN_OperationType type, const Parameters& parameters, const Operands& inputs,
             const TensorType& result_type, const Shape& shape);
  // The result has the type and shape of the node's first output.
  Operand Op(OH_NN_OperationType type, const Parameters& parameters, const Operands& inputs);
  // The results are the node's outputs.
  Status Finish(OH_NN_OperationType type, const Parameters& parameters, const Operands& inputs);
  // The same for one output, with the clamp as its activation, or else as a CLIP after it.
  Status Finish(OH_NN_OperationType type, Parameters parameters, const Operands& inputs,
                Clamp clamp);

  Operand Reshape(const Operand& value, const Shape& shape);
  // The same real values in another type.
  Operand Convert(const Operand& value, const TensorType& type);
  Operand Cast(const Operand& value, const TensorType& type);
  Operand Limit(const Operand& value, Clamp clamp, const TensorType& type);
  // Sets the activation if NNRT has it, and gives the clamp that is left to apply.
  static Clamp Fuse(Clamp clamp, Parameters& parameters);

  Result<Translation> Close() &&;

 private:
  Operand Add(const TensorType& type, const Shape& shape, Buffer data = {});
  void Append(OH_NN_OperationType type, const Parameters& parameters, const Operands& inputs,
              const Operands& outputs);

  const Graph& graph_;
  std::unordered_set<TensorId> returned_;
  const Node* node_ = nullptr;
  size_t unclaimed_ = 0;  // The first operation whose result is not yet an output of a node.
  std::unordered_map<TensorId, Operand> values_;
  Model model_;
};

inline std::span<const int64_t> ListOf(const Shape& shape) { return {shape.begin(), shape.end()}; }

}  // namespace nnferry::nnrt
