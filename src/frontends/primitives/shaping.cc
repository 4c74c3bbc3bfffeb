// Operations that change, join, fill or tell shapes.

#include "frontends/primitives/rules.h"
#include "ops/concat.h"
#include "ops/operands.h"
#include "ops/pad.h"
#include "ops/range.h"
#include "ops/rearrange.h"
#include "ops/reshape.h"
#include "ops/shape_of.h"
#include "ops/transpose.h"

namespace nnferry::primitives {
namespace {

const TensorType kInt32{DataType::kInt32};

// A length of 0 is that of the input along the same axis.
Status LowerReshape(const Builder& b) {
  const Shape shape = b.input_shape(0);
  std::vector<int64_t> dims = NNF_TRY(b.ValuesOf(b.inputs[1]));
  for (int axis = 0; axis < std::min<int>(dims.size(), shape.rank()); ++axis) {
    if (dims[axis] == 0 && shape.elements() != 0) dims[axis] = shape[axis];
  }
  return b.Move(Reshape(), {b.inputs[0], b.Longs(dims)});
}

Status LowerFlatten(const Builder& b) {
  const Shape shape = b.input_shape(0);
  const int64_t given = b.given.Int(Role::kAxis, 1);
  const int axis = given == shape.rank() ? shape.rank() : NNF_TRY(ResolveAxis(given, shape.rank()));
  return b.Give(
      b.Reshaped(b.inputs[0], {shape.Product(0, axis), shape.Product(axis, shape.rank())}));
}

Status LowerSqueeze(const Builder& b) {
  std::vector<int64_t> axes = NNF_TRY(b.ValuesOf(b.input(1)));
  const std::span<const int64_t> given = b.given.Ints(Role::kAxis);
  if (axes.empty()) axes.assign(given.begin(), given.end());
  return b.Move(Squeeze(std::move(axes)), {b.inputs[0]});
}

// The axes are places in the output.
Status LowerUnsqueeze(const Builder& b) {
  const std::span<const int64_t> given = b.given.Ints(Role::kAxis);
  if (given.empty() || given.size() > kMaxRank) return Invalid("it has {} axes", given.size());
  const int rank = b.input_shape(0).rank() + static_cast<int>(given.size());
  std::vector<int32_t> axes;
  for (const int64_t axis : given) axes.push_back(NNF_TRY(ResolveAxis(axis, rank)));
  std::ranges::sort(axes);
  TensorId x = b.inputs[0];
  for (const int32_t axis : axes) x = b.Apply(ExpandDims(), {x, b.Ints({axis})}, b.type(x));
  return b.Give(x);
}

Status LowerExpandDims(const Builder& b) {
  return b.Move(ExpandDims(), {b.inputs[0], b.Indices(b.inputs[1])});
}

Status LowerTranspose(const Builder& b) {
  return b.Move(Transpose(), {b.inputs[0], b.Indices(b.inputs[1])});
}

template <bool stack>
Status LowerJoin(const Builder& b) {
  const int64_t axis = b.given.Int(Role::kAxis);
  std::vector<TensorId> parts;
  for (const TensorId id : b.inputs) {
    const TensorId part = b.As(id, b.output_type());
    parts.push_back(stack ? b.Apply(ExpandDims(), {part, b.Dims({axis})}, b.output_type()) : part);
  }
  return b.Finish(Concat(axis), parts);
}

Status LowerPad(const Builder& b) {
  const TensorId x = b.inputs[0];
  const TensorId amounts = b.Reshaped(b.Indices(b.inputs[1]), {-1, 2});
  const int64_t mode = b.given.Int(Role::kMode);
  if (mode == nnrt::kPadReflect || mode == nnrt::kPadSymmetric) {
    return b.Give(MirrorPad(b, x, amounts, mode == nnrt::kPadSymmetric));
  }
  if (mode != nnrt::kPadConstant) return Invalid("{} is not a padding mode", mode);
  TensorId value = b.input(2);
  if (value == kNoTensor && b.given.Float(Role::kValue) != 0)
    value = b.Float(b.given.Float(Role::kValue));
  // The output's range may be wider than the input's, just so as to hold the value.
  const TensorType type = b.output_type();
  return b.Finish(Pad(), {b.As(x, type), amounts, b.As(value, type)});
}

// To MindSpore the parameter lists the axes that the counts are for. NNRT's header describes it as
// the counts again.
Status LowerTile(const Builder& b) {
  Shape shape = b.input_shape(0);
  const std::vector<int64_t> counts = NNF_TRY(b.ValuesOf(b.inputs[1]));
  const std::span<const int64_t> axes = b.given.Ints(Role::kAxis);
  std::vector<int64_t> repeats = counts;
  if (!axes.empty() && !(std::ranges::equal(axes, counts) && std::ssize(axes) >= shape.rank())) {
    if (axes.size() != counts.size())
      return Invalid("{} axes have {} counts", axes.size(), counts.size());
    repeats.assign(shape.rank(), 1);
    for (size_t i = 0; i < axes.size(); ++i)
      repeats[NNF_TRY(ResolveAxis(axes[i], shape.rank()))] = counts[i];
  }
  if (std::ssize(repeats) < shape.rank()) repeats.resize(shape.rank(), 1);
  while (shape.rank() < std::ssize(repeats)) shape = NNF_TRY(Join({{1}, shape}));
  return b.Give(Tile(b, b.Reshaped(b.inputs[0], shape), b.Longs(repeats)));
}

// A length of -1 is that of the input.
Status LowerBroadcastTo(const Builder& b) {
  const Shape shape = b.input_shape(0);
  const std::span<const int64_t> given = b.given.Ints(Role::kShape);
  std::vector<int64_t> dims(given.begin(), given.end());
  if (b.input(1) != kNoTensor) dims = NNF_TRY(b.ValuesOf(b.inputs[1]));
  if (!b.given.Has(Role::kShape) && b.input(1) == kNoTensor) return Invalid("it has no shape");
  for (int back = 1; back <= std::min<int64_t>(std::ssize(dims), shape.rank()); ++back) {
    int64_t& length = dims[dims.size() - back];
    if (length == -1) length = shape[shape.rank() - back];
  }
  return b.Give(BroadcastTo(b, b.inputs[0], b.Longs(dims)));
}

Status Fill(const Builder& b, TensorId value, TensorId dims) {
  return b.Give(BroadcastTo(b, b.Reshaped(b.As(value, b.output_type()), {}), b.Indices(dims)));
}

Status LowerFill(const Builder& b) { return Fill(b, b.inputs[0], b.inputs[1]); }

Status LowerConstantOfShape(const Builder& b) {
  const size_t count = b.given.Floats(Role::kValue).size();
  if (count > 1) return Invalid("it has {} values, not one", count);
  return Fill(b, b.Float(b.given.Float(Role::kValue)), b.inputs[0]);
}

// NNRT's one input means nothing. MindSpore may give the three numbers as inputs.
Status LowerRange(const Builder& b) {
  if (b.input(2) == kNoTensor) {
    return b.Give(Range(),
                  {b.Dims({b.given.Int(Role::kStart)}), b.Dims({b.given.Int(Role::kLimit)}),
                   b.Dims({b.given.Int(Role::kDelta, 1)})},
                  {DataType::kInt64});
  }
  const TensorType type = b.output_type();
  return b.Finish(Range(),
                  {b.As(b.inputs[0], type), b.As(b.inputs[1], type), b.As(b.inputs[2], type)});
}

Status LowerShape(const Builder& b) { return b.Give(ShapeOf(), b.inputs, kInt32); }

Status LowerRank(const Builder& b) {
  return b.Give(ShapeOf(), {b.Apply(ShapeOf(), b.inputs, kInt32)}, kInt32);
}

}  // namespace

std::span<const Rule> ShapingRules() {
  static constexpr Rule kRules[] = {
      {OH_NN_OPS_BROADCAST_TO, &WithShapes<LowerBroadcastTo, 1>},
      {OH_NN_OPS_CONCAT, &LowerJoin<false>},
      {OH_NN_OPS_CONSTANT_OF_SHAPE, &LowerConstantOfShape},
      {OH_NN_OPS_EXPAND_DIMS, &LowerExpandDims},
      {OH_NN_OPS_FILL, &LowerFill},
      {OH_NN_OPS_FLATTEN, &WithShapes<LowerFlatten>},
      {OH_NN_OPS_PAD, &LowerPad},
      {OH_NN_OPS_RANGE, &LowerRange},
      {OH_NN_OPS_RANK, &LowerRank},
      {OH_NN_OPS_RESHAPE, &WithShapes<LowerReshape, 1>},
      {OH_NN_OPS_SHAPE, &LowerShape},
      {OH_NN_OPS_SQUEEZE, &WithShapes<LowerSqueeze, 1>},
      {OH_NN_OPS_STACK, &LowerJoin<true>},
      {OH_NN_OPS_TILE, &WithShapes<LowerTile, 1>},
      {OH_NN_OPS_TRANSPOSE, &LowerTranspose},
      {OH_NN_OPS_UNSQUEEZE, &WithShapes<LowerUnsqueeze>},
  };
  return kRules;
}

}  // namespace nnferry::primitives
