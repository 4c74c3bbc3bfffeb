#include "devices/cpu/control_flow_step.h"

#include <algorithm>

#include "base/integer_math.h"
#include "base/reusable.h"
#include "base/time_limits.h"
#include "devices/cpu/compile.h"
#include "ops/control_flow.h"
#include "passes/specialise.h"

namespace nnferry::cpu {
namespace {

using Programs = std::array<std::unique_ptr<Program>, 2>;

// Null unless the subgraph gives tensors of these shapes.
std::unique_ptr<Program> CompileSubgraph(const Context& context, Graph graph,
                                         std::span<const TensorId> operands,
                                         FunctionRef<bool(size_t, const Shape&)> fits) {
  Shapes shapes;
  for (const TensorId id : operands) shapes.push_back(context.shape(id));
  if (!Specialise(graph, shapes)) return nullptr;
  for (size_t i = 0; i < graph.outputs.size(); ++i) {
    if (!fits(i, graph[graph.outputs[i]].shape.value())) return nullptr;
  }
  return Compile(context.machine, std::move(graph), context.weights);
}

class ControlFlowStep : public Step {
 public:
  ControlFlowStep(const Context& context, const Node& node, Programs programs)
      : node_(node), programs_(std::move(programs)) {
    operations = {{context.graph, node, "compiled subgraphs"}};
    tensors = node.inputs;
    tensors.insert(tensors.end(), node.outputs.begin(), node.outputs.end());
  }

  Status Run(const Frame& frame) const final {
    const auto make = [&]() -> Result<std::unique_ptr<Runners>> {
      auto runners = std::make_unique<Runners>();
      for (const size_t i : {0, 1}) runners->of[i] = NNF_TRY(programs_[i]->NewRunner());
      return runners;
    };
    const Status status =
        runners_.With(make, [&](Runners& runners) { return RunWith(frame, runners); });
    return status ? status : Within(node_.label, status.error());
  }

 protected:
  struct Runners {
    std::array<std::unique_ptr<Runner>, 2> of;
    std::vector<const void*> inputs;
    std::vector<void*> outputs;
  };

  virtual Status RunWith(const Frame& frame, Runners& runners) const = 0;
  const Node& node() const { return node_; }

 private:
  Node node_;
  Programs programs_;
  Reusable<Runners> runners_;
};

class IfStep final : public ControlFlowStep {
 public:
  using ControlFlowStep::ControlFlowStep;

 private:
  Status RunWith(const Frame& frame, Runners& runners) const override {
    runners.inputs.clear();
    runners.outputs.clear();
    for (const TensorId id : std::span(node().inputs).subspan(1))
      runners.inputs.push_back(frame.Data(id));
    for (const TensorId id : node().outputs) runners.outputs.push_back(frame.Data(id));
    const bool holds = *frame.Data(node().inputs[0]) != std::byte{0};
    return runners.of[holds ? 0 : 1]->Run(runners.inputs, runners.outputs);
  }
};

// The values that change take turns in the outputs and in scratch memory. The others stay put.
class WhileStep final : public ControlFlowStep {
 public:
  WhileStep(const Context& context, const Node& node, Programs programs,
            std::vector<size_t> changing)
      : ControlFlowStep(context, node, std::move(programs)), changing_(std::move(changing)) {
    for (const TensorId id : node.outputs) sizes_.push_back(context.graph[id].byte_size());
    for (const size_t value : changing_) {
      offsets_.push_back(scratch_bytes);
      scratch_bytes += RoundUp(sizes_[value], kCacheLine);
    }
  }

 private:
  Status RunWith(const Frame& frame, Runners& runners) const override {
    const auto start = TimeLimits::Clock::now();
    std::vector<const void*>& values = runners.inputs;
    values.clear();
    for (const TensorId id : node().inputs) values.push_back(frame.Data(id));
    runners.outputs.resize(changing_.size());
    for (bool to_outputs = true;; to_outputs = !to_outputs) {
      uint8_t goes_on = 0;
      NNF_TRY(runners.of[0]->Run(values, std::array<void*, 1>{&goes_on}));
      if (goes_on == 0) break;
      NNF_TRY(TimeLimits::CheckLoop(start));
      for (size_t i = 0; i < changing_.size(); ++i) {
        runners.outputs[i] =
            to_outputs ? frame.Data(node().outputs[changing_[i]]) : frame.scratch + offsets_[i];
      }
      NNF_TRY(runners.of[1]->Run(values, runners.outputs));
      for (size_t i = 0; i < changing_.size(); ++i) values[changing_[i]] = runners.outputs[i];
    }
    for (size_t i = 0; i < values.size(); ++i) {
      std::byte* output = frame.Data(node().outputs[i]);
      if (values[i] != output)
        std::copy_n(static_cast<const std::byte*>(values[i]), sizes_[i], output);
    }
    return {};
  }

  std::vector<size_t> changing_;
  std::vector<int64_t> offsets_;
  std::vector<int64_t> sizes_;
};

std::unique_ptr<Step> MakeIf(const Context& context, const Node& node, const If& op) {
  const auto fits = [&](size_t i, const Shape& shape) {
    return shape == context.shape(node.outputs[i]);
  };
  const auto operands = std::span(node.inputs).subspan(1);
  Programs branches = {CompileSubgraph(context, *op.then_branch, operands, fits),
                       CompileSubgraph(context, *op.else_branch, operands, fits)};
  if (!branches[0] || !branches[1]) return nullptr;
  return std::make_unique<IfStep>(context, node, std::move(branches));
}

std::unique_ptr<Step> MakeWhile(const Context& context, const Node& node, const While& op) {
  Graph body = *op.body;
  body.outputs.clear();
  std::vector<size_t> changing;
  for (size_t i = 0; i < body.inputs.size(); ++i) {
    if (op.body->outputs[i] == body.inputs[i]) continue;
    changing.push_back(i);
    body.outputs.push_back(op.body->outputs[i]);
  }
  Programs programs = {
      CompileSubgraph(context, *op.condition, node.inputs,
                      [](size_t, const Shape& shape) { return shape.elements() == 1; }),
      CompileSubgraph(context, std::move(body), node.inputs, [&](size_t i, const Shape& shape) {
        return shape == context.shape(node.inputs[changing[i]]);
      })};
  if (!programs[0] || !programs[1]) return nullptr;
  return std::make_unique<WhileStep>(context, node, std::move(programs), std::move(changing));
}

}  // namespace

std::unique_ptr<Step> MakeControlFlowStep(const Context& context, const Node& node) {
  if (const auto* op = node.As<If>()) return MakeIf(context, node, *op);
  if (const auto* op = node.As<While>()) return MakeWhile(context, node, *op);
  return nullptr;
}

}  // namespace nnferry::cpu
