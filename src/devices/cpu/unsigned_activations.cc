#include <algorithm>

#include "devices/cpu/lowering.h"
#include "ops/binary.h"
#include "ops/concat.h"
#include "ops/conv.h"
#include "ops/convert.h"
#include "ops/gather.h"
#include "ops/lookup.h"
#include "ops/mat_mul.h"
#include "ops/pad.h"
#include "ops/pool.h"
#include "ops/reduce.h"
#include "ops/reshape.h"
#include "ops/resize.h"
#include "ops/softmax.h"
#include "ops/strided.h"
#include "ops/unary.h"
#include "passes/rewriter.h"

namespace nnferry::cpu {
namespace {

template <typename... Ops>
bool IsAnyOf(const Node& node) {
  return (... || (node.As<Ops>() != nullptr));
}

std::shared_ptr<const Op> SignFlip() {
  Lookup::Table table;
  for (size_t i = 0; i < table.size(); ++i) table[i] = i ^ 0x80;
  return std::make_shared<Lookup>(table);
}

// Each int8 tensor may have a uint8 twin. A node that computes on twins is followed by a flip back
// to its old output, which is dead unless something still needs that.
class Twins {
 public:
  explicit Twins(const Graph& graph) : twins_(graph.tensors.size(), kNoTensor) {}

  void Visit(Rewriter& rewriter, Node& node) {
    const Graph& graph = rewriter.graph();
    if (!CanShift(graph, node)) return;
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      if (IsSigned(graph, node.inputs[i]) && !IsWeights(graph, node, i)) {
        node.inputs[i] = TwinOfInput(rewriter, node.inputs[i]);
      }
    }
    const TensorId output = node.outputs[0];
    if (!IsSigned(graph, output)) return;
    twins_[output] =
        rewriter.Emit(node.op, node.inputs, Unsigned(graph[output].type), rewriter.shape(output));
    node.op = flip_;
    node.inputs = {twins_[output]};
  }

 private:
  static bool IsSigned(const Graph& graph, TensorId id) {
    return id != kNoTensor && graph[id].type.data_type == DataType::kInt8;
  }

  // Packing takes weights of either sign.
  static bool IsWeights(const Graph& graph, const Node& node, size_t input) {
    if (input != 1 || !IsAnyOf<Conv, MatMul>(node)) return false;
    const Tensor& weights = graph[node.inputs[1]];
    return weights.is_constant() || weights.type.is_per_channel() ||
           graph[node.inputs[0]].type.is_float32();
  }

  static bool CanShift(const Graph& graph, const Node& node) {
    if (!IsAnyOf<Conv, MatMul, Pool, Unary, Convert, Binary, Reduce, ArgReduce, Softmax, Resize,
                 Reshaping, Walk, Concat, Pad, Gather, GatherNd>(node)) {
      return false;
    }
    // A twin of a whole table would cost more than flipping the rows that are read.
    if (IsAnyOf<Gather, GatherNd>(node) && graph[node.inputs[0]].is_constant()) return false;
    const auto has_twin = [&](TensorId id) {
      return !IsSigned(graph, id) || graph[id].type.is_quantized_byte();
    };
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      if (!has_twin(node.inputs[i]) && !IsWeights(graph, node, i)) return false;
    }
    return has_twin(node.outputs[0]);
  }

  static TensorType Unsigned(const TensorType& type) {
    return TensorType::Quantized(DataType::kUint8, type.scale(), type.zero_point() + 128);
  }

  TensorId TwinOfInput(Rewriter& rewriter, TensorId id) {
    if (twins_[id] != kNoTensor) return twins_[id];
    const Tensor tensor = rewriter.tensor(id);
    const Shape shape = rewriter.shape(id);
    if (!tensor.is_constant())
      return twins_[id] = rewriter.Emit(flip_, {id}, Unsigned(tensor.type), shape);
    Storage flipped(tensor.data.size());
    std::ranges::transform(tensor.data.bytes(), flipped.data(),
                           [](std::byte b) { return b ^ std::byte{0x80}; });
    return twins_[id] = rewriter.graph().AddConstant(Unsigned(tensor.type), shape,
                                                     Buffer(std::move(flipped)));
  }

  std::shared_ptr<const Op> flip_ = SignFlip();
  std::vector<TensorId> twins_;
};

}  // namespace

void MakeActivationsUnsigned(Graph& graph) {
  Twins twins(graph);
  Rewriter::Run(graph, [&](Rewriter& rewriter, Node& node) { twins.Visit(rewriter, node); });
}

}  // namespace nnferry::cpu
