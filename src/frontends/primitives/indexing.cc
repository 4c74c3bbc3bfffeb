// Operations that pick elements out, or put them in place.

#include "frontends/primitives/rules.h"
#include "ops/compare.h"
#include "ops/elements.h"
#include "ops/gather.h"
#include "ops/operands.h"
#include "ops/range.h"
#include "ops/rearrange.h"
#include "ops/scatter_nd.h"
#include "ops/select.h"
#include "ops/slice.h"
#include "ops/split.h"

namespace nnferry::primitives {
namespace {

Shape Filled(int rank, int64_t value) {
  Shape shape;
  while (shape.rank() < rank) shape.push_back(value);
  return shape;
}

// One value for each axis of input 0, from a list that has one for each of `axes`, or else for the
// leading axes.
Result<Shape> Spread(const Builder& b, TensorId list, std::span<const int64_t> axes, int64_t rest) {
  const std::vector<int64_t> values = NNF_TRY(b.ValuesOf(list));
  if (!axes.empty() && list != kNoTensor && axes.size() != values.size()) {
    return Invalid("{} axes have {} values", axes.size(), values.size());
  }
  Shape all = Filled(b.input_shape(0).rank(), rest);
  for (int64_t i = 0; i < std::ssize(values); ++i) {
    all[NNF_TRY(ResolveAxis(axes.empty() ? i : axes[i], all.rank()))] = values[i];
  }
  return all;
}

Status LowerSlice(const Builder& b) {
  const std::span<const int64_t> axes = b.given.Ints(Role::kAxis);
  return b.Move(Slice(), {b.inputs[0], b.Dims(NNF_TRY(Spread(b, b.inputs[1], axes, 0))),
                          b.Dims(NNF_TRY(Spread(b, b.inputs[2], axes, -1)))});
}

// MindSpore's form of ONNX's Slice: begins, ends, axes and strides.
Status SliceNamedAxes(const Builder& b) {
  const std::vector<int64_t> axes = NNF_TRY(b.ValuesOf(b.inputs[3]));
  return b.Move(StridedSlice({}), {b.inputs[0], b.Dims(NNF_TRY(Spread(b, b.inputs[1], axes, 0))),
                                   b.Dims(NNF_TRY(Spread(b, b.inputs[2], axes, kMaxElements))),
                                   b.Dims(NNF_TRY(Spread(b, b.inputs[4], axes, 1)))});
}

Status LowerStridedSlice(const Builder& b) {
  if (b.input(4) != kNoTensor) return b.WithShapes(&SliceNamedAxes, {1, 2, 3, 4});
  const auto mask = [&](Role role) { return static_cast<uint32_t>(b.given.Int(role)); };
  const StridedSlice op({mask(Role::kBeginMask), mask(Role::kEndMask), mask(Role::kEllipsisMask),
                         mask(Role::kNewAxisMask), mask(Role::kShrinkAxisMask)});
  return b.Move(
      op, {b.inputs[0], b.Indices(b.inputs[1]), b.Indices(b.inputs[2]), b.Indices(b.inputs[3])});
}

// The offsets are for the given axis and those after it. One serves for them all.
Status LowerCrop(const Builder& b) {
  const int rank = b.input_shape(0).rank();
  const int first = NNF_TRY(ResolveAxis(b.given.Int(Role::kAxis), rank));
  const std::span<const int64_t> offsets = b.given.Ints(Role::kOffsets);
  if (offsets.size() > 1 && std::ssize(offsets) != rank - first) {
    return Invalid("it has {} offsets for {} axes", offsets.size(), rank - first);
  }
  Shape begin = Filled(rank, 0);
  for (int axis = first; axis < rank && !offsets.empty(); ++axis) {
    begin[axis] = offsets[offsets.size() == 1 ? 0 : axis - first];
  }
  return b.Move(Slice(), {b.inputs[0], b.Dims(begin), b.Indices(b.inputs[1])});
}

// One size may be -1, for what the others leave.
Result<std::vector<int64_t>> SplitSizes(const Builder& b, int64_t length) {
  const int64_t count = std::ssize(b.outputs);
  const int64_t stated = b.given.Int(Role::kCount);
  if (stated != 0 && stated != count) return Invalid("it has {} outputs, not {}", count, stated);
  const std::span<const int64_t> given = b.given.Ints(Role::kSizes);
  std::vector<int64_t> sizes(given.begin(), given.end());
  if (sizes.empty()) sizes.assign(count, length / count);
  if (std::ssize(sizes) != count) return Invalid("{} outputs have {} sizes", count, sizes.size());
  const auto open = std::ranges::find(sizes, -1);
  if (open != sizes.end()) *open = 0;
  int64_t rest = length;
  for (const int64_t size : sizes) {
    NNF_TRY(CheckSize("a size", size, 0));
    rest -= size;
  }
  if (rest < 0 || (rest > 0 && open == sizes.end())) {
    return Invalid("the parts add up to {}, not {}", length - rest, length);
  }
  if (open != sizes.end()) *open = rest;
  return sizes;
}

Status LowerSplit(const Builder& b) {
  const TensorId x = b.inputs[0];
  Shape size = b.input_shape(0);
  const int axis = NNF_TRY(ResolveAxis(b.given.Int(Role::kAxis), size.rank()));
  const std::vector<int64_t> sizes = NNF_TRY(SplitSizes(b, size[axis]));
  Shape begin = Filled(size.rank(), 0);
  for (size_t i = 0; i < sizes.size(); begin[axis] += sizes[i++]) {
    size[axis] = sizes[i];
    NNF_TRY(b.Give(b.Apply(Slice(), {x, b.Dims(begin), b.Dims(size)}, b.type(x)), i));
  }
  return {};
}

Status LowerUnstack(const Builder& b) {
  const std::vector<TensorId> parts = b.ApplyToParts(
      Unpack(b.given.Int(Role::kAxis), std::ssize(b.outputs)), b.inputs, b.type(b.inputs[0]));
  for (size_t i = 0; i < parts.size(); ++i) NNF_TRY(b.Give(parts[i], i));
  return {};
}

// A negative index counts from the end.
Status LowerGather(const Builder& b) {
  NNF_TRY(CheckElements("the axis", b.input_shape(2), 1));
  const Shape shape = b.input_shape(0);
  const int axis = NNF_TRY(ResolveAxis(NNF_TRY(b.ValuesOf(b.inputs[2]))[0], shape.rank()));
  const TensorId indices = b.Indices(b.inputs[1]);
  const TensorType type = b.type(indices);
  const auto scalar = [&](int64_t value) { return b.Reshaped(b.As(b.Dims({value}), type), {}); };
  const TensorId negative =
      b.Apply(Compare(Compare::Kind::kLess), {indices, scalar(0)}, {DataType::kBool});
  const TensorId wrapped = b.Zip(BinaryKind::kAdd, indices, scalar(shape[axis]));
  // A table with a scale for each row cannot keep them through a gather.
  const TensorId table = b.type(b.inputs[0]).is_per_channel() ? b.Real(b.inputs[0]) : b.inputs[0];
  return b.Move(Gather(axis, 0), {table, b.Apply(Select(), {negative, wrapped, indices}, type)});
}

Status LowerGatherNd(const Builder& b) {
  return b.Move(GatherNd(), {b.inputs[0], b.Indices(b.inputs[1])});
}

Status LowerOneHot(const Builder& b) {
  const TensorType index{DataType::kInt32};
  const TensorType type = b.output_type();
  return b.Give(OneHot(b, b.As(b.inputs[0], index), b.As(b.inputs[1], index),
                       b.As(b.inputs[2], type), b.As(b.inputs[3], type),
                       b.given.Int(Role::kAxis, -1)));
}

TensorId Scatter(const Builder& b, TensorId indices, TensorId slices, TensorId shape) {
  if (IsReal(b.type(slices)) || b.type(slices).data_type == DataType::kBool)
    slices = b.Real(slices);
  return b.Apply(ScatterNd(), {b.Indices(indices), slices, b.Indices(shape)}, b.type(slices));
}

Status LowerScatterNd(const Builder& b) {
  return b.Give(Scatter(b, b.inputs[0], b.inputs[1], b.inputs[2]));
}

// MindSpore adds a fourth input: the value where there is no index.
Status LowerSparseToDense(const Builder& b) {
  const Shape listed = b.input_shape(0);
  const int64_t count = listed.rank() == 0 ? 1 : listed[0];
  const TensorId indices = b.Reshaped(b.inputs[0], {count, b.input_shape(2).elements()});
  const auto scatter = [&](TensorId values) {
    return Scatter(b, indices, BroadcastTo(b, values, b.Dims({count})), b.inputs[2]);
  };
  const TensorId dense = scatter(b.inputs[1]);
  if (b.input(3) == kNoTensor) return b.Give(dense);
  const TensorId rest = b.Reshaped(b.As(b.inputs[3], b.type(dense)), {});
  return b.Give(Select(), {b.As(scatter(b.Float(1)), {DataType::kBool}), dense, rest},
                b.type(dense));
}

}  // namespace

std::span<const Rule> IndexingRules() {
  static constexpr Rule kRules[] = {
      {OH_NN_OPS_CROP, &WithShapes<LowerCrop, 1>},
      {OH_NN_OPS_GATHER, &WithShapes<LowerGather, 2>},
      {OH_NN_OPS_GATHER_ND, &LowerGatherNd},
      {OH_NN_OPS_ONE_HOT, &LowerOneHot},
      {OH_NN_OPS_SCATTER_ND, &LowerScatterNd},
      {OH_NN_OPS_SLICE, &WithShapes<LowerSlice, 1, 2>},
      {OH_NN_OPS_SPARSE_TO_DENSE, &WithShapes<LowerSparseToDense, 2>},
      {OH_NN_OPS_SPLIT, &WithShapes<LowerSplit>},
      {OH_NN_OPS_STRIDED_SLICE, &LowerStridedSlice},
      {OH_NN_OPS_UNSTACK, &LowerUnstack},
  };
  return kRules;
}

}  // namespace nnferry::primitives
