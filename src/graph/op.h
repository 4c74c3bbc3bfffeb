#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "graph/tensor.h"

namespace nnferry {

// A dense tensor as an operator sees it. An omitted optional input has no type.
template <typename Void>
struct Operand {
  const TensorType* type = nullptr;
  Shape shape;
  Void* data = nullptr;

  bool present() const { return type != nullptr; }
  int64_t byte_size() const { return shape.elements() * type->element_size(); }
  template <typename T>
  auto* as() const {
    return static_cast<std::conditional_t<std::is_const_v<Void>, const T, T>*>(data);
  }
};
using Input = Operand<const void>;
using Output = Operand<void>;
using Inputs = std::span<const Input>;
using Outputs = std::span<const Output>;
using Shapes = std::vector<Shape>;
// The types of a node's inputs or outputs; null for an omitted input.
using Types = std::span<const TensorType* const>;

// An operator with its attributes. It is immutable, has no state, and is shared between graphs.
// Each method may assume that those declared above it succeeded on the same operands.
class Op {
 public:
  virtual ~Op() = default;

  virtual std::string_view name() const = 0;

  // Checks all that needs no shape: attributes, and the operands' count and types. An optional
  // input is omitted with a null type, never by a shorter list.
  virtual Status Check(Types inputs, Types outputs) const = 0;

  // Whether the outputs' shapes depend on the values of this input, and not only on its shape.
  virtual bool ShapeNeedsValueOf(size_t /*input*/) const { return false; }

  // The shape rule. Only the inputs that ShapeNeedsValueOf names are sure to have data.
  virtual Result<Shapes> InferShapes(Inputs inputs) const = 0;

  // The working memory that Evaluate needs.
  virtual size_t ScratchBytes(Inputs /*inputs*/) const { return 0; }

  // The plain evaluation, which defines the operator for every device. It allocates nothing, unless
  // it runs a subgraph. Outputs do not overlap inputs, and `scratch` starts on a cache line.
  virtual Status Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> scratch) const = 0;
};

}  // namespace nnferry
