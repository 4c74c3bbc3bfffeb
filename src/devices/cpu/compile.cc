#include "devices/cpu/compile.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "devices/cpu/chain.h"
#include "devices/cpu/control_flow_step.h"
#include "devices/cpu/integer_steps.h"
#include "devices/cpu/lowering.h"
#include "devices/cpu/mat_mul_step.h"
#include "devices/cpu/movement_steps.h"
#include "passes/rewriter.h"
#include "passes/simplify.h"

namespace nnferry::cpu {
namespace {

// The first that accepts a node gets it.
constexpr LayerFactory* kLayerFactories[] = {
    MakeDepthwiseLayer, MakeWinogradLayer, MakeConvLayer,      MakeMapLayer,    MakeBinaryLayer,
    MakeReduceLayer,    MakePoolLayer,     MakeNormaliseLayer, MakeResizeLayer,
};

// Whatever is fused moves to the place of its last node, where all its inputs are ready.
class Scheduler {
 public:
  explicit Scheduler(const Context& context)
      : context_(context),
        nodes_(context.graph.nodes),
        uses_(CountUses(context.graph)),
        writers_(uses_.size(), kNobody),
        entries_(nodes_.size()) {}

  std::unique_ptr<Program> Run() && {
    for (size_t i = 0; i < nodes_.size(); ++i) {
      if (!IsMovement(nodes_[i]) && !Absorb(i)) ChooseKernels(i);
      for (const TensorId id : nodes_[i].outputs) writers_[id] = i;
    }
    const Views views(context_.graph, MustBeDense());
    for (Entry& entry : entries_) {
      if (entry.layer) Link(entry);
    }
    Steps steps;
    for (size_t i = 0; i < nodes_.size(); ++i) {
      Entry& entry = entries_[i];
      if (IsMovement(nodes_[i])) entry.step = MakeMovementStep(context_, views, nodes_[i]);
      if (entry.step) steps.push_back(std::move(entry.step));
      if (entry.chain) steps.push_back(std::move(*entry.chain).Finish(context_, views));
    }
    return MakeHostProgram(context_.graph, std::move(steps), views.all());
  }

 private:
  static constexpr size_t kNobody = -1;

  struct Entry {
    std::unique_ptr<Layer> layer;
    std::optional<Chain> chain;
    std::unique_ptr<Step> step;  // Runs before the chain.
  };

  // The entry that writes a tensor which has this one use.
  Entry* SoleWriter(TensorId id) {
    return id != kNoTensor && uses_[id] == 1 && writers_[id] != kNobody ? &entries_[writers_[id]]
                                                                        : nullptr;
  }

  bool Absorb(size_t index) {
    const Node& node = nodes_[index];
    for (const TensorId id : node.inputs) {
      Entry* writer = SoleWriter(id);
      if (writer != nullptr && writer->layer && writer->layer->Absorb(context_, node)) {
        entries_[index].layer = std::move(writer->layer);
        return true;
      }
    }
    return false;
  }

  void ChooseKernels(size_t index) {
    const Node& node = nodes_[index];
    Entry& entry = entries_[index];
    const bool reads_nothing = std::ranges::any_of(node.inputs, [&](TensorId id) {
      return id != kNoTensor && context_.graph[id].byte_size() == 0;
    });
    if (!reads_nothing) {
      for (LayerFactory* make : kLayerFactories) {
        entry.layer = make(context_, node);
        if (entry.layer) return;
      }
      for (auto* make : {MakeMatMulStep, MakePadStep, MakeControlFlowStep, MakeWideProductStep,
                         MakeNibbleStep, MakeIntegerLstmStep}) {
        if (!entry.step) entry.step = make(context_, node);
      }
    }
    if (!entry.step) entry.step = MakeEvaluationStep(context_.graph, node);
  }

  std::vector<bool> MustBeDense() const {
    std::vector<bool> dense(context_.graph.tensors.size());
    const auto mark = [&](TensorId id) {
      if (id != kNoTensor) dense[id] = true;
    };
    for (const Entry& entry : entries_) {
      if (entry.step) std::ranges::for_each(entry.step->tensors, mark);
      if (!entry.layer) continue;
      std::ranges::for_each(entry.layer->whole_inputs, mark);
      for (const Layer::Port& port :
           {entry.layer->input, entry.layer->second, entry.layer->output}) {
        if (!port.takes_pitch) mark(port.id);
      }
    }
    return dense;
  }

  void Link(Entry& entry) {
    Layer& layer = *entry.layer;
    const auto chain_of = [&](TensorId id) {
      Entry* writer = SoleWriter(id);
      return writer != nullptr && writer->chain ? writer : nullptr;
    };
    // An elementwise layer can follow either of its operands: best the one written last.
    if (layer.is_elementwise && chain_of(layer.second.id) > chain_of(layer.input.id)) {
      std::swap(layer.input, layer.second);
    }
    Entry* writer = chain_of(layer.input.id);
    if (writer != nullptr && writer->chain->Append(context_, entry.layer)) {
      entry.chain = std::exchange(writer->chain, std::nullopt);
    } else {
      entry.step = std::move(layer.prologue);
      entry.chain.emplace(std::move(entry.layer));
    }
  }

  const Context& context_;
  const std::vector<Node>& nodes_;
  std::vector<int> uses_;
  std::vector<size_t> writers_;
  std::vector<Entry> entries_;
};

}  // namespace

std::unique_ptr<Program> Compile(const Machine& machine, Graph graph, WeightCache& weights) {
  Simplify(graph);
  LowerProducts(graph, weights);
  GatherReducedAxes(graph);
  MakeActivationsUnsigned(graph);
  TabulateBytes(graph);
  SimplifyMovement(graph);
  Context context{machine, graph, weights, machine};
  // A small model is quicker on one core throughout than with its data moving between several.
  constexpr double kStepsWorthSharing = 32;
  double cycles = 0;
  for (const Node& node : graph.nodes)
    cycles += CycleRoof(machine.kernels).Seconds(WorkOf(graph, node));
  context.threads = context.ThreadsFor(cycles / kStepsWorthSharing);
  return Scheduler(context).Run();
}

}  // namespace nnferry::cpu
