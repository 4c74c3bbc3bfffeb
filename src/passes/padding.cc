#include "ops/conv.h"
#include "ops/pad.h"
#include "passes/rewriter.h"
#include "passes/simplify.h"

namespace nnferry {
namespace {

// The axis with explicit padding, which also covers what a Pad had added to its input.
WindowAxis Widened(const Sweep& sweep, int64_t before, int64_t after) {
  const int64_t own_after = std::max<int64_t>(0, sweep.PadAfter());
  return {sweep.stride, sweep.dilation, sweep.pad_before + before, own_after + after};
}

void MovePadIntoConv(Rewriter& rewriter, Node& node) {
  const auto* conv = node.As<Conv>();
  const Node* pad = conv != nullptr ? rewriter.Producer<Pad>(node.inputs[0]) : nullptr;
  if (pad == nullptr || pad->inputs[2] != kNoTensor) return;
  const Tensor& unpadded = rewriter.tensor(pad->inputs[0]);
  if (unpadded.type != rewriter.tensor(node.inputs[0]).type || unpadded.byte_size() == 0) return;
  const auto [before, after] = Pad::AmountsOf(rewriter.graph().InputsOf(*pad)).value();
  if (before[0] + after[0] + before[3] + after[3] != 0) return;

  const ConvGeometry geometry =
      conv->Geometry(rewriter.shape(node.inputs[0]), rewriter.shape(node.inputs[1])).value();
  const Window window{Widened(geometry.y, before[1], after[1]),
                      Widened(geometry.x, before[2], after[2])};
  node.op = std::make_shared<Conv>(window, conv->clamp);
  node.inputs[0] = pad->inputs[0];
}

}  // namespace

void FusePadding(Graph& graph) { Rewriter::Run(graph, &MovePadIntoConv); }

}  // namespace nnferry
