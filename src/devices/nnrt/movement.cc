// Operators that move elements, and resizing.

#include "devices/nnrt/translate.h"
#include "ops/concat.h"
#include "ops/elements.h"
#include "ops/gather.h"
#include "ops/operands.h"
#include "ops/pad.h"
#include "ops/reshape.h"
#include "ops/resize.h"
#include "ops/slicing.h"
#include "ops/transpose.h"

namespace nnferry::nnrt {
namespace {

Status WriteReshape(Writer& w, const Reshaping& /*op*/) {
  return w.Out(NNF_TRY(w.InOfOutputType(0)));
}

Status WriteConcat(Writer& w, const Concat& op) {
  const size_t count = w.node().inputs.size();
  if (count > kMaxOperands)
    return Unsupported("it has {} inputs, and NNRT takes {}", count, kMaxOperands);
  Operands parts;
  for (size_t i = 0; i < count; ++i) parts.push_back(NNF_TRY(w.InOfOutputType(i)));
  if (count == 1) return w.Out(parts[0]);
  const int axis = NNF_TRY(ResolveAxis(op.axis, parts[0].shape.rank()));
  return w.Finish(OH_NN_OPS_CONCAT, Parameters().Set(Role::kAxis, {axis}), parts);
}

// NNRT takes the value to pad with as a real number.
Status WritePad(Writer& w, const Pad& /*op*/) {
  const Operand x = NNF_TRY(w.InOfOutputType(0));
  const std::vector<Input> inputs = w.inputs();
  const Pad::Amounts amounts = NNF_TRY(Pad::AmountsOf(inputs));
  if (amounts.before.rank() == 0) return w.Out(x);
  float value = 0;
  if (w.has_input(2)) {
    if (!w.input(2).is_constant() || !IsReal(x.type)) {
      return Unsupported("input 2 is not a constant real number");
    }
    Load({&x.type, inputs[2].shape, inputs[2].data}, {}, std::span(&value, 1));
  }
  std::vector<int64_t> pairs;
  for (int axis = 0; axis < x.shape.rank(); ++axis) {
    pairs.insert(pairs.end(), {amounts.before[axis], amounts.after[axis]});
  }
  return w.Finish(OH_NN_OPS_PAD, Parameters().SetFloats(Role::kValue, {value}),
                  {x, w.Ints(pairs, {x.shape.rank(), 2})});
}

Operand Take(Writer& w, const Operand& x, const Operand& indices, int64_t axis,
             const Shape& shape) {
  return w.Op(OH_NN_OPS_GATHER, {}, {x, indices, w.Ints({&axis, 1})}, x.type, shape);
}

Status WriteGather(Writer& w, const Gather& op) {
  if (op.batch_dims != 0) return Unsupported("NNRT does not gather by batch");
  const Operand x = NNF_TRY(w.InOfOutputType(0));
  const int axis = NNF_TRY(ResolveAxis(op.axis, x.shape.rank()));
  const Operand indices = w.In(1);
  const Shape shape = NNF_TRY(
      Join({Part(x.shape, 0, axis), indices.shape, Part(x.shape, axis + 1, x.shape.rank())}));
  return w.Out(Take(w, x, indices, axis, shape));
}

Status WriteGatherNd(Writer& w, const GatherNd& /*op*/) {
  return w.Finish(OH_NN_OPS_GATHER_ND, {}, {NNF_TRY(w.InOfOutputType(0)), w.In(1)});
}

// NNRT has no resize to the nearest pixel, but that is a gather of rows and then of columns.
Status WriteResize(Writer& w, const Resize& op) {
  Operand x = NNF_TRY(w.InOfOutputType(0));
  const Shape size = w.output_shape();
  if (op.kind == Resize::Kind::kBilinear) {
    const Coordinates mode = op.align_corners        ? kAlignCorners
                             : op.half_pixel_centers ? kHalfPixel
                                                     : kAsymmetric;
    return w.Finish(OH_NN_OPS_RESIZE_BILINEAR,
                    Parameters()
                        .Set(Role::kHeight, {size[1]})
                        .Set(Role::kWidth, {size[2]})
                        .Set(Role::kCoordinates, {mode}),
                    {x});
  }
  for (const int axis : {1, 2}) {
    std::vector<int64_t> sources(size[axis]);
    for (int64_t i = 0; i < size[axis]; ++i)
      sources[i] = op.SampleAt(i, x.shape[axis], size[axis]).first;
    Shape shape = x.shape;
    shape[axis] = size[axis];
    x = Take(w, x, w.Ints(sources), axis, shape);
  }
  return w.Out(x);
}

Status WriteTranspose(Writer& w, const Transpose& /*op*/) {
  const Operand x = NNF_TRY(w.InOfOutputType(0));
  const int rank = w.input_shape(0).rank();
  Shape order = NNF_TRY(ReadIndices("the order", w.inputs()[1], rank));
  for (int i = 0; i < rank; ++i) order[i] = NNF_TRY(ResolveAxis(order[i], rank));
  if (std::ranges::is_sorted(order)) return w.Out(x);
  return w.Finish(OH_NN_OPS_TRANSPOSE, {}, {x, w.Ints(ListOf(order))});
}

Status WriteDepthToSpace(Writer& w, const DepthToSpace& op) {
  return w.Finish(OH_NN_OPS_DEPTH_TO_SPACE,
                  Parameters().Set(Role::kBlock, {op.block}).Set(Role::kMode, {0}),
                  {NNF_TRY(w.InOfOutputType(0))});
}

Status WriteSpaceToDepth(Writer& w, const SpaceToDepth& op) {
  return w.Finish(OH_NN_OPS_SPACE_TO_DEPTH, Parameters().Set(Role::kBlock, {op.block}),
                  {NNF_TRY(w.InOfOutputType(0))});
}

// Masks and offsets are already worked out, so only an end before the first element needs a mask.
Operand Slice(Writer& w, const Operand& x, const Slicing& slicing) {
  const auto [end, open_ends] = slicing.ends();
  return w.Op(OH_NN_OPS_STRIDED_SLICE, Parameters().Set(Role::kEndMask, {open_ends}),
              {x, w.Ints(ListOf(slicing.begin)), w.Ints(ListOf(end)), w.Ints(ListOf(slicing.step))},
              x.type, slicing.size);
}

Status WriteSlices(Writer& w, const Strided& op) {
  const Operand x = NNF_TRY(w.InOfOutputType(0));
  for (size_t i = 0; i < w.node().outputs.size(); ++i) {
    const std::optional<Slicing> slicing = AsSlicing(NNF_TRY(op.Read(w.inputs(), i)), x.shape);
    if (!slicing) return Unsupported("NNRT cannot rearrange input 0 in this way");
    NNF_TRY(w.Out(Slice(w, x, *slicing), i));
  }
  return {};
}

}  // namespace

std::optional<Status> WriteMovement(Writer& w) {
  return Dispatch(w, WriteReshape, WriteConcat, WritePad, WriteGather, WriteGatherNd, WriteResize,
                  WriteTranspose, WriteDepthToSpace, WriteSpaceToDepth, WriteSlices);
}

}  // namespace nnferry::nnrt
