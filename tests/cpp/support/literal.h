#pragma once

// Runs single operators on tensors that are written out in a test.

#include <gmock/gmock.h>

#include <optional>
#include <ostream>
#include <string>

#include "support/graph_builder.h"

namespace nnferry::test {

struct Literal {
  TensorType type;
  Shape shape;
  std::vector<double> stored;

  bool operator==(const Literal&) const = default;
};
std::ostream& operator<<(std::ostream& stream, const Literal& literal);

inline Literal Floats(const Shape& shape, std::vector<double> values) {
  return {kFloat32, shape, std::move(values)};
}
inline Literal Ints(const Shape& shape, std::vector<double> values) {
  return {kInt32, shape, std::move(values)};
}
inline Literal List(const std::vector<double>& values) {
  return Ints({std::ssize(values)}, values);
}
// 0, 1, 2 and so on.
Literal Counting(const Shape& shape, const TensorType& type = kFloat32);

// An absent one is an omitted input.
using Operands = std::vector<std::optional<Literal>>;

// Validates and interprets a graph of one node. With no output types, there is one like input 0.
Result<std::vector<Literal>> TryNode(std::shared_ptr<const Op> op, const Operands& inputs,
                                     std::vector<TensorType> outputs);

// These two fail the test if the node is refused.
std::vector<Literal> OutputsOf(const Result<std::vector<Literal>>& result);
template <typename Operator>
std::vector<Literal> EvalAll(Operator op, const Operands& inputs,
                             const std::vector<TensorType>& outputs) {
  return OutputsOf(TryNode(std::make_shared<Operator>(std::move(op)), inputs, outputs));
}
template <typename Operator>
Literal Eval(Operator op, const Operands& inputs, const std::vector<TensorType>& outputs = {}) {
  return EvalAll(std::move(op), inputs, outputs).at(0);
}

// The error's message, or "accepted".
template <typename T>
std::string MessageOf(const Result<T>& result) {
  return result ? "accepted" : result.error().message;
}

// The message with which the node is refused, after its label.
template <typename Operator>
std::string Refusal(Operator op, const Operands& inputs,
                    const std::vector<TensorType>& outputs = {}) {
  const std::string label = fmt::format("node 0 ({}): ", op.name());
  const std::string message =
      MessageOf(TryNode(std::make_shared<Operator>(std::move(op)), inputs, outputs));
  return message.starts_with(label) ? message.substr(label.size()) : "unlabelled: " + message;
}

// Matches stored values.
testing::Matcher<std::vector<double>> Near(const std::vector<double>& expected,
                                           double tolerance = 1e-6);

}  // namespace nnferry::test
