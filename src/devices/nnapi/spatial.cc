// Pools, resizes and reductions.

#include "devices/nnapi/translate.h"
#include "devices/nnapi/windows.h"
#include "ops/normalise.h"
#include "ops/pool.h"
#include "ops/reduce.h"
#include "ops/resize.h"

namespace nnferry::nnapi::vendor {
namespace {

// NNAPI keeps the input's scale in these operations, so another takes a detour through floats.
void WriteRescaling(Writer& w, int32_t code, int level, Values operands, bool is_direct,
                    Clamp clamp = {}) {
  if (is_direct) return w.OpToOutputs(code, level, operands);
  operands[0] = w.Dequantize(operands[0]);
  const Value real = w.Op(code, level, operands, {}, w.output().shape.value());
  w.Out(w.Quantize(w.Limit(real, clamp), w.output().type));
}

void WritePool(Writer& w, const Pool& op) {
  Values operands = {w.In(0, kFloat | kQuantized)};
  const Shape image = operands[0].shape;
  const bool is_max = op.kind == Pool::Kind::kMax;
  if (is_max) w.NeedSameType(operands[0]);
  const Sweep y = w.Check(Resolve(op.window.y, image[1], op.height));
  const Sweep x = w.Check(Resolve(op.window.x, image[2], op.width));
  AddWindow(w, op.window, y, x, operands);
  const bool is_direct = operands[0].type == w.output().type && FuseCodeOf(op.clamp);
  operands.insert(operands.end(),
                  {w.Int(op.width), w.Int(op.height), w.Fuse(is_direct ? op.clamp : Clamp())});
  WriteRescaling(w, is_max ? ANEURALNETWORKS_MAX_POOL_2D : ANEURALNETWORKS_AVERAGE_POOL_2D, 1,
                 operands, is_direct, op.clamp);
}

void WriteResize(Writer& w, const Resize& op) {
  const Shape& shape = w.output().shape.value();
  Values operands = {w.In(0, kFloat | kQuantized), w.Int(shape[2]), w.Int(shape[1])};
  w.NeedSameType(operands[0]);
  if (op.align_corners && op.half_pixel_centers) {
    w.Refuse("NNAPI does not take both aligned corners and half-pixel centres");
  }
  const bool is_nearest = op.kind == Resize::Kind::kNearest;
  const bool has_flags = op.align_corners || op.half_pixel_centers;
  if (is_nearest || has_flags) operands.push_back(w.Bool(false));  // NHWC.
  if (has_flags) {
    operands.insert(operands.end(), {w.Bool(op.align_corners), w.Bool(op.half_pixel_centers)});
  }
  const int level = has_flags ? 4 : is_nearest || operands[0].type.is_quantized() ? 3 : 1;
  w.OpToOutputs(
      is_nearest ? ANEURALNETWORKS_RESIZE_NEAREST_NEIGHBOR : ANEURALNETWORKS_RESIZE_BILINEAR, level,
      operands);
}

void WriteReduce(Writer& w, const Reduce& op) {
  using enum Reduce::Kind;
  const bool is_extremum = op.kind == kMax || op.kind == kMin;
  const Value x = w.In(0, kFloat | kQuantized | (is_extremum ? kBool : 0));
  const uint32_t mask = w.Check(Reduce::Axes(w.inputs()));
  Shape axes;
  for (int axis = 0; axis < x.shape.rank(); ++axis) {
    if ((mask >> axis & 1) != 0) axes.push_back(axis);
  }
  if (axes.rank() == 0) return w.Refuse(fmt::format("{} names no axis", w.RoleOf(1)));
  if (op.kind == kMean) {
    return WriteRescaling(w, ANEURALNETWORKS_MEAN, 2, {x, w.Ints(axes), w.Int(op.keep_dims)},
                          x.type == w.output().type);
  }
  const Values operands = {x, w.Ints(axes), w.Bool(op.keep_dims)};
  if (!is_extremum) {
    return WriteRescaling(
        w, op.kind == kSum ? ANEURALNETWORKS_REDUCE_SUM : ANEURALNETWORKS_REDUCE_PROD, 3, operands,
        x.type.is_float32());
  }
  w.NeedSameType(x);
  const int32_t of_bools =
      op.kind == kMax ? ANEURALNETWORKS_REDUCE_ANY : ANEURALNETWORKS_REDUCE_ALL;
  const int32_t of_numbers =
      op.kind == kMax ? ANEURALNETWORKS_REDUCE_MAX : ANEURALNETWORKS_REDUCE_MIN;
  w.OpToOutputs(x.type.data_type == DataType::kBool ? of_bools : of_numbers, 3, operands);
}

void WriteArgReduce(Writer& w, const ArgReduce& op) {
  w.OpToOutputs(op.kind == ArgReduce::Kind::kMax ? ANEURALNETWORKS_ARGMAX : ANEURALNETWORKS_ARGMIN,
                3,
                {w.In(0, kFloat | kQuantized | kInt), w.Int(w.Check(ArgReduce::Axis(w.inputs())))});
}

void WriteLocalResponseNorm(Writer& w, const LocalResponseNorm& op) {
  const Value x = w.In(0, kFloat);
  w.OpToOutputs(ANEURALNETWORKS_LOCAL_RESPONSE_NORMALIZATION, x.shape.rank() == 4 ? 1 : 3,
                {x, w.Int(op.radius), w.Float(op.bias), w.Float(op.alpha), w.Float(op.beta)});
}

}  // namespace

bool WriteSpatial(Writer& w) {
  return WriteIf(w, WritePool) || WriteIf(w, WriteResize) || WriteIf(w, WriteReduce) ||
         WriteIf(w, WriteArgReduce) || WriteIf(w, WriteLocalResponseNorm);
}

}  // namespace nnferry::nnapi::vendor
