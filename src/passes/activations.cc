#include "ops/binary.h"
#include "ops/conv.h"
#include "ops/mat_mul.h"
#include "ops/pool.h"
#include "ops/transpose_conv.h"
#include "ops/unary.h"
#include "passes/rewriter.h"
#include "passes/simplify.h"

namespace nnferry {
namespace {

// The node's operator with `outer` applied after its own clamp, if it is one of these.
template <typename T, typename... Others>
std::shared_ptr<const Op> WithClamp(const Node& node, const Clamp& outer) {
  if (const T* op = node.As<T>()) {
    auto clamped = std::make_shared<T>(*op);
    clamped->clamp = {outer(op->clamp.min), outer(op->clamp.max)};
    return clamped;
  }
  if constexpr (sizeof...(Others) > 0) return WithClamp<Others...>(node, outer);
  return nullptr;
}

void FuseClamp(const Rewriter& rewriter, Node& node, const Clamp& clamp) {
  const TensorId input = node.inputs[0];
  const TensorType& type = rewriter.tensor(input).type;
  const Node* producer = rewriter.Producer(input);
  // With another scale in between, there would be one rounding fewer.
  if (producer == nullptr || !rewriter.UsedOnce(input) ||
      type != rewriter.tensor(node.outputs[0]).type ||
      !(type.is_float32() || type.is_quantized_byte())) {
    return;
  }
  if (auto op = WithClamp<Conv, TransposeConv, MatMul, Pool, Binary, Unary>(*producer, clamp)) {
    node = {std::move(op), producer->inputs, node.outputs, producer->label};
  }
}

void RecogniseSilu(const Rewriter& rewriter, Node& node, const Clamp& clamp) {
  if (!rewriter.tensor(node.outputs[0]).type.is_float32()) return;
  for (const int side : {0, 1}) {
    const TensorId x = node.inputs[side];
    const Node* gate = rewriter.Producer<Unary>(node.inputs[1 - side]);
    if (gate != nullptr && gate->inputs[0] == x &&
        gate->As<Unary>()->kind == Unary::Kind::kLogistic && gate->As<Unary>()->clamp == Clamp{}) {
      node.op = std::make_shared<Unary>(Unary::Kind::kSilu, clamp);
      node.inputs = {x};
      return;
    }
  }
}

void FuseActivation(Rewriter& rewriter, Node& node) {
  const auto* unary = node.As<Unary>();
  const auto* binary = node.As<Binary>();
  if (unary != nullptr && unary->kind == Unary::Kind::kIdentity) {
    FuseClamp(rewriter, node, unary->clamp);
  } else if (binary != nullptr && binary->kind == Binary::Kind::kMultiply) {
    RecogniseSilu(rewriter, node, binary->clamp);
  }
}

}  // namespace

void FuseActivations(Graph& graph) { Rewriter::Run(graph, &FuseActivation); }

}  // namespace nnferry
