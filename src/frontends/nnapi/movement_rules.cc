// Operations that move elements and compute nothing.

#include <numeric>

#include "frontends/nnapi/rules.h"
#include "ops/composite.h"
#include "ops/concat.h"
#include "ops/convert.h"
#include "ops/gather.h"
#include "ops/hashing.h"
#include "ops/operands.h"
#include "ops/pad.h"
#include "ops/rearrange.h"
#include "ops/reshape.h"
#include "ops/slice.h"
#include "ops/split.h"
#include "ops/transpose.h"

namespace nnferry::nnapi {
namespace {

// For an operation that has the operator's operands, in its order.
template <typename T>
Status Move(Builder& b) {
  NNF_TRY(b.CheckKeepsScale());
  return b.Finish(T(), b.inputs);
}

template <TensorId (*compose)(const Emitter&, TensorId, TensorId)>
Status Compose(Builder& b) {
  return b.YieldMoved(compose(b, b.inputs[0], b.inputs[1]));
}

Status LowerConcatenation(Builder& b) {
  std::vector<TensorId> parts(b.inputs.size() - 1);
  for (TensorId& part : parts) part = b.Converted(b.Tensor(), b.output_type());
  return b.Finish(Concat(b.Int()), parts);
}

Status CheckPack(OperandTypes inputs, OperandTypes outputs) {
  size_t rank = std::max<size_t>(outputs[0]->dims.size(), 1) - 1;
  for (const OperandType* part : inputs.subspan(1)) {
    if (rank == 0) rank = part->dims.size();
    NNF_TRY(CheckKnownRank("an input", *part, rank, rank));
  }
  return CheckSameScale(inputs.subspan(1), *outputs[0]);
}

Status LowerPack(Builder& b) {
  const int32_t axis = b.Int();
  if (axis < 0) return Invalid("the axis is {}, but cannot be negative", axis);
  std::vector<TensorId> parts(b.inputs.size() - 1);
  for (TensorId& part : parts)
    part = b.Apply(ExpandDims(), {b.Tensor(), b.inputs[0]}, b.output_type());
  return b.Finish(Concat(axis), parts);
}

Status LowerSplit(Builder& b) {
  NNF_TRY(CheckSameScale(b.output_types, b.declared(0)));
  const std::vector<TensorId> operands = {b.Tensor(), b.Tensor()};
  return b.Finish(Split(b.Int()), operands);
}

Status LowerSqueeze(Builder& b) {
  const auto squeeze = [](Emitter& e) {
    const TensorId list = e.inputs[1];
    const auto axes = list == kNoTensor ? std::span<const int32_t>() : e[list].data.as<int32_t>();
    return e.Apply(Squeeze({axes.begin(), axes.end()}), {e.inputs[0]}, e.output_type());
  };
  return b.YieldMoved(b.WithRank(Defer(b, b.inputs, b.type(b.inputs[0]), squeeze, {1})));
}

Status LowerTranspose(Builder& b) {
  if (b.inputs[1] != kNoTensor) return Move<Transpose>(b);
  return b.YieldMoved(Defer(b, {b.inputs[0]}, b.type(b.inputs[0]), [](Emitter& e) {
    std::vector<int32_t> axes(e.shape(e.inputs[0]).rank());
    std::iota(axes.rbegin(), axes.rend(), 0);
    return e.Transposed(e.inputs[0], axes);
  }));
}

// Unlike in LiteRT, an axis that shrinks must be sliced forwards to a length of exactly 1.
Status LowerStridedSlice(Builder& b) {
  const std::vector<TensorId> operands = {b.Tensor(), b.Tensor(), b.Tensor(), b.Tensor()};
  StridedSlice::Masks masks;
  for (uint32_t* mask : {&masks.begin, &masks.end}) *mask = b.Int();
  const auto shrink = [mask = b.Int()](Emitter& e) -> Result<TensorId> {
    const auto strides = e[e.inputs[1]].data.as<int32_t>();
    NNF_TRY(
        CheckElements("the list of strides", e.shape(e.inputs[1]), e.shape(e.inputs[0]).rank()));
    std::vector<int64_t> axes;
    for (int64_t axis = 0; axis < std::ssize(strides); ++axis) {
      if ((mask >> axis & 1) == 0) continue;
      if (strides[axis] < 0)
        return Invalid("axis {} shrinks, so its stride must be positive", axis);
      axes.push_back(axis);
    }
    return axes.empty() ? e.inputs[0] : e.Apply(Squeeze(axes), {e.inputs[0]}, e.output_type());
  };
  const TensorType type = b.type(operands[0]);
  const TensorId slice = b.Apply(StridedSlice(masks), operands, type);
  return b.YieldMoved(b.WithRank(Defer(b, {slice, operands[3]}, type, shrink, {1})));
}

Status LowerPad(Builder& b) {
  NNF_TRY(b.CheckKeepsScale());
  std::vector<TensorId> operands = {b.Tensor(), b.Tensor(), b.Tensor()};
  if (operands[2] != kNoTensor) operands[2] = b.Apply(Cast(), {operands[2]}, b.output_type());
  return b.Finish(Pad(), operands);
}

// For an operation that keeps the rank and scale, and is steered by a list of this shape.
Status CheckSteered(OperandTypes inputs, OperandTypes outputs, const Dims& list) {
  NNF_TRY(Combine(inputs[1]->dims, list));
  NNF_TRY(Combine(Dims(inputs[0]->dims.size()), Dims(outputs[0]->dims.size())));
  return CheckSameScale(outputs, *inputs[0]);
}

Status CheckMirrorPad(OperandTypes inputs, OperandTypes outputs) {
  return CheckSteered(inputs, outputs, {static_cast<uint32_t>(inputs[0]->dims.size()), 2});
}

Status CheckReverse(OperandTypes inputs, OperandTypes outputs) {
  return CheckSteered(inputs, outputs, {1});
}

Status LowerMirrorPad(Builder& b) {
  const TensorId x = b.Tensor();
  const TensorId amounts = b.Tensor();
  const int32_t mode = b.Int();
  if (mode != 0 && mode != 1) return Invalid("the mode is {}, not 0 or 1", mode);
  return b.YieldMoved(MirrorPad(b, x, amounts, /*repeat_edge=*/mode == 1));
}

Status LowerChannelShuffle(Builder& b) {
  const TensorId x = b.Tensor();
  const int32_t groups = b.Int();
  return b.YieldMoved(ChannelShuffle(b, x, groups, b.Int()));
}

Status LowerGather(Builder& b) {
  NNF_TRY(b.CheckKeepsScale());
  const TensorId x = b.Tensor();
  return b.Finish(Gather(b.Int(), 0), {x, b.inputs[2]});
}

Status LowerEmbeddingLookup(Builder& b) {
  NNF_TRY(b.CheckKeepsScale(1));
  return b.Finish(Gather(0, 0), {b.inputs[1], b.inputs[0]});
}

Status LowerHashtableLookup(Builder& b) {
  NNF_TRY(b.CheckKeepsScale(2));
  return b.Finish(KeyLookup(), b.inputs);
}

Status LowerFill(Builder& b) {
  b.Yield(BroadcastTo(b, b.inputs[1], b.inputs[0]));
  return {};
}

Status LowerRank(Builder& b) {
  b.Yield(Defer(b, b.inputs, b.output_type(),
                [](Emitter& e) { return e.Reshaped(e.Ints({e.shape(e.inputs[0]).rank()}), {}); }));
  return {};
}

constexpr Rule kRules[] = {
    {NNFERRY_OPERATION(RESHAPE), {"T i > T", kNumbers, 4}, Move<Reshape>},
    {NNFERRY_OPERATION(EXPAND_DIMS), {"T I > T", kNumbers}, Move<ExpandDims>},
    {NNFERRY_OPERATION(SQUEEZE), {"T i? > T", kReals, 4}, LowerSqueeze},
    {NNFERRY_OPERATION(TRANSPOSE), {"T i? > T", kReals, 4}, LowerTranspose},
    {NNFERRY_OPERATION(CHANNEL_SHUFFLE), {"T II > T", kReals, 4}, LowerChannelShuffle},
    {NNFERRY_OPERATION(REVERSE), {"T i > T", kNumbers}, Compose<Reverse>, CheckReverse},
    {NNFERRY_OPERATION(TILE), {"T i > T", kNumbers}, Compose<Tile>},
    {NNFERRY_OPERATION(SLICE), {"T ii > T", kNumbers}, Move<Slice>},
    {NNFERRY_OPERATION(STRIDED_SLICE), {"T iii III > T", kReals, 4}, LowerStridedSlice},
    {NNFERRY_OPERATION(SPLIT), {"T II > T*", kNumbers}, LowerSplit},
    {NNFERRY_OPERATION(CONCATENATION), {"T* I > T", kReals, 4}, LowerConcatenation},
    {NNFERRY_OPERATION(PACK), {"I T* > T", kNumbers}, LowerPack, CheckPack},
    {NNFERRY_OPERATION(PAD), {"T i > T", kReals, 4}, LowerPad},
    {NNFERRY_OPERATION(PAD_V2), {"T i V > T", kReals, 4}, LowerPad},
    {NNFERRY_OPERATION(MIRROR_PAD), {"T i I > T", kNumbers}, LowerMirrorPad, CheckMirrorPad},
    {NNFERRY_OPERATION(GATHER), {"T I i > T", kNumbers}, LowerGather},
    {NNFERRY_OPERATION(EMBEDDING_LOOKUP), {"i T > T", kNumbers}, LowerEmbeddingLookup},
    {NNFERRY_OPERATION(HASHTABLE_LOOKUP),
     {"ii T > T u", 1U << ANEURALNETWORKS_TENSOR_FLOAT32 | kInts | kUnsigned},
     LowerHashtableLookup},
    {NNFERRY_OPERATION(FILL), {"i V > T", kFloats | kInts}, LowerFill},
    {NNFERRY_OPERATION(RANK), {"T > I", kTensors}, LowerRank},
};

}  // namespace

std::span<const Rule> MovementRules() { return kRules; }

}  // namespace nnferry::nnapi
