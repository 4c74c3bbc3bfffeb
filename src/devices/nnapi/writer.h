#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "devices/nnapi/blueprint.h"
#include "graph/graph.h"
#include "ops/arithmetic.h"

namespace nnferry::nnapi::vendor {

// What the device can be told.
struct Dialect {
  int level;  // From 1.
  bool has_per_channel_weights;
  // Whether to leave unknown the axes that the graph declares dynamic.
  bool dynamic_dimensions = false;
};

// An operand of the blueprint, in our own terms. A scalar tensor has the shape [1].
struct Value {
  uint32_t index = 0;
  TensorType type;
  Shape shape;
  std::string role;  // How a refusal names it.
};
using Values = std::vector<Value>;

// Sets of the types of operands.
inline constexpr uint32_t kFloat = 1;
inline constexpr uint32_t kHalf = 2;
inline constexpr uint32_t kQuantized = 4;  // Bytes with one scale.
inline constexpr uint32_t kInt = 8;
inline constexpr uint32_t kBool = 16;

// Appends the operations for one node after another. The first refusal is kept and writing goes on,
// so that a translation need not check each step.
class Writer {
 public:
  Writer(const Graph& graph, const Dialect& dialect);

  // The present node. Its operands' shapes are their own, so a scalar has rank 0.
  void Begin(const Node& node) { node_ = &node; }
  const Node& node() const { return *node_; }
  Inputs inputs() { return inputs_ = graph_.InputsOf(*node_); }
  const Tensor& input(size_t i) const { return graph_[node_->inputs[i]]; }
  const Tensor& output(size_t i = 0) const { return graph_[node_->outputs[i]]; }
  bool has_input(size_t i) const { return node_->inputs[i] != kNoTensor; }
  std::string RoleOf(size_t input) const;

  // An input of the node, which must have one of these types.
  Value In(size_t i, uint32_t types);
  // Makes the value, reshaped if need be, an output of the node. It must be an operation's result.
  void Out(const Value& value, size_t i = 0);

  Value Constant(const TensorType& type, const Shape& shape, Buffer data, std::string role = {});
  Value FloatTensor(float value);  // Of shape [1].
  Value Ints(const Shape& list);
  // NNAPI's scalars, which are no tensors.
  Value Int(int64_t value);
  Value Float(float value);
  Value Bool(bool value);
  Value Fuse(Clamp clamp);

  // `level` is the one that brought the operation, for float32.
  Value Op(int32_t code, int level, const Values& inputs, const TensorType& type,
           const Shape& shape);
  // With the type and shape of the first input.
  Value Op(int32_t code, int level, const Values& inputs);
  // With each of the node's outputs as a result.
  void OpToOutputs(int32_t code, int level, const Values& inputs);

  Value Reshape(const Value& value, const Shape& shape);
  // To float32, and back. Both leave floats alone.
  Value Dequantize(const Value& value);
  Value Quantize(const Value& value, const TensorType& type);
  Value Limit(const Value& real, Clamp clamp);

  void NeedLevel(int level, std::string_view what);
  // As the i-th output, for operations that copy bytes.
  void NeedSameType(const Value& input, size_t i = 0);
  void Refuse(std::string reason);
  // Gives the value, or refuses and gives a default one.
  template <typename T>
  T Check(Result<T> result) {
    if (!result) Refuse(result.error().message);
    return result ? *std::move(result) : T();
  }
  const Dialect& dialect() const { return dialect_; }
  const std::optional<std::string>& refusal() const { return refusal_; }

  Blueprint Finish() &&;

 private:
  Value Add(const TensorType& type, const Shape& shape, Buffer data, std::string role);
  template <typename T>
  Value Scalar(int32_t code, T value);
  void Append(int32_t code, int level, const Values& inputs, const Values& outputs);
  void ForgetDimensions();

  const Graph& graph_;
  Dialect dialect_;
  bool is_dynamic_ = false;
  const Node* node_ = nullptr;
  std::vector<Input> inputs_;
  std::unordered_map<TensorId, Value> values_;
  Blueprint blueprint_;
  std::optional<std::string> refusal_;
};

// The FuseCode, if NNAPI has one for it.
std::optional<int32_t> FuseCodeOf(Clamp clamp);

}  // namespace nnferry::nnapi::vendor
