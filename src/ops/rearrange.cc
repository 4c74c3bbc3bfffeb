#include "ops/rearrange.h"

#include <numeric>

#include "ops/composite.h"
#include "ops/concat.h"
#include "ops/operands.h"
#include "ops/pad.h"
#include "ops/strided.h"

namespace nnferry {
namespace {

// The `count` numbers of a constant list, each at least `least`.
Result<std::vector<int64_t>> ReadList(const Emitter& e, std::string_view what, TensorId id,
                                      int64_t count, int64_t least) {
  const Input list{&e[id].type, e.shape(id), e[id].data.data()};
  NNF_TRY(CheckType(what, *list.type, types::kIndex));
  NNF_TRY(CheckElements(what, list.shape, count));
  std::vector<int64_t> numbers(count);
  for (int64_t i = 0; i < count; ++i) {
    numbers[i] = IndexAt(list, i);
    NNF_TRY(CheckSize(fmt::format("an entry of {}", what), numbers[i], least));
  }
  return numbers;
}

TensorId Walked(const Emitter& e, TensorId values, const StridedRead& read) {
  return e.Apply(Walk(read), {values}, e.type(values));
}

StridedRead Whole(const Shape& shape) { return {0, shape, shape.Strides()}; }

// `count` entries of an axis, from `first` downwards.
StridedRead Backwards(StridedRead read, int axis, int64_t first, int64_t count) {
  read.offset += first * read.strides[axis];
  read.shape[axis] = count;
  read.strides[axis] = -read.strides[axis];
  return read;
}

Result<TensorId> ExpandTile(Emitter& e) {
  TensorId values = e.inputs[0];
  Shape shape = e.shape(values);
  const auto repeats = NNF_TRY(ReadList(e, "the repeats", e.inputs[1], shape.rank(), 0));
  for (int axis = shape.rank() - 1; axis >= 0; --axis) {
    if (repeats[axis] == 1) continue;
    const int64_t inner = shape.Product(axis, shape.rank());
    const StridedRead read{0, {shape.Product(0, axis), repeats[axis], inner}, {inner, 0, 1}};
    shape[axis] *= repeats[axis];
    NNF_TRY(shape.Validate());
    values = e.Reshaped(Walked(e, values, read), shape);
  }
  return values;
}

Result<TensorId> ExpandBroadcast(Emitter& e) {
  const Shape from = e.shape(e.inputs[0]);
  const auto dims =
      NNF_TRY(ReadList(e, "the dimensions", e.inputs[1], e.shape(e.inputs[1]).elements(), 0));
  const Shape to = NNF_TRY(Shape::From(dims));
  if (NNF_TRY(Broadcast(from, to)) != to) return Invalid("{} does not broadcast to {}", from, to);
  return Walked(e, e.inputs[0], {0, to, BroadcastStrides(from, to)});
}

Result<TensorId> ExpandReverse(Emitter& e) {
  const Shape shape = e.shape(e.inputs[0]);
  const auto axes =
      NNF_TRY(ReadList(e, "the axes", e.inputs[1], e.shape(e.inputs[1]).elements(), -kMaxRank));
  StridedRead read = Whole(shape);
  for (const int64_t given : axes) {
    const int axis = NNF_TRY(ResolveAxis(given, shape.rank()));
    if (read.strides[axis] < 0) return Invalid("axis {} is listed twice", axis);
    read = Backwards(read, axis, shape[axis] - 1, shape[axis]);
  }
  return Walked(e, e.inputs[0], read);
}

Result<TensorId> ExpandMirrorPad(const Emitter& e, bool repeat_edge) {
  TensorId values = e.inputs[0];
  Shape shape = e.shape(values);
  const auto amounts = NNF_TRY(ReadList(e, "the amounts", e.inputs[1], 2 * shape.rank(), 0));
  const int64_t skip = repeat_edge ? 0 : 1;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    const int64_t before = amounts[2 * axis];
    const int64_t after = amounts[2 * axis + 1];
    if (before + after == 0) continue;
    if (std::max(before, after) > shape[axis] - skip) {
      return Invalid("axis {} of {} is too short to mirror {} and {} entries", axis,
                     e.shape(e.inputs[0]), before, after);
    }
    const auto mirror = [&](int64_t first, int64_t count) {
      return Walked(e, values, Backwards(Whole(shape), axis, first, count));
    };
    const TensorId front = mirror(before - 1 + skip, before);
    const TensorId back = mirror(shape[axis] - 1 - skip, after);
    values = e.Apply(Concat(axis), {front, values, back}, e.type(values));
    shape[axis] += before + after;
    NNF_TRY(shape.Validate());
  }
  return values;
}

Result<TensorId> ExpandDilate(Emitter& e) {
  TensorId values = e.inputs[0];
  Shape shape = e.shape(values);
  const auto distances = NNF_TRY(ReadList(e, "the distances", e.inputs[1], shape.rank(), 1));
  for (int axis = 0; axis < shape.rank(); ++axis) {
    const int64_t gap = distances[axis] - 1;
    if (gap == 0 || shape[axis] == 0) continue;
    values =
        e.Reshaped(values, {shape.Product(0, axis + 1), 1, shape.Product(axis + 1, shape.rank())});
    shape[axis] *= distances[axis];
    NNF_TRY(shape.Validate());
    values = e.Reshaped(PadAxis(e, values, 3, 1, 0, gap, e.inputs[2]), shape);
    const Shape strides = shape.Strides();
    shape[axis] -= gap;
    values = Walked(e, values, {0, shape, strides});
  }
  return values;
}

Status ExpandSplit(Emitter& e) {
  const Shape shape = e.shape(e.inputs[0]);
  const int axis =
      NNF_TRY(ResolveAxis(NNF_TRY(e.Indices("the axis", e.inputs[2], 1))[0], shape.rank()));
  auto lengths = NNF_TRY(ReadList(e, "the lengths", e.inputs[1], std::ssize(e.outputs), -1));
  const int64_t spare = shape[axis] - std::accumulate(lengths.begin(), lengths.end(), int64_t{0});
  const auto open = std::ranges::find(lengths, -1);
  if (open != lengths.end()) *open += spare;
  if ((open == lengths.end() && spare != 0) || std::ranges::min(lengths) < 0) {
    return Invalid("the lengths do not add up to axis {} of {}", axis, shape);
  }
  StridedRead read = Whole(shape);
  for (size_t i = 0; i < lengths.size(); ++i) {
    read.shape[axis] = lengths[i];
    e.AddNode(std::make_shared<Walk>(read), {e.inputs[0]}, {e.outputs[i]});
    read.offset += lengths[i] * read.strides[axis];
  }
  return {};
}

// An image as [N, H / B, B, W / B, B, rest], and the same axes ordered [B, B, N, H / B, W / B,
// rest].
struct Blocks {
  static Result<Blocks> Read(const Emitter& e) {
    const int64_t count = e.shape(e.inputs[1]).elements();
    NNF_TRY(CheckRank("the input", e.shape(e.inputs[0]), static_cast<int>(count) + 1, kMaxRank));
    if (2 * count + 2 > kMaxRank) return Unsupported("{} spatial axes are too many", count);
    Blocks blocks{NNF_TRY(Shape::From(NNF_TRY(ReadList(e, "the blocks", e.inputs[1], count, 1)))),
                  std::vector<int64_t>(2 * count)};
    if (e.inputs[2] != kNoTensor) {
      blocks.margins = NNF_TRY(ReadList(e, "the margins", e.inputs[2], 2 * count, 0));
    }
    return blocks;
  }

  int count() const { return sizes.rank(); }

  // For each axis of the batched order, its place in the spatial order.
  std::vector<int32_t> BatchedOrder() const {
    std::vector<int32_t> axes;
    axes.reserve(2 * count() + 2);
    for (int i = 0; i < count(); ++i) axes.push_back(2 * i + 2);
    axes.push_back(0);
    for (int i = 0; i <= count(); ++i) axes.push_back(2 * i + 1);
    return axes;
  }

  Shape sizes;
  std::vector<int64_t> margins;
};

Result<TensorId> ExpandSpaceToBatch(Emitter& e) {
  const Blocks blocks = NNF_TRY(Blocks::Read(e));
  Shape result = e.shape(e.inputs[0]);
  std::vector<int64_t> amounts(2 * result.rank());
  std::ranges::copy(blocks.margins, amounts.begin() + 2);
  Shape factors{result[0]};
  for (int i = 0; i < blocks.count(); ++i) {
    const int64_t padded = result[i + 1] + blocks.margins[2 * i] + blocks.margins[2 * i + 1];
    if (padded % blocks.sizes[i] != 0) {
      return Invalid("the padded length {} is no multiple of its block, {}", padded,
                     blocks.sizes[i]);
    }
    result[i + 1] = padded / blocks.sizes[i];
    factors.push_back(result[i + 1]);
    factors.push_back(blocks.sizes[i]);
  }
  factors.push_back(result.Product(blocks.count() + 1, result.rank()));
  result[0] *= blocks.sizes.elements();
  const TensorId list =
      e.graph.AddConstant({DataType::kInt64}, {result.rank(), 2}, Buffer::CopyOf(amounts));
  const TensorId padded = e.Apply(Pad(), {e.inputs[0], list, kNoTensor}, e.type(e.inputs[0]));
  return e.Reshaped(e.Transposed(e.Reshaped(padded, factors), blocks.BatchedOrder()), result);
}

Result<TensorId> ExpandBatchToSpace(Emitter& e) {
  const Blocks blocks = NNF_TRY(Blocks::Read(e));
  Shape whole = e.shape(e.inputs[0]);
  if (whole[0] % blocks.sizes.elements() != 0) {
    return Invalid("the batch of {} does not fill blocks of {}", whole[0], blocks.sizes);
  }
  whole[0] /= blocks.sizes.elements();
  const int rest = blocks.count() + 1;
  const Shape factors =
      NNF_TRY(Join({blocks.sizes, Part(whole, 0, rest), {whole.Product(rest, whole.rank())}}));
  const std::vector<int32_t> batched = blocks.BatchedOrder();
  std::vector<int32_t> spatial(batched.size());
  for (int32_t i = 0; i < std::ssize(batched); ++i) spatial[batched[i]] = i;

  for (int i = 0; i < blocks.count(); ++i) whole[i + 1] *= blocks.sizes[i];
  StridedRead crop = Whole(whole);
  for (int i = 0; i < blocks.count(); ++i) {
    crop.offset += blocks.margins[2 * i] * crop.strides[i + 1];
    crop.shape[i + 1] -= blocks.margins[2 * i] + blocks.margins[2 * i + 1];
    if (crop.shape[i + 1] < 0) return Invalid("the crops exceed axis {} of {}", i + 1, whole);
  }
  return Walked(e, e.Reshaped(e.Transposed(e.Reshaped(e.inputs[0], factors), spatial), whole),
                crop);
}

}  // namespace

TensorId Tile(const Emitter& e, TensorId values, TensorId repeats) {
  return Defer(e, {values, repeats}, e.type(values), ExpandTile, {1});
}

TensorId BroadcastTo(const Emitter& e, TensorId values, TensorId dims) {
  return Defer(e, {values, dims}, e.type(values), ExpandBroadcast, {1});
}

TensorId Reverse(const Emitter& e, TensorId values, TensorId axes) {
  return Defer(e, {values, axes}, e.type(values), ExpandReverse, {1});
}

TensorId MirrorPad(const Emitter& e, TensorId values, TensorId amounts, bool repeat_edge) {
  const auto expand = [=](Emitter& inner) { return ExpandMirrorPad(inner, repeat_edge); };
  return Defer(e, {values, amounts}, e.type(values), expand, {1});
}

TensorId PadAxis(const Emitter& e, TensorId values, int rank, int axis, int64_t before,
                 int64_t after, TensorId padding) {
  if (before == 0 && after == 0) return values;
  std::vector<int64_t> amounts(2 * rank);
  amounts[2 * axis] = before;
  amounts[2 * axis + 1] = after;
  const TensorId list = e.graph.AddConstant({DataType::kInt64}, {rank, 2}, Buffer::CopyOf(amounts));
  return e.Apply(Pad(), {values, list, padding}, e.type(values));
}

TensorId Dilate(const Emitter& e, TensorId values, TensorId distances, TensorId padding) {
  return Defer(e, {values, distances, padding}, e.type(values), ExpandDilate, {1});
}

TensorId AtLeastOneAxis(const Emitter& e, TensorId values) {
  return Defer(e, {values}, e.type(values), [](Emitter& inner) {
    const TensorId x = inner.inputs[0];
    return inner.shape(x).rank() == 0 ? inner.Reshaped(x, {1}) : x;
  });
}

void SplitByLengths(const Emitter& e, TensorId values, TensorId lengths, TensorId axis) {
  e.AddNode(std::make_shared<Composite>(ExpandSplit, e.TypesOfOutputs(), std::vector<size_t>{1, 2}),
            {values, lengths, axis}, e.outputs);
}

TensorId ChannelShuffle(const Emitter& e, TensorId values, int64_t groups, int64_t axis) {
  return Defer(e, {values}, e.type(values), [=](Emitter& inner) -> Result<TensorId> {
    const Shape shape = inner.shape(inner.inputs[0]);
    const int at = NNF_TRY(ResolveAxis(axis, shape.rank()));
    if (groups < 1 || shape[at] % groups != 0) {
      return Invalid("axis {} of {} does not divide into {} groups", axis, shape, groups);
    }
    const Shape factors{shape.Product(0, at), groups, shape[at] / groups,
                        shape.Product(at + 1, shape.rank())};
    return inner.Reshaped(inner.Transposed(inner.Reshaped(inner.inputs[0], factors), {0, 2, 1, 3}),
                          shape);
  });
}

TensorId SpaceToBatch(const Emitter& e, TensorId values, TensorId blocks, TensorId pads) {
  return Defer(e, {values, blocks, pads}, e.type(values), ExpandSpaceToBatch, {1, 2});
}

TensorId BatchToSpace(const Emitter& e, TensorId values, TensorId blocks, TensorId crops) {
  return Defer(e, {values, blocks, crops}, e.type(values), ExpandBatchToSpace, {1, 2});
}

TensorId AlongAxis(const Emitter& e, TensorId values, int64_t axis, const TensorType& result_type,
                   std::function<TensorId(const Emitter&, TensorId)> function) {
  if (axis == -1) return function(e, values);
  auto expand = [axis, function = std::move(function)](Emitter& inner) -> Result<TensorId> {
    const int rank = inner.shape(inner.inputs[0]).rank();
    const int at = NNF_TRY(ResolveAxis(axis, rank));
    // Rotations, unlike a swap, cancel against the transposes of a channels-first layout.
    std::vector<int32_t> there(rank);
    std::iota(there.begin(), there.end(), 0);
    std::vector<int32_t> back = there;
    std::rotate(there.begin() + at, there.begin() + at + 1, there.end());
    std::rotate(back.begin() + at, back.end() - 1, back.end());
    return inner.Transposed(function(inner, inner.Transposed(inner.inputs[0], there)), back);
  };
  return Defer(e, {values}, result_type, std::move(expand));
}

}  // namespace nnferry
