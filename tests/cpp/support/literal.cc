#include "support/literal.h"

#include <numeric>
#include <stdexcept>

#include "ops/interpret.h"

namespace nnferry::test {

std::ostream& operator<<(std::ostream& stream, const Literal& literal) {
  return stream << literal.type.ToString() << ' ' << literal.shape.ToString() << ' '
                << testing::PrintToString(literal.stored);
}

Literal Counting(const Shape& shape, const TensorType& type) {
  Literal literal{type, shape, std::vector<double>(shape.elements())};
  std::iota(literal.stored.begin(), literal.stored.end(), 0);
  return literal;
}

Result<std::vector<Literal>> TryNode(std::shared_ptr<const Op> op, const Operands& inputs,
                                     std::vector<TensorType> outputs) {
  GraphBuilder builder;
  std::vector<TensorId> ids;
  for (const std::optional<Literal>& input : inputs) {
    ids.push_back(input ? builder.Constant(input->type, input->shape, input->stored) : kNoTensor);
  }
  if (outputs.empty()) outputs.push_back(inputs.at(0).value().type);
  const Graph graph = builder.Finish(builder.AddNode(std::move(op), ids, outputs));
  NNF_TRY(Validate(graph));
  const std::vector<Value> values = NNF_TRY(Interpret(graph, {}));
  std::vector<Literal> results;
  for (size_t i = 0; i < values.size(); ++i) {
    results.push_back({outputs[i], values[i].shape, Decode(outputs[i].data_type, values[i].data)});
  }
  return results;
}

std::vector<Literal> OutputsOf(const Result<std::vector<Literal>>& result) {
  if (!result) throw std::runtime_error(result.error().message);
  return *result;
}

testing::Matcher<std::vector<double>> Near(const std::vector<double>& expected, double tolerance) {
  std::vector<testing::Matcher<double>> elements;
  elements.reserve(expected.size());
  for (const double value : expected)
    elements.push_back(testing::NanSensitiveDoubleNear(value, tolerance));
  return testing::ElementsAreArray(elements);
}

}  // namespace nnferry::test
