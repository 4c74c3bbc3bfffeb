#include "frontends/tflite/rules.h"
#include "ops/composite.h"
#include "ops/concat.h"
#include "ops/convert.h"
#include "ops/pad.h"
#include "ops/rearrange.h"
#include "ops/reshape.h"
#include "ops/shape_of.h"
#include "ops/slice.h"
#include "ops/split.h"
#include "ops/transpose.h"

namespace nnferry::tflite {
namespace {

void AddAxisToInputs(Builder& b, int32_t axis) {
  const TensorId place = b.Ints({axis});
  for (TensorId& id : b.inputs) id = b.Apply(ExpandDims(), {id, place}, b[id].type);
}

// The inputs of a legacy uint8 concatenation may each have their own scale.
void RequantizeInputs(Builder& b) {
  const TensorType output = b.output_type();
  for (TensorId& id : b.inputs) {
    if (b[id].type != output && b[id].type.is_quantized_byte() && output.is_quantized_byte()) {
      id = b.Apply(Convert(), {id}, output);
    }
  }
}

Status LowerConcatenation(Builder& b) {
  const int32_t axis = NNF_TRY(b.options.Int());
  if (NNF_TRY(b.options.Enum()) != 0) return Unsupported("a fused activation is not supported");
  // LiteRT joins constant scalars into a vector.
  if (b[b.inputs[0]].shape == Shape()) AddAxisToInputs(b, 0);
  RequantizeInputs(b);
  return b.Finish(Concat(axis), b.inputs);
}

Status LowerPack(Builder& b) {
  const int32_t count = NNF_TRY(b.options.Int());
  const int32_t axis = NNF_TRY(b.options.Int());
  if (count != std::ssize(b.inputs)) {
    return Invalid("it has {} inputs, but should pack {}", b.inputs.size(), count);
  }
  AddAxisToInputs(b, axis);
  return b.Finish(Concat(axis), b.inputs);
}

Status LowerUnpack(Builder& b) {
  const int32_t count = NNF_TRY(b.options.Int());
  const int32_t axis = NNF_TRY(b.options.Int());
  return b.Finish(Unpack(axis, count), b.inputs);
}

Status LowerSplit(Builder& b) {
  const int32_t count = NNF_TRY(b.options.Int());
  return b.Finish(Split(count), {b.inputs[1], b.inputs[0]});
}

bool IsShapeVector(Builder& b, TensorId id) {
  if (id == kNoTensor || b[id].type.data_type != DataType::kInt32) return false;
  // A computed tensor that declares no shape may turn out to be a vector.
  const int rank = b.lowering.declared_shape(id).rank();
  return rank == 1 || (rank == 0 && !b[id].is_constant());
}

Status LowerReshape(Builder& b) {
  if (IsShapeVector(b, b.inputs[1])) return b.Finish(Reshape(), b.inputs);
  std::vector<int32_t> dims = NNF_TRY(b.options.IntList());
  if (dims == std::vector{0}) dims.clear();  // How old converters wrote a scalar's shape.
  return b.Finish(Reshape(), {b.inputs[0], b.Ints(dims)});
}

Status LowerSqueeze(Builder& b) {
  const std::vector<int32_t> axes = NNF_TRY(b.options.IntList());
  return b.Finish(Squeeze({axes.begin(), axes.end()}), b.inputs);
}

Status LowerStridedSlice(Builder& b) {
  StridedSlice::Masks masks;
  for (uint32_t* mask :
       {&masks.begin, &masks.end, &masks.ellipsis, &masks.new_axis, &masks.shrink_axis}) {
    *mask = NNF_TRY(b.options.Int());
  }
  // The struct of a host that does not know version 8 ends before this field.
  const bool offset = b.source.version >= 8 && NNF_TRY(b.options.Bool());
  return b.Finish(StridedSlice(masks, offset), b.inputs);
}

template <typename T>
Status LowerBlocks(Builder& b) {
  const int32_t block = NNF_TRY(b.options.Int());
  return b.Finish(T(block), b.inputs);
}

// A sparse constant was expanded when it was imported, so the output only takes over its data.
Status LowerDensify(Builder& b) {
  const Tensor& input = b[b.inputs[0]];
  Tensor& output = b[b.outputs[0]];
  if (!input.is_constant() || input.type.data_type != output.type.data_type) {
    return Invalid("its input must be a constant of the output's type");
  }
  output.shape = input.shape;
  output.data = input.data;
  return {};
}

template <TensorId (*compose)(const Emitter&, TensorId, TensorId, TensorId)>
Status ComposedOfThree(Builder& b) {
  return Give(b, compose(b, b.inputs[0], b.inputs[1], b.inputs[2]));
}

Status LowerSplitByLengths(Builder& b) {
  SplitByLengths(b, b.inputs[0], b.inputs[1], b.inputs[2]);
  return {};
}

Status LowerMirrorPad(Builder& b) {
  const bool repeat_edge = NNF_TRY(b.options.Padding()) == 1;
  return Give(b, MirrorPad(b, b.inputs[0], b.inputs[1], repeat_edge));
}

Status LowerFill(Builder& b) { return Give(b, BroadcastTo(b, b.inputs[1], b.inputs[0])); }

Status LowerZerosLike(Builder& b) { return Give(b, ZerosLike(b, b.inputs[0], b.output_type())); }

Status LowerRank(Builder& b) {
  const TensorId dims = b.Apply(ShapeOf(), b.inputs, b.output_type());
  return Give(b, b.Reshaped(b.Apply(ShapeOf(), {dims}, b.output_type()), {}));
}

Status LowerBroadcastArguments(Builder& b) {
  const auto expand = [](Emitter& e) -> Result<TensorId> {
    const auto dims = [&](TensorId id) { return e.Indices("a shape", id, e.shape(id).elements()); };
    return e.Dims(NNF_TRY(Broadcast(NNF_TRY(dims(e.inputs[0])), NNF_TRY(dims(e.inputs[1])))));
  };
  return b.Finish(Cast(), {Defer(b, b.inputs, {DataType::kInt64}, expand, {0, 1})});
}

constexpr BuiltinRule kRules[] = {
    {Code::BATCH_TO_SPACE_ND, {4, 3, 0, 0, ComposedOfThree<BatchToSpace>}},
    {Code::BROADCAST_ARGS, {1, 2, 0, 0, LowerBroadcastArguments}},
    {Code::BROADCAST_TO, {5, 2, 0, 0, Composed<BroadcastTo>}},
    {Code::CONCATENATION, {7, 1, kVariadic, 10, LowerConcatenation}},
    {Code::DENSIFY, {1, 1, 0, 0, LowerDensify}},
    {Code::DEPTH_TO_SPACE, {2, 1, 0, 94, LowerBlocks<DepthToSpace>}},
    {Code::DILATE, {1, 3, 0, 0, ComposedOfThree<Dilate>}},
    {Code::EXPAND_DIMS, {1, 2, 0, 0, Direct<ExpandDims>}},
    {Code::FILL, {5, 2, 0, 0, LowerFill}},
    {Code::MIRROR_PAD, {3, 2, 0, 77, LowerMirrorPad}},
    {Code::PACK, {5, 1, kVariadic, 59, LowerPack}},
    {Code::PAD, {6, 2, 1, 0, Direct<Pad>}},
    {Code::PADV2, {6, 2, 1, 0, Direct<Pad>}},
    {Code::RANK, {1, 1, 0, 0, LowerRank}},
    {Code::RESHAPE, {1, 1, 1, 17, LowerReshape}},
    {Code::REVERSE_V2, {4, 2, 0, 0, Composed<Reverse>}},
    {Code::SHAPE, {1, 1, 0, 0, Direct<ShapeOf>}},
    {Code::SLICE, {8, 3, 0, 0, Direct<Slice>}},
    {Code::SPACE_TO_BATCH_ND, {4, 3, 0, 0, ComposedOfThree<SpaceToBatch>}},
    {Code::SPACE_TO_DEPTH, {2, 1, 0, 19, LowerBlocks<SpaceToDepth>}},
    {Code::SPLIT, {5, 2, 0, 35, LowerSplit}},
    {Code::SPLIT_V, {3, 3, 0, 0, LowerSplitByLengths}},
    {Code::SQUEEZE, {2, 1, 0, 30, LowerSqueeze}},
    {Code::STRIDED_SLICE, {8, 4, 0, 32, LowerStridedSlice}},
    {Code::TILE, {3, 2, 0, 0, Composed<Tile>}},
    {Code::TRANSPOSE, {9, 2, 0, 0, Direct<Transpose>}},
    {Code::UNPACK, {6, 1, 0, 64, LowerUnpack}},
    {Code::ZEROS_LIKE, {1, 1, 0, 0, LowerZerosLike}},
};

}  // namespace

std::span<const BuiltinRule> MovementRules() { return kRules; }

}  // namespace nnferry::tflite
