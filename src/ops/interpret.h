#pragma once

// Runs validated nodes and graphs through their operators' own rules and plain evaluation. Errors
// begin with the node's label.

#include <optional>
#include <span>
#include <vector>

#include "graph/graph.h"

namespace nnferry {

// The node's shape rule, with the checks that every operator shares: that per-channel inputs match
// their shapes, that the values it needs are there, and that each output is within the limits.
Result<Shapes> InferShapes(const Node& node, Inputs inputs);

// Whether EvaluateNode can run it: every input whose data it reads is a constant.
bool IsFoldable(const Graph& graph, const Node& node);

// The outputs of a foldable node, whose inputs and outputs all have their shapes.
Result<std::vector<Buffer>> EvaluateNode(const Graph& graph, const Node& node);

// A tensor's shape, and its data if that is known.
struct Value {
  Shape shape;
  Buffer data;
};

// It borrows the input's data.
Value ValueOf(const Input& input);
// The values have the outputs' shapes.
void CopyOut(std::span<const Value> values, Outputs outputs);

// The outputs of a graph without variables. They may share the inputs' buffers.
Result<std::vector<Value>> Interpret(const Graph& graph, std::span<const Value> inputs);

// The shapes that Interpret would give, but for those that depend on the inputs' values. It
// evaluates only what a shape needs.
using KnownShapes = std::vector<std::optional<Shape>>;
Result<KnownShapes> PredictShapes(const Graph& graph, std::span<const Shape> inputs);

}  // namespace nnferry
