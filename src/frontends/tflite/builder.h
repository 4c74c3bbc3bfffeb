#pragma once

#include <memory>
#include <string>
#include <vector>

#include "frontends/tflite/lowering.h"

namespace nnferry::tflite {

// What the lowering of one operator works with. Its nodes are validated afterwards.
struct Builder {
  // References to tensors do not survive the methods that add one.
  Tensor& operator[](TensorId id) const { return lowering.graph()[id]; }
  TensorType output_type() const { return (*this)[outputs[0]].type; }

  // Adds the node that writes the operator's outputs.
  template <typename T>
  Status Finish(T op, const std::vector<TensorId>& operands) const {
    AddNode(std::make_shared<T>(std::move(op)), operands, outputs);
    return {};
  }

  // Adds a node that writes a new tensor.
  template <typename T>
  TensorId Apply(T op, const std::vector<TensorId>& operands, TensorType type) const {
    const TensorId result = lowering.graph().Add({.type = std::move(type)});
    AddNode(std::make_shared<T>(std::move(op)), operands, {result});
    return result;
  }

  void AddNode(std::shared_ptr<const Op> op, const std::vector<TensorId>& operands,
               std::vector<TensorId> results) const;
  // A new int32 constant of rank 1.
  TensorId Ints(const std::vector<int32_t>& values) const;
  // The same stored numbers under another quantisation.
  TensorId Reinterpret(TensorId id, const Quantization& quantization) const;

  Lowering& lowering;
  const SourceOperator& source;
  OptionReader& options;
  const std::string& label;
  std::vector<TensorId> inputs;   // As many as the rule allows; omitted ones are kNoTensor.
  std::vector<TensorId> outputs;  // At least one.
};

}  // namespace nnferry::tflite
