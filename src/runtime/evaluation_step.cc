#include <memory>

#include "base/integer_math.h"
#include "runtime/host_program.h"

namespace nnferry {
namespace {

class EvaluationStep final : public Step {
 public:
  EvaluationStep(const Graph& graph, const Node& node)
      : node_(node), inputs_(graph.InputsOf(node)), outputs_(graph.OutputsOf(node)) {
    types_.reserve(inputs_.size() + outputs_.size());
    for (Input& input : inputs_) {
      if (input.present()) input.type = &types_.emplace_back(*input.type);
    }
    for (Output& output : outputs_) output.type = &types_.emplace_back(*output.type);

    operations = {{graph, node, "plain evaluation"}};
    tensors = node.inputs;
    tensors.insert(tensors.end(), node.outputs.begin(), node.outputs.end());
    const size_t operand_bytes = inputs_.size() * sizeof(Input) + outputs_.size() * sizeof(Output);
    operand_bytes_ = RoundUp(static_cast<int64_t>(operand_bytes), kCacheLine);
    scratch_bytes = operand_bytes_ + static_cast<int64_t>(node.op->ScratchBytes(inputs_));
  }

  // The operands hold this run's addresses, so they are built in its scratch memory.
  Status Run(const Frame& frame) const override {
    auto* inputs = reinterpret_cast<Input*>(frame.scratch);
    auto* outputs =
        reinterpret_cast<Output*>(std::uninitialized_copy(inputs_.begin(), inputs_.end(), inputs));
    std::uninitialized_copy(outputs_.begin(), outputs_.end(), outputs);
    for (size_t i = 0; i < inputs_.size(); ++i) inputs[i].data = frame.Data(node_.inputs[i]);
    for (size_t i = 0; i < outputs_.size(); ++i) outputs[i].data = frame.Data(node_.outputs[i]);

    const Status status =
        node_.op->Evaluate({inputs, inputs_.size()}, {outputs, outputs_.size()},
                           {frame.scratch + operand_bytes_, frame.scratch + scratch_bytes});
    if (!status) return Within(node_.label, status.error());
    return {};
  }

 private:
  Node node_;
  std::vector<TensorType> types_;
  std::vector<Input> inputs_;
  std::vector<Output> outputs_;
  int64_t operand_bytes_;
};

}  // namespace

std::unique_ptr<Step> MakeEvaluationStep(const Graph& graph, const Node& node) {
  return std::make_unique<EvaluationStep>(graph, node);
}

}  // namespace nnferry
