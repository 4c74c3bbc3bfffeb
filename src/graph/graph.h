#pragma once

#include <memory>
#include <string>
#include <vector>

#include "graph/op.h"
#include "graph/tensor.h"

namespace nnferry {

using TensorId = int32_t;
// Stands for an omitted optional input.
inline constexpr TensorId kNoTensor = -1;

struct Node {
  std::shared_ptr<const Op> op;
  std::vector<TensorId> inputs;
  std::vector<TensorId> outputs;
  // What the user knows it as, such as "node 12 (CONV_2D)". Errors begin with it.
  std::string label;

  // The operator, if it is a T.
  template <typename T>
  const T* As() const {
    return dynamic_cast<const T*>(op.get());
  }
};

// A value that lasts from one run to the next. A run reads it as `current`, and leaves what it
// computes as `next` for the run after. Nodes thus stay pure, and need no order beyond their data.
struct Variable {
  TensorId current;  // Has a fixed shape, which `next` must have too.
  TensorId next;
  Buffer initial;  // If absent, the real value zero.
};

// Nodes are in an order in which they can run, and each tensor is written once. An output may be
// any tensor, also an input or a constant, and may be listed twice. Subgraphs are attributes of the
// operators that run them.
struct Graph {
  std::vector<Tensor> tensors;
  std::vector<Node> nodes;
  std::vector<TensorId> inputs;
  std::vector<TensorId> outputs;
  std::vector<Variable> variables;

  // References into `tensors` do not survive these two.
  TensorId Add(Tensor tensor);
  TensorId AddConstant(TensorType type, const Shape& shape, Buffer data);

  Tensor& operator[](TensorId id) { return tensors[id]; }
  const Tensor& operator[](TensorId id) const { return tensors[id]; }

  // A node's inputs, with the data of those that are constant. Their shapes must be known.
  std::vector<Input> InputsOf(const Node& node) const;
  // A node's outputs, without data. Their shapes must be known.
  std::vector<Output> OutputsOf(const Node& node) const;
};

// Checks a node's tensor ids, its tensors, and its operator against their types.
Status Validate(const Graph& graph, const Node& node);

// Checks every node and the graph's structure. Everything after a front end relies on it.
Status Validate(const Graph& graph);

}  // namespace nnferry
