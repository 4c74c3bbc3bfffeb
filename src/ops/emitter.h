#pragma once

#include <memory>
#include <string>
#include <vector>

#include "graph/graph.h"
#include "ops/arithmetic.h"
#include "ops/elementwise_kinds.h"

namespace nnferry {

// Spells one operator out as nodes of a graph, for front ends and for Composite operators. The
// nodes are validated afterwards.
struct Emitter {
  // References to tensors do not survive the methods that add one.
  Tensor& operator[](TensorId id) const { return graph[id]; }
  TensorType type(TensorId id) const { return graph[id].type; }
  TensorType output_type() const { return type(outputs[0]); }
  std::vector<TensorType> TypesOfOutputs() const;
  // Known for constants, and for the inputs of a Composite.
  Shape shape(TensorId id) const { return graph[id].shape.value(); }

  // The `count` numbers, at most kMaxRank, of a constant int32 or int64 tensor.
  Result<Shape> Indices(std::string_view what, TensorId id, int64_t count) const;

  // Adds the node that writes the operator's outputs.
  template <typename T>
  Status Finish(T op, const std::vector<TensorId>& operands) const {
    AddNode(std::make_shared<T>(std::move(op)), operands, outputs);
    return {};
  }

  // Adds a node that writes a new tensor.
  template <typename T>
  TensorId Apply(T op, const std::vector<TensorId>& operands, TensorType result_type) const {
    const TensorId result = graph.Add({.type = std::move(result_type)});
    AddNode(std::make_shared<T>(std::move(op)), operands, {result});
    return result;
  }

  // Likewise, for an operator that cuts its input into `op.count` parts.
  template <typename T>
  std::vector<TensorId> ApplyToParts(T op, const std::vector<TensorId>& operands,
                                     const TensorType& part_type) const {
    std::vector<TensorId> parts(op.count);
    for (TensorId& part : parts) part = graph.Add({.type = part_type});
    AddNode(std::make_shared<T>(std::move(op)), operands, parts);
    return parts;
  }

  void AddNode(std::shared_ptr<const Op> op, const std::vector<TensorId>& operands,
               std::vector<TensorId> results) const;
  // Gives an output the real values of a tensor. It costs nothing if their types are equal.
  void Yield(TensorId value, size_t output = 0) const;

  // New constants: int32 of rank 1, and a float32 scalar.
  TensorId Ints(const std::vector<int32_t>& values) const;
  TensorId Dims(const Shape& dims) const;
  TensorId Float(float value) const;

  // The same stored numbers under another quantisation.
  TensorId Reinterpret(TensorId id, const Quantization& quantization) const;
  // The same real values in another type: by default float32.
  TensorId Converted(TensorId id, const TensorType& to = {}) const;

  // These give a tensor of their first operand's type.
  TensorId Map(UnaryKind kind, TensorId x, Clamp clamp = {}) const;
  TensorId Zip(BinaryKind kind, TensorId a, TensorId b) const;
  TensorId Reshaped(TensorId id, const Shape& dims) const;
  // A per-channel tensor's scales follow their axis.
  TensorId Transposed(TensorId id, const std::vector<int32_t>& axes) const;

  Graph& graph;
  const std::string& label;
  std::vector<TensorId> inputs;  // Omitted ones are kNoTensor.
  std::vector<TensorId> outputs;
};

}  // namespace nnferry
