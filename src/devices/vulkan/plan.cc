#include "devices/vulkan/plan.h"

#include <algorithm>
#include <cstring>

#include "devices/vulkan/lowering.h"
#include "ops/binary.h"
#include "ops/compare.h"
#include "ops/concat.h"
#include "ops/convert.h"
#include "ops/gather.h"
#include "ops/layer_norm.h"
#include "ops/lookup.h"
#include "ops/mat_mul.h"
#include "ops/pad.h"
#include "ops/pool.h"
#include "ops/reduce.h"
#include "ops/reshape.h"
#include "ops/resize.h"
#include "ops/select.h"
#include "ops/softmax.h"
#include "ops/strided.h"
#include "ops/transpose_conv.h"
#include "ops/unary.h"
#include "passes/simplify.h"

namespace nnferry::vulkan {
namespace {

template <typename Operator, typename... Others>
Status LowerAnyOf(Lowering& lowering, const Node& node) {
  if (const auto* op = node.As<Operator>()) return Lower(lowering, node, *op);
  if constexpr (sizeof...(Others) > 0) return LowerAnyOf<Others...>(lowering, node);
  return Unsupported("there is no shader for {}", node.op->name());
}

// Their shaders sum bytes in 32 bits.
Status CheckNotWide(const Lowering& lowering, const Node& node) {
  if (node.As<Conv>() == nullptr && node.As<TransposeConv>() == nullptr &&
      node.As<MatMul>() == nullptr && node.As<Pool>() == nullptr && node.As<Softmax>() == nullptr) {
    return {};
  }
  for (const TensorId id : {node.inputs[0], node.outputs[0]}) {
    const TensorType& type = lowering.type(id);
    if (type.is_quantized() && !type.is_byte()) {
      return Unsupported("there is no shader for {} on {}", node.op->name(), type.ToString());
    }
  }
  return {};
}

Status LowerNode(Lowering& lowering, const Node& node) {
  NNF_TRY(CheckNotWide(lowering, node));
  NNF_TRY(lowering.Begin(node));
  return LowerAnyOf<Conv, Binary, Unary, Reshaping, MatMul, Lookup, Convert, Walk, Concat, Pool,
                    Reduce, Softmax, LayerNorm, Pad, Resize, TransposeConv, ArgReduce, Cast,
                    Compare, Select, Gather, GatherNd>(lowering, node);
}

Graph Alone(const Graph& graph, Node node) {
  Graph alone;
  for (TensorId& id : node.inputs) {
    if (id == kNoTensor) continue;
    id = alone.Add(graph[id]);
    if (!alone[id].is_constant()) alone.inputs.push_back(id);
  }
  for (TensorId& id : node.outputs) alone.outputs.push_back(id = alone.Add(graph[id]));
  alone.nodes.push_back(std::move(node));
  return alone;
}

// The error does not name the node, which `failed` then points to.
Result<Plan> Lowered(const Hardware& hardware, Graph& graph, bool allow_fp16, const Node*& failed) {
  Simplify(graph);
  TabulateBytes(graph);
  Lowering lowering(hardware, graph, allow_fp16);
  for (const Node& node : graph.nodes) {
    failed = &node;
    NNF_TRY(LowerNode(lowering, node));
  }
  return std::move(lowering).Finish();
}

}  // namespace

Buffer Dispatch::Parameters() const {
  Storage bytes(sizeof(common) + own.size());
  std::memcpy(bytes.data(), &common, sizeof(common));
  std::ranges::copy(own.bytes(), bytes.data() + sizeof(common));
  return Buffer(std::move(bytes));
}

bool Plan::RunsOnce(const Dispatch& dispatch) const {
  return dispatch.prepares && std::ranges::all_of(dispatch.inputs, [&](BlockId id) {
           return id == kNoBlock || blocks[id].data;
         });
}

Result<Plan> MakePlan(const Hardware& hardware, Graph graph, bool allow_fp16) {
  const Node* failed = nullptr;
  Result<Plan> plan = Lowered(hardware, graph, allow_fp16, failed);
  if (!plan) return Within(failed->label, plan.error());
  return plan;
}

Result<double> EstimateSeconds(const Hardware& hardware, const Graph& graph, const Node& node) {
  Graph alone = Alone(graph, node);
  const Node* failed = nullptr;
  const Plan plan = NNF_TRY(Lowered(hardware, alone, false, failed));
  double seconds = 0;
  for (const Dispatch& dispatch : plan.dispatches) {
    if (plan.RunsOnce(dispatch)) continue;
    auto bytes = static_cast<double>(plan.blocks[dispatch.output].bytes);
    for (const BlockId id : dispatch.inputs) {
      // A gather reads only what it writes.
      if (id == kNoBlock || dispatch.shader == &kGatherShader) continue;
      bytes += static_cast<double>(plan.blocks[id].bytes);
    }
    seconds += std::max(dispatch.compute_seconds, bytes / hardware.bytes_per_second);
    // Most elementwise nodes become an epilogue, and need no dispatch of their own.
    constexpr double kShareNotFused = 0.25;
    seconds += hardware.dispatch_seconds * (dispatch.stages > 0 ? kShareNotFused : 1);
  }
  return seconds;
}

}  // namespace nnferry::vulkan
