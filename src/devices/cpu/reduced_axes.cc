#include <bit>

#include "devices/cpu/lowering.h"
#include "ops/reduce.h"
#include "ops/strided.h"
#include "passes/rewriter.h"

namespace nnferry::cpu {
namespace {

// Whether the set bits are one unbroken run.
bool IsOneRun(uint32_t bits) {
  return bits == 0 || std::has_single_bit((bits >> std::countr_zero(bits)) + 1);
}

void GatherAxes(Rewriter& rewriter, Node& node) {
  const auto* reduce = node.As<Reduce>();
  if (reduce == nullptr) return;
  Graph& graph = rewriter.graph();
  const uint32_t axes = Reduce::Axes(graph.InputsOf(node)).value();
  const Shape shape = rewriter.shape(node.inputs[0]);
  if (IsOneRun(axes) || shape.elements() == 0) return;

  StridedRead read;
  std::vector<int32_t> moved;
  for (const uint32_t is_reduced : {0, 1}) {
    for (int axis = 0; axis < shape.rank(); ++axis) {
      if ((axes >> axis & 1) != is_reduced) continue;
      if (is_reduced != 0) moved.push_back(read.shape.rank());
      read.shape.push_back(shape[axis]);
      read.strides.push_back(shape.Strides()[axis]);
    }
  }
  Shape kept;
  for (int axis = 0; axis < moved.front(); ++axis) kept.push_back(read.shape[axis]);
  const TensorId walked = rewriter.Emit(std::make_shared<Walk>(read), {node.inputs[0]},
                                        graph[node.inputs[0]].type, read.shape);
  const TensorId list =
      graph.AddConstant({DataType::kInt32}, {std::ssize(moved)}, Buffer::CopyOf(moved));
  rewriter.MakeReshape(node, rewriter.Emit(std::make_shared<Reduce>(reduce->kind, false),
                                           {walked, list}, graph[node.outputs[0]].type, kept));
}

}  // namespace

void GatherReducedAxes(Graph& graph) { Rewriter::Run(graph, &GatherAxes); }

}  // namespace nnferry::cpu
