#include "ops/indexing.h"

#include "ops/accumulate.h"
#include "ops/compare.h"
#include "ops/composite.h"
#include "ops/concat.h"
#include "ops/convert.h"
#include "ops/gather.h"
#include "ops/operands.h"
#include "ops/range.h"
#include "ops/rearrange.h"
#include "ops/select.h"
#include "ops/update_slice.h"

namespace nnferry {
namespace {

const TensorType kWords{DataType::kInt32};

TensorId Word(const Emitter& e, int64_t value) { return e.Ints({static_cast<int32_t>(value)}); }

// 0, 1, 2 and so on, in this shape.
TensorId Counting(const Emitter& e, const Shape& shape) {
  return e.Reshaped(e.Apply(Range(), {Word(e, 0), Word(e, shape.elements()), Word(e, 1)}, kWords),
                    shape);
}

TensorId Compared(const Emitter& e, Compare::Kind kind, TensorId a, TensorId b) {
  return e.Apply(Compare(kind), {a, b}, {DataType::kBool});
}

Result<TensorId> ExpandReverse(const Emitter& e, int64_t given_axis, int64_t given_batch_axis) {
  const Shape shape = e.shape(e.inputs[0]);
  const int axis = NNF_TRY(ResolveAxis(given_axis, shape.rank()));
  const int batch_axis = NNF_TRY(ResolveAxis(given_batch_axis, shape.rank()));
  if (axis == batch_axis) return Invalid("axis {} cannot be both sequence and batch", axis);
  NNF_TRY(CheckShape("the list of lengths", e.shape(e.inputs[1]), {shape[batch_axis]}));

  const TensorId lengths =
      e.Reshaped(e.Apply(Cast(), {e.inputs[1]}, kWords), {shape[batch_axis], 1});
  const TensorId steps = Counting(e, {shape[axis]});
  const TensorId mirrored =
      e.Zip(BinaryKind::kSubtract, e.Zip(BinaryKind::kSubtract, lengths, Word(e, 1)), steps);
  const TensorId sources = e.Apply(
      Select(), {Compared(e, Compare::Kind::kLess, steps, lengths), mirrored, steps}, kWords);

  std::vector<int32_t> there = {batch_axis, axis};
  for (int32_t other = 0; other < shape.rank(); ++other) {
    if (other != axis && other != batch_axis) there.push_back(other);
  }
  std::vector<int32_t> back(there.size());
  for (int32_t i = 0; i < shape.rank(); ++i) back[there[i]] = i;
  return e.Transposed(
      e.Apply(Gather(1, 1), {e.Transposed(e.inputs[0], there), sources}, e.type(e.inputs[0])),
      back);
}

Result<TensorId> ExpandWithRow(Emitter& e) {
  Shape shape = e.shape(e.inputs[0]);
  NNF_TRY(CheckRank("the input", shape, 1, kMaxRank));
  const int64_t rows = std::exchange(shape[0], 1);
  NNF_TRY(CheckShape("the row", e.shape(e.inputs[1]), shape));
  const TensorId checked =
      e.Apply(Gather(0, 0), {Counting(e, {rows}), e.Reshaped(e.inputs[2], {1})}, kWords);
  const TensorId first = PadAxis(e, checked, 1, 0, 0, shape.rank() - 1);
  return e.Apply(UpdateSlice(), {e.inputs[0], e.inputs[1], first}, e.type(e.inputs[0]));
}

// Input 0 holds the diagonals, and input 1 the rest.
Result<TensorId> PlaceDiagonals(const Emitter& e, int64_t rows, int64_t columns) {
  const Shape shape = e.shape(e.inputs[0]);
  const int last = shape.rank() - 1;
  const TensorId padded = PadAxis(e, e.inputs[0], shape.rank(), last, 0, rows - shape.back());
  const TensorId column = e.Reshaped(padded, NNF_TRY(Join({Part(shape, 0, last), {rows, 1}})));
  const TensorId on_diagonal =
      Compared(e, Compare::Kind::kEqual, Counting(e, {rows, 1}), Counting(e, {columns}));
  return e.Apply(Select(), {on_diagonal, column, e.inputs[1]}, e.type(e.inputs[0]));
}

Result<TensorId> ExpandWithDiagonals(Emitter& e) {
  const Shape shape = e.shape(e.inputs[1]);
  NNF_TRY(CheckRank("the input", shape, 2, kMaxRank));
  const int64_t rows = shape[shape.rank() - 2];
  Shape diagonals = Part(shape, 0, shape.rank() - 1);
  diagonals.back() = std::min(rows, shape.back());
  NNF_TRY(CheckShape("the diagonal", e.shape(e.inputs[0]), diagonals));
  return PlaceDiagonals(e, rows, shape.back());
}

Result<TensorId> ExpandDiagonalMatrices(Emitter& e) {
  const Shape shape = e.shape(e.inputs[0]);
  NNF_TRY(CheckRank("the diagonal", shape, 1, kMaxRank));
  return PlaceDiagonals(e, shape.back(), shape.back());
}

// Each element of the result picks from a list of `other` and then the values.
Result<TensorId> ExpandSparseToDense(Emitter& e) {
  const Shape indices = e.shape(e.inputs[0]);
  NNF_TRY(CheckRank("the list of indices", indices, 0, 2));
  const Shape dims =
      NNF_TRY(e.Indices("the shape", e.inputs[1], indices.rank() == 2 ? indices[1] : 1));
  NNF_TRY(dims.Validate());
  const int64_t count = indices.rank() == 0 ? 1 : indices[0];
  const TensorId places = e.Apply(
      GatherNd(), {Counting(e, dims), e.Reshaped(e.inputs[0], {count, dims.rank()})}, kWords);
  const TensorId last = e.Apply(SegmentReduce(Reduce::Kind::kMax),
                                {Counting(e, {count}), places, Word(e, dims.elements())}, kWords);
  const TensorId picks =
      e.Zip(BinaryKind::kMaximum, e.Zip(BinaryKind::kAdd, last, Word(e, 1)), Word(e, 0));
  const TensorType type = e.type(e.inputs[2]);
  const TensorId choices = e.Apply(
      Concat(0), {e.Reshaped(e.inputs[3], {1}), BroadcastTo(e, e.inputs[2], Word(e, count))}, type);
  return e.Reshaped(e.Apply(Gather(0, 0), {choices, picks}, type), dims);
}

Result<TensorId> ExpandScaleBlocks(Emitter& e) {
  const Shape shape = e.shape(e.inputs[0]);
  const Shape scales = e.shape(e.inputs[1]);
  NNF_TRY(CheckRank("the matrix of scales", scales, 2));
  const int64_t length = shape.Product(1, shape.rank()) / std::max<int64_t>(scales[1], 1);
  const TensorId blocks =
      e.Reshaped(e.Apply(Cast(), {e.inputs[0]}, {}), {scales[0], scales[1], length});
  return e.Reshaped(
      e.Zip(BinaryKind::kMultiply, blocks, e.Reshaped(e.inputs[1], {scales[0], scales[1], 1})),
      shape);
}

}  // namespace

TensorId ZeroBytes(const Emitter& e, const TensorType& type) {
  return e.graph.AddConstant(type, {}, Buffer::CopyOf(std::vector<std::byte>(type.element_size())));
}

TensorId ReverseSequences(const Emitter& e, TensorId values, TensorId lengths, int64_t axis,
                          int64_t batch_axis) {
  return Defer(e, {values, lengths}, e.type(values),
               [=](Emitter& inner) { return ExpandReverse(inner, axis, batch_axis); });
}

TensorId WithRow(const Emitter& e, TensorId values, TensorId row, TensorId index) {
  return Defer(e, {values, row, index}, e.type(values), ExpandWithRow);
}

TensorId WithDiagonals(const Emitter& e, TensorId matrices, TensorId diagonals) {
  return Defer(e, {diagonals, matrices}, e.type(diagonals), ExpandWithDiagonals);
}

TensorId DiagonalMatrices(const Emitter& e, TensorId diagonals) {
  const TensorType type = e.type(diagonals);
  return Defer(e, {diagonals, ZeroBytes(e, type)}, type, ExpandDiagonalMatrices);
}

TensorId SparseToDense(const Emitter& e, TensorId indices, TensorId dims, TensorId values,
                       TensorId other) {
  return Defer(e, {indices, dims, values, other}, e.type(values), ExpandSparseToDense, {1});
}

TensorId ScaleBlocks(const Emitter& e, TensorId values, TensorId scales) {
  return Defer(e, {values, scales}, {}, ExpandScaleBlocks);
}

}  // namespace nnferry
