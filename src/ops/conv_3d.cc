#include "ops/conv_3d.h"

#include "base/integer_math.h"
#include "ops/binary.h"
#include "ops/composite.h"
#include "ops/operands.h"
#include "ops/rearrange.h"
#include "ops/strided.h"
#include "ops/transpose_conv.h"

namespace nnferry {
namespace {

// [N * outputs, H, W, taps * C], from the planes that each of the sweep's outputs reads.
Result<TensorId> StackPlanes(const Emitter& e, TensorId volume, const Sweep& sweep) {
  Shape shape = e.shape(volume);
  const int64_t after =
      std::max<int64_t>(sweep.Span(sweep.output) - sweep.pad_before - shape[1], 0);
  const TensorId padded = PadAxis(e, volume, 5, 1, sweep.pad_before, after);
  shape[1] += sweep.pad_before + after;
  NNF_TRY(shape.Validate());
  const Shape strides = shape.Strides();
  const StridedRead read{
      0,
      {shape[0], sweep.output, shape[2] * shape[3], sweep.taps, shape[4]},
      {strides[0], sweep.stride * strides[1], strides[3], sweep.dilation * strides[1], 1}};
  NNF_TRY(read.shape.Validate());
  return e.Reshaped(e.Apply(Walk(read), {padded}, {}),
                    {shape[0] * sweep.output, shape[2], shape[3], sweep.taps * shape[4]});
}

Status CheckOperands(const Conv3d& conv, const Shape& volume, const Shape& filter) {
  NNF_TRY(Check(conv.window));
  NNF_TRY(Check(Window{conv.depth}));
  NNF_TRY(CheckRank("the input", volume, 5));
  NNF_TRY(CheckRank("the filter", filter, 5));
  if (filter.elements() == 0) return Invalid("the filter is empty");
  if (filter[4] == volume[4]) return {};
  return Invalid("the input has {} channels, but the filter takes {}", volume[4], filter[4]);
}

// Inputs: the volume, the filter as [O, KH, KW, KD, C], and the bias.
Result<TensorId> ExpandForward(const Emitter& e, const Conv3d& conv) {
  const Shape volume = e.shape(e.inputs[0]);
  const Shape filter = e.shape(e.inputs[1]);
  NNF_TRY(CheckOperands(conv, volume, filter));
  const Sweep depth = NNF_TRY(Resolve(conv.depth, volume[1], filter[3]));
  const Sweep y = NNF_TRY(Resolve(conv.window.y, volume[2], filter[1]));
  const Sweep x = NNF_TRY(Resolve(conv.window.x, volume[3], filter[2]));
  const TensorId flat =
      e.Reshaped(e.inputs[1], {filter[0], filter[1], filter[2], filter[3] * filter[4]});
  const TensorId images =
      e.Apply(Conv(conv.window, conv.clamp),
              {NNF_TRY(StackPlanes(e, e.inputs[0], depth)), flat, e.inputs[2]}, {});
  return e.Reshaped(images, {volume[0], depth.output, y.output, x.output, filter[0]});
}

// Plane q * stride + phase of the result takes tap phase + j * stride from input plane q - j. So a
// dense filter becomes [phase and O, KH, KW, j descending and C].
Result<TensorId> PhaseFilter(const Emitter& e, int64_t stride) {
  const Shape shape = e.shape(e.inputs[0]);
  NNF_TRY(CheckRank("the filter", shape, 5));
  NNF_TRY(CheckSize("the stride", stride, 1));
  const int64_t taps = CeilDiv(shape[0], stride);
  const TensorId padded = PadAxis(e, e.inputs[0], 5, 0, 0, taps * stride - shape[0]);
  const TensorId split = e.Reshaped(padded, NNF_TRY(Join({{taps, stride}, Part(shape, 1, 5)})));
  return e.Reshaped(e.Transposed(Reverse(e, split, e.Ints({0})), {1, 4, 2, 3, 0, 5}),
                    {stride * shape[3], shape[1], shape[2], taps * shape[4]});
}

// Inputs: the volume, the filter, its phases, and the result's dimensions.
Result<TensorId> ExpandTransposed(const Emitter& e, const Conv3d& conv) {
  const Shape volume = e.shape(e.inputs[0]);
  const Shape filter = e.shape(e.inputs[1]);
  NNF_TRY(CheckOperands(conv, volume, filter));
  const Shape result = NNF_TRY(e.Indices("the output's shape", e.inputs[3], 5));
  NNF_TRY(result.Validate());
  const Sweep depth = NNF_TRY(Resolve(conv.depth, result[1], filter[0]));
  if (result[0] != volume[0] || depth.output != volume[1] || result[4] != filter[3]) {
    return Invalid("a convolution of {} would not give {}", result, volume);
  }
  const int64_t taps = CeilDiv(depth.Span(1), depth.stride);
  const int64_t planes = CeilDiv(result[1] + depth.pad_before, depth.stride);
  const TensorId stacked = NNF_TRY(
      StackPlanes(e, e.inputs[0], {.output = planes, .taps = taps, .pad_before = taps - 1}));
  Window window = conv.window;
  window.y.dilation = window.x.dilation = 1;
  const TensorId dims =
      e.Dims({result[0] * planes, result[2], result[3], depth.stride * result[4]});
  const TensorId phases =
      e.Apply(TransposeConv(window), {stacked, e.inputs[2], kNoTensor, dims}, {});

  const TensorId ordered = e.Transposed(
      e.Reshaped(phases, {result[0] * planes, result[2] * result[3], depth.stride, result[4]}),
      {0, 2, 1, 3});
  Shape whole = result;
  whole[1] = planes * depth.stride;
  NNF_TRY(whole.Validate());
  const Shape strides = whole.Strides();
  return e.Apply(Walk({depth.pad_before * strides[1], result, strides}),
                 {e.Reshaped(ordered, whole)}, {});
}

}  // namespace

// Filters are rearranged apart from the volume, so that it is done once for all its shapes.

TensorId Conv3d::Forward(const Emitter& e, TensorId volume, TensorId filter, TensorId bias) const {
  return Defer(e, {volume, e.Transposed(filter, {4, 1, 2, 0, 3}), bias}, {},
               [conv = *this](Emitter& inner) { return ExpandForward(inner, conv); });
}

TensorId Conv3d::Transposed(const Emitter& e, TensorId volume, TensorId filter, TensorId bias,
                            TensorId dims) const {
  const TensorId dense =
      Dilate(e, filter, e.Dims({depth.dilation, window.y.dilation, window.x.dilation, 1, 1}));
  const TensorId phases = Defer(e, {dense}, {}, [stride = depth.stride](Emitter& inner) {
    return PhaseFilter(inner, stride);
  });
  const TensorId sums =
      Defer(e, {volume, filter, phases, dims}, {},
            [conv = *this](Emitter& inner) { return ExpandTransposed(inner, conv); }, {3});
  if (bias == kNoTensor) return e.Map(UnaryKind::kIdentity, sums, clamp);
  return e.Apply(Binary(BinaryKind::kAdd, clamp), {sums, bias}, {});
}

}  // namespace nnferry
