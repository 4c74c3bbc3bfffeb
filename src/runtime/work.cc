#include "runtime/work.h"

#include <algorithm>

#include "ops/blockwise_mat_mul.h"
#include "ops/mat_mul.h"
#include "ops/transpose_conv.h"

namespace nnferry {

Work WorkOf(const Graph& graph, const Node& node) {
  const std::vector<Input> inputs = graph.InputsOf(node);
  const std::vector<Output> outputs = graph.OutputsOf(node);
  Work work;
  for (const Input& input : inputs) {
    if (input.present()) work.bytes += static_cast<double>(input.byte_size());
  }
  for (const Output& output : outputs) work.bytes += static_cast<double>(output.byte_size());

  const auto set_products = [&](const Shape& positions, int64_t each) {
    work.is_integer = inputs[1].type->is_byte();
    work.multiply_adds = static_cast<double>(positions.elements()) * static_cast<double>(each);
  };
  if (node.As<Conv>() != nullptr) {
    set_products(outputs[0].shape, inputs[1].shape.Product(1, 4));
  } else if (node.As<TransposeConv>() != nullptr) {
    set_products(inputs[0].shape, inputs[1].shape.Product(0, 3));
  } else if (node.As<BlockwiseMatMul>() != nullptr) {
    set_products(outputs[0].shape, inputs[1].shape[1]);
  } else if (const auto* mat_mul = node.As<MatMul>()) {
    const Shape& a = inputs[0].shape;
    set_products(outputs[0].shape, a[a.rank() - (mat_mul->transpose_a ? 2 : 1)]);
  }
  return work;
}

double Roof::Seconds(const Work& work) const {
  const double rate = work.is_integer ? integer_multiply_adds : float_multiply_adds;
  return std::max(work.multiply_adds / rate, work.bytes / bytes);
}

Operation::Operation(const Graph& graph, const Node& node, std::string kernel)
    : label(node.label),
      shapes(fmt::format("{} -> {}", graph[node.inputs[0]].shape.value(),
                         graph[node.outputs[0]].shape.value())),
      kernel(std::move(kernel)),
      work(WorkOf(graph, node)) {}

}  // namespace nnferry
