#include <algorithm>

#include "devices/vulkan/lowering.h"
#include "ops/concat.h"
#include "ops/elements.h"
#include "ops/gather.h"
#include "ops/pad.h"
#include "passes/simplify.h"

namespace nnferry::vulkan {
namespace {

Status LowerWalk(Lowering& lowering, const Node& node, StridedRead read) {
  if (read.shape.elements() == 0) return {};
  if (WordsOf(lowering.type(node.inputs[0])) == 2) {
    read = MergeAxes(read);
    if (read.shape.rank() == kMaxRank)
      return Unsupported("input 0 is int64 with {} axes", kMaxRank);
    read.offset *= 2;
    for (int axis = 0; axis < read.shape.rank(); ++axis) read.strides[axis] *= 2;
    read.shape.push_back(2);
    read.strides.push_back(1);
  }
  return lowering.Complete(lowering.Walking(lowering.BlockOf(node.inputs[0]), read));
}

// A thread moves a quad if everything is aligned, and otherwise one element.
void SpreadElements(const Lowering& lowering, Dispatch& dispatch, int64_t elements, bool is_wide) {
  dispatch.constants[kWideId] = is_wide;
  lowering.Spread(dispatch, is_wide ? elements / 4 : elements);
}

// Picks along axes [first, first + count) of the values, in each entry of the leading batch axes.
Status LowerGather(Lowering& lowering, const Node& node, int batch_axes, int first, int count) {
  const Shape values = lowering.shape(node.inputs[0]);
  const Shape indices = lowering.shape(node.inputs[1]);
  const int64_t words = WordsOf(lowering.type(node.inputs[0]));
  const int64_t slice = values.Product(first + count, values.rank()) * words;
  Dispatch dispatch(kGatherShader);
  dispatch.SetOwn(GatherParameters{
      .slice = AxisOf(slice),
      .picks = AxisOf(indices.Product(batch_axes, indices.rank()) / count),
      .tables =
          AxisOf(values.Product(batch_axes, first), values.Product(first, values.rank()) * words)});
  for (int i = 0; i < count; ++i) {
    dispatch.common.maps[0].axes[i] =
        AxisOf(values[first + i], values.Strides()[first + i] * words);
  }
  dispatch.constants[kRankId] = count;
  for (const int slot : {0, 1}) lowering.Read(dispatch, slot, lowering.BlockOf(node.inputs[slot]));
  if (WordsOf(lowering.type(node.inputs[1])) == 2)
    dispatch.constants[kFormatIds + 1] = kInt64Format;
  dispatch.side_output = lowering.AddFault(fmt::format("an index is outside {}", values));
  SpreadElements(lowering, dispatch, lowering.shape(node.outputs[0]).elements() * words,
                 slice % 4 == 0);
  return lowering.Complete(std::move(dispatch));
}

BlockId PaddingValue(Lowering& lowering, const Node& node) {
  if (node.inputs[2] != kNoTensor) return lowering.BlockOf(node.inputs[2]);
  const int32_t zero[] = {ZeroPointOf(lowering.type(node.outputs[0]))};
  return lowering.AddConstant(Buffer::CopyOf(zero));
}

}  // namespace

Status Lower(Lowering& lowering, const Node& node, const Reshaping& /*op*/) {
  if (lowering.BlockOf(node.inputs[0]) == lowering.BlockOf(node.outputs[0])) return {};
  return LowerWalk(lowering, node, {0, {lowering.shape(node.inputs[0]).elements()}, {1}});
}

Status Lower(Lowering& lowering, const Node& node, const Walk& op) {
  return LowerWalk(lowering, node, op.read);
}

Status Lower(Lowering& lowering, const Node& node, const Concat& op) {
  const Shape shape = lowering.shape(node.outputs[0]);
  const int64_t rows = shape.Product(0, NNF_TRY(ResolveAxis(op.axis, shape.rank())));
  const auto width_of = [&](TensorId id) {
    return static_cast<int>(lowering.shape(id).elements() * WordsOf(lowering.type(id)) / rows);
  };
  std::vector<TensorId> parts = node.inputs;
  std::erase_if(parts, [&](TensorId id) { return width_of(id) == 0; });
  const bool is_wide =
      std::ranges::all_of(parts, [&](TensorId id) { return width_of(id) % 4 == 0; });

  int first = 0;
  for (size_t next = 0; next < parts.size();) {
    Dispatch dispatch(kJoinShader);
    JoinParameters parameters{.first = first};
    int width = 0;
    for (int slot = 0; slot < kKernelSlots && next < parts.size(); ++slot, ++next) {
      parameters.parts[slot] = {width, width_of(parts[next])};
      width += width_of(parts[next]);
      lowering.Read(dispatch, slot, lowering.BlockOf(parts[next]));
    }
    parameters.row = AxisOf(width, width_of(node.outputs[0]));
    dispatch.SetOwn(parameters);
    SpreadElements(lowering, dispatch, rows * width, is_wide);
    if (parts.size() <= kKernelSlots) return lowering.Complete(std::move(dispatch));
    lowering.Write(dispatch, lowering.BlockOf(node.outputs[0]));
    NNF_TRY(lowering.Add(std::move(dispatch)));
    first += width;
  }
  return {};
}

Status Lower(Lowering& lowering, const Node& node, const Pad& /*op*/) {
  if (node.inputs[2] != kNoTensor) {
    NNF_TRY(CheckNotInt64("the value", lowering.type(node.inputs[2])));
  }
  const Shape before = NNF_TRY(Pad::AmountsOf(lowering.graph().InputsOf(node))).before;
  const Shape from = lowering.shape(node.inputs[0]);
  const Shape to = lowering.shape(node.outputs[0]);

  // From the innermost axis out, each one takes in the unpadded ones inside it.
  Dispatch dispatch(kPadShader);
  PadParameters parameters{};
  int rank = 0;
  int64_t inner = WordsOf(lowering.type(node.inputs[0]));
  int64_t stride = 1;
  for (int axis = from.rank() - 1; axis >= 0; --axis) {
    if (from[axis] == to[axis]) {
      inner *= from[axis];
      continue;
    }
    dispatch.common.maps[0].axes[rank] = AxisOf(to[axis] * inner, stride);
    parameters.inside[rank++] = {static_cast<int>(before[axis] * inner),
                                 static_cast<int>(from[axis] * inner)};
    stride *= from[axis] * inner;
    inner = 1;
  }
  if (inner > 1 || rank == 0) {
    dispatch.common.maps[0].axes[rank] = AxisOf(inner, stride);
    parameters.inside[rank++] = {0, static_cast<int>(inner)};
  }
  dispatch.constants[kRankId] = rank;
  dispatch.SetOwn(parameters);
  lowering.Read(dispatch, 0, lowering.BlockOf(node.inputs[0]));
  lowering.Read(dispatch, 1, PaddingValue(lowering, node));
  const Interval& row = parameters.inside[0];
  SpreadElements(lowering, dispatch, to.elements() * WordsOf(lowering.type(node.inputs[0])),
                 (row.first | row.size | dispatch.common.maps[0].axes[0].size) % 4 == 0);
  return lowering.Complete(std::move(dispatch));
}

Status Lower(Lowering& lowering, const Node& node, const Gather& op) {
  const int axis = NNF_TRY(ResolveAxis(op.axis, lowering.shape(node.inputs[0]).rank()));
  const int64_t batch_axes =
      op.batch_dims + (op.batch_dims < 0 ? lowering.shape(node.inputs[1]).rank() : 0);
  return LowerGather(lowering, node, static_cast<int>(batch_axes), axis, 1);
}

Status Lower(Lowering& lowering, const Node& node, const GatherNd& /*op*/) {
  return LowerGather(lowering, node, 0, 0, static_cast<int>(lowering.shape(node.inputs[1]).back()));
}

}  // namespace nnferry::vulkan
