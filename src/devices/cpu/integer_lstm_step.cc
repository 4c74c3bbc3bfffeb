#include "devices/cpu/integer_steps.h"
#include "devices/cpu/short_matrix.h"
#include "ops/integer_lstm.h"

namespace nnferry::cpu {

// The operator's own arithmetic, with its products on the kernels.
std::unique_ptr<Step> MakeIntegerLstmStep(const Context& context, const Node& node) {
  const auto* lstm = node.As<IntegerLstm>();
  if (lstm == nullptr) return nullptr;
  auto matrices = std::make_shared<std::vector<std::optional<ShortMatrix>>>(node.inputs.size());
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    if (!IntegerLstm::IsMatrix(i) || node.inputs[i] == kNoTensor) continue;
    const Tensor& tensor = context.graph[node.inputs[i]];
    if (!tensor.is_constant()) return nullptr;
    const Shape shape = context.shape(node.inputs[i]);
    (*matrices)[i].emplace(context, tensor, Weights{tensor.data.data(), shape[1], 1}, shape[0],
                           shape[1]);
  }
  auto tuned = std::make_shared<IntegerLstm>(*lstm);
  tuned->multiply = [matrices](size_t operand, const int16_t* vector, int32_t* sums) {
    const ShortMatrix& matrix = (*matrices)[operand].value();
    for (int64_t column = 0; column < matrix.padded_columns(); column += matrix.panel_columns()) {
      matrix.Multiply({reinterpret_cast<const std::byte*>(vector), 0}, 1, column,
                      {0, matrix.steps()}, {reinterpret_cast<std::byte*>(sums + column), 0});
    }
  };
  std::unique_ptr<Step> step =
      MakeEvaluationStep(context.graph, {tuned, node.inputs, node.outputs, node.label});
  step->operations[0].kernel = "int16 products, gates";
  return step;
}

}  // namespace nnferry::cpu
