#include <unordered_map>

#include "ops/binary.h"
#include "ops/concat.h"
#include "ops/convert.h"
#include "ops/emitter.h"
#include "ops/interpret.h"
#include "ops/operands.h"
#include "ops/pad.h"
#include "ops/reduce.h"
#include "ops/transpose.h"
#include "ops/unary.h"
#include "passes/rewriter.h"
#include "passes/simplify.h"

namespace nnferry {
namespace {

// For each axis of the result, the axis of the source.
using Order = std::array<int, 4>;
constexpr Order kToLast = {0, 2, 3, 1};
constexpr Order kToFirst = {0, 3, 1, 2};

StridedRead Reordering(const Shape& source, const Order& order) {
  StridedRead read;
  for (const int axis : order) {
    read.shape.push_back(source[axis]);
    read.strides.push_back(source.Strides()[axis]);
  }
  return read;
}

// An NCHW tensor may have an NHWC twin. A node that computes on twins is followed by a transpose
// back to its old output, which is dead unless something still needs that.
class Twins {
 public:
  void Visit(Rewriter& rewriter, Node& node) {
    const Graph& graph = rewriter.graph();
    const auto is_per_channel = [&](TensorId id) {
      return id != kNoTensor && graph[id].type.is_per_channel();
    };
    if (node.inputs.empty() || std::ranges::any_of(node.inputs, is_per_channel)) return;
    if (IsTranspose(rewriter, node, kToFirst)) {
      twins_[node.outputs[0]] = node.inputs[0];
    } else if (std::ranges::any_of(node.inputs, [&](TensorId id) { return twins_.contains(id); })) {
      Follow(rewriter, node);
    }
  }

 private:
  static bool IsTranspose(const Rewriter& rewriter, const Node& node, const Order& order) {
    const auto* op = node.As<Transpose>();
    if (op == nullptr || rewriter.shape(node.inputs[0]).rank() != 4 ||
        rewriter.tensor(node.inputs[0]).type != rewriter.tensor(node.outputs[0]).type) {
      return false;
    }
    const StridedRead read = op->Read(rewriter.graph().InputsOf(node), 0).value();
    const StridedRead wanted = Reordering(rewriter.shape(node.inputs[0]), order);
    return read.shape == wanted.shape && read.strides == wanted.strides;
  }

  // Where an axis of NCHW is in NHWC.
  static int32_t Moved(int64_t axis) { return kToFirst[axis < 0 ? axis + 4 : axis]; }

  void Follow(Rewriter& rewriter, Node& node) {
    const Emitter e{rewriter.graph(), node.label};
    if (IsTranspose(rewriter, node, kToLast)) {
      rewriter.MakeReshape(node, twins_[node.inputs[0]]);
    } else if (const auto* concat = node.As<Concat>()) {
      RunOnTwins(rewriter, node, std::make_shared<Concat>(Moved(concat->axis)), node.inputs.size());
    } else if (node.As<Unary>() != nullptr || node.As<Binary>() != nullptr ||
               node.As<Convert>() != nullptr || node.As<Cast>() != nullptr) {
      RunOnTwins(rewriter, node, node.op, node.inputs.size());
    } else if (!twins_.contains(node.inputs[0])) {
      return;
    } else if (node.As<Pad>() != nullptr) {
      const auto [before, after] = Pad::AmountsOf(e.graph.InputsOf(node)).value();
      Shape amounts;
      for (const int axis : kToLast) {
        amounts.push_back(before[axis]);
        amounts.push_back(after[axis]);
      }
      node.inputs[1] = e.Dims(amounts);
      e[node.inputs[1]].shape = Shape{4, 2};
      RunOnTwins(rewriter, node, node.op, 1);
    } else if (const auto* reduce = node.As<Reduce>()) {
      const uint32_t bits = Reduce::Axes(e.graph.InputsOf(node)).value();
      // Dropped axes leave the others in the same order only without the channels, or without
      // space.
      if (!reduce->keep_dims && (bits & 0b0010) == 0 && (bits & 0b1100) != 0b1100) return;
      std::vector<int32_t> axes;
      for (int axis = 0; axis < 4; ++axis) {
        if ((bits >> axis & 1) != 0) axes.push_back(Moved(axis));
      }
      node.inputs[1] = e.Ints(axes);
      if (reduce->keep_dims) return RunOnTwins(rewriter, node, node.op, 1);
      node.inputs[0] = twins_[node.inputs[0]];
    }
  }

  // The first `images` inputs are broadcast to NCHW.
  void RunOnTwins(Rewriter& rewriter, Node& node, std::shared_ptr<const Op> op, size_t images) {
    const TensorId output = node.outputs[0];
    if (rewriter.shape(output).rank() != 4) return;
    std::vector<TensorId> inputs = node.inputs;
    for (size_t i = 0; i < images; ++i) inputs[i] = TwinOf(rewriter, inputs[i]);
    const Shape shape = Reordering(rewriter.shape(output), kToLast).shape;
    twins_[output] = rewriter.Emit(std::move(op), inputs, rewriter.tensor(output).type, shape);
    node.op = std::make_shared<Walk>(Reordering(shape, kToFirst));
    node.inputs = {twins_[output]};
  }

  TensorId TwinOf(Rewriter& rewriter, TensorId id) {
    if (const auto known = twins_.find(id); known != twins_.end()) return known->second;
    Graph& graph = rewriter.graph();
    const Shape own = rewriter.shape(id);
    const StridedRead read =
        Reordering(Join({Part({1, 1, 1, 1}, own.rank(), 4), own}).value(), kToLast);
    const auto walk = std::make_shared<Walk>(read);
    if (!graph[id].is_constant()) return rewriter.Emit(walk, {id}, graph[id].type, read.shape);
    const TensorId twin = graph.Add({.type = graph[id].type, .shape = read.shape});
    graph[twin].data = EvaluateNode(graph, {walk, {id}, {twin}}).value().front();
    return twin;
  }

  std::unordered_map<TensorId, TensorId> twins_;
};

}  // namespace

void KeepChannelsLast(Graph& graph) {
  Twins twins;
  Rewriter::Run(graph, [&](Rewriter& rewriter, Node& node) { twins.Visit(rewriter, node); });
}

}  // namespace nnferry
