#pragma once

#include <functional>
#include <vector>

#include "abi/nnrt/parameters.h"
#include "ops/emitter.h"

// NNRT's operations derive from MindSpore's primitives. This folder lowers them for both front
// ends.
namespace nnferry::primitives {

using nnrt::Role;

struct Builder;
using Lower = Status (*)(const Builder&);

// What the lowering of one primitive works with. It sees float32 in place of float16.
struct Builder : Emitter {
  // kNoTensor past the last.
  TensorId input(size_t index) const { return index < inputs.size() ? inputs[index] : kNoTensor; }
  Shape input_shape(size_t index) const { return shape(inputs[index]); }

  // The same values in any other type, as far as it can hold them.
  TensorId As(TensorId id, const TensorType& to) const;
  TensorId Real(TensorId id) const { return As(id, {}); }
  // Models give sizes and axes in any numeric type.
  TensorId Indices(TensorId id) const;
  TensorId Longs(std::span<const int64_t> values) const;
  TensorId Clamped(TensorId id, Clamp clamp) const;
  // The values of a short list of integers that is a constant, or decides the shapes.
  Result<std::vector<int64_t>> ValuesOf(TensorId id) const;
  // Gives a list, or a block, the axes of length 1 that make it broadcast from `axis` onwards
  // against a tensor of that rank.
  Result<TensorId> AlignedAt(TensorId id, int64_t axis, int rank) const;

  Result<Clamp> Activation() const;

  // Converts the value to the output's type.
  Status Give(TensorId value, size_t output = 0) const;
  // Gives the result of one more node.
  template <typename T>
  Status Give(T op, const std::vector<TensorId>& operands, const TensorType& result_type) const {
    if (result_type != output_type()) return Give(Apply(std::move(op), operands, result_type));
    AddNode(std::make_shared<T>(std::move(op)), operands, {outputs[0]});
    return {};
  }
  // The same, for an operator that moves the elements of its first operand.
  template <typename T>
  Status Move(T op, const std::vector<TensorId>& operands) const {
    return Give(std::move(op), operands, type(operands[0]));
  }

  // Leaves the lowering until the inputs' shapes are known, and the values of those in `deciding`.
  Status WithShapes(std::function<Status(const Builder&)> lower,
                    std::vector<size_t> deciding = {}) const;

  const nnrt::Parameters& given;
};

template <Lower lower, size_t... deciding>
Status WithShapes(const Builder& b) {
  return b.WithShapes(lower, {deciding...});
}

}  // namespace nnferry::primitives
