#include "frontends/tflite/rules.h"
#include "ops/accumulate.h"
#include "ops/binary.h"
#include "ops/convert.h"
#include "ops/non_max_suppression.h"
#include "ops/normalise.h"
#include "ops/resize.h"
#include "ops/softmax.h"
#include "ops/top_k.h"
#include "ops/unary.h"

namespace nnferry::tflite {
namespace {

template <Pool::Kind kind>
Status LowerPool(Builder& b) {
  return b.Finish(NNF_TRY(ReadPool(b.options, kind)), {InOutputUnits(b, b.inputs[0])});
}

Status LowerL2Pool(Builder& b) {
  NNF_TRY(CheckFloats(b, b.inputs));
  Pool pool = NNF_TRY(ReadPool(b.options, Pool::Kind::kAverage));
  const Clamp activation = std::exchange(pool.clamp, {});
  const TensorId squares = b.Zip(BinaryKind::kMultiply, b.inputs[0], b.inputs[0]);
  return b.Finish(Unary(UnaryKind::kSqrt, activation), {b.Apply(pool, {squares}, {})});
}

Status LowerSoftmax(Builder& b) {
  const float beta = NNF_TRY(b.options.Float());
  return b.Finish(Softmax(beta), b.inputs);
}

template <Reduce::Kind kind>
Status LowerReduce(Builder& b) {
  const bool keep_dims = NNF_TRY(b.options.Bool());
  return b.Finish(Reduce(kind, keep_dims), b.inputs);
}

template <Resize::Kind kind>
Status LowerResize(Builder& b) {
  if (kind == Resize::Kind::kBilinear) b.options.SkipRetired(2);
  const bool align_corners = NNF_TRY(b.options.Bool());
  const bool half_pixel_centers = NNF_TRY(b.options.Bool());
  return b.Finish(Resize(kind, align_corners, half_pixel_centers), b.inputs);
}

Status LowerLogSoftmax(Builder& b) {
  b.Yield(LogSoftmax(b, b.Converted(b.inputs[0]), -1));
  return {};
}

Status LowerL2Normalisation(Builder& b) {
  if (NNF_TRY(b.options.Enum()) != 0) return Unsupported("a fused activation is not supported");
  b.Yield(L2Normalise(b, b.Converted(b.inputs[0]), {-1}, 1e-6F));
  return {};
}

Status LowerLocalResponseNorm(Builder& b) {
  const int32_t radius = NNF_TRY(b.options.Int());
  const float bias = NNF_TRY(b.options.Float());
  const float alpha = NNF_TRY(b.options.Float());
  const float beta = NNF_TRY(b.options.Float());
  return b.Finish(LocalResponseNorm(radius, bias, alpha, beta), b.inputs);
}

Status LowerProduct(Builder& b) {
  if (!b[b.inputs[0]].type.is_quantized()) return LowerReduce<Reduce::Kind::kProduct>(b);
  const Reduce product(Reduce::Kind::kProduct, NNF_TRY(b.options.Bool()));
  b.Yield(b.Apply(product, {b.Converted(b.inputs[0]), b.inputs[1]}, {}));
  return {};
}

Status LowerCumulativeSum(Builder& b) {
  const bool exclusive = NNF_TRY(b.options.Bool());
  const bool reverse = NNF_TRY(b.options.Bool());
  return b.Finish(CumulativeSum(exclusive, reverse), b.inputs);
}

Status LowerSegmentSum(Builder& b) {
  const TensorId ids = b.inputs[1];
  const TensorId last = b.Apply(Reduce(Reduce::Kind::kMax, true), {ids, b.Ints({0})}, b.type(ids));
  const TensorId count = b.Apply(Binary(BinaryKind::kAdd, kRelu), {last, b.Ints({1})}, b.type(ids));
  return b.Finish(SegmentReduce(Reduce::Kind::kSum), {b.inputs[0], ids, count});
}

Status LowerTopK(Builder& b) {
  if (b.outputs.size() != 2) return Invalid("it has {} outputs, not 2", b.outputs.size());
  const TensorType words{DataType::kInt32};
  const TensorId indices = b.graph.Add({.type = words});
  b.AddNode(std::make_shared<TopK>(), {b.inputs[0], b.Apply(Cast(), {b.inputs[1]}, words)},
            {b.outputs[0], indices});
  b.AddNode(std::make_shared<Cast>(), {indices}, {b.outputs[1]});
  return {};
}

// Version 4 has no sigma, and gives no scores.
Status LowerSuppression(Builder& b) {
  if (b.inputs.size() == 5) {
    b.inputs.push_back(b.Float(0));
    b.outputs.insert(b.outputs.begin() + 1, b.graph.Add({}));
  }
  return b.Finish(NonMaxSuppression(), b.inputs);
}

constexpr BuiltinRule kRules[] = {
    {Code::ARG_MAX, {3, 2, 0, 0, Direct<ArgReduce, ArgReduce::Kind::kMax>}},
    {Code::ARG_MIN, {3, 2, 0, 0, Direct<ArgReduce, ArgReduce::Kind::kMin>}},
    {Code::AVERAGE_POOL_2D, {3, 1, 0, 5, LowerPool<Pool::Kind::kAverage>}},
    {Code::CUMSUM, {1, 2, 0, 102, LowerCumulativeSum}},
    {Code::L2_NORMALIZATION, {2, 1, 0, 12, LowerL2Normalisation}},
    {Code::L2_POOL_2D, {1, 1, 0, 5, LowerL2Pool}},
    {Code::LOCAL_RESPONSE_NORMALIZATION, {1, 1, 0, 13, LowerLocalResponseNorm}},
    {Code::LOG_SOFTMAX, {2, 1, 0, 0, LowerLogSoftmax}},
    {Code::MAX_POOL_2D, {3, 1, 0, 5, LowerPool<Pool::Kind::kMax>}},
    {Code::MEAN, {3, 2, 0, 27, LowerReduce<Reduce::Kind::kMean>}},
    {Code::NON_MAX_SUPPRESSION_V4, {1, 5, 0, 0, LowerSuppression}},
    {Code::NON_MAX_SUPPRESSION_V5, {1, 6, 0, 0, LowerSuppression}},
    {Code::REDUCE_ALL, {1, 2, 0, 27, LowerReduce<Reduce::Kind::kMin>}},
    {Code::REDUCE_ANY, {1, 2, 0, 27, LowerReduce<Reduce::Kind::kMax>}},
    {Code::REDUCE_MAX, {3, 2, 0, 27, LowerReduce<Reduce::Kind::kMax>}},
    {Code::REDUCE_MIN, {3, 2, 0, 27, LowerReduce<Reduce::Kind::kMin>}},
    {Code::REDUCE_PROD, {2, 2, 0, 27, LowerProduct}},
    {Code::RESIZE_BILINEAR, {4, 2, 0, 15, LowerResize<Resize::Kind::kBilinear>}},
    {Code::RESIZE_NEAREST_NEIGHBOR, {4, 2, 0, 74, LowerResize<Resize::Kind::kNearest>}},
    {Code::SEGMENT_SUM, {1, 2, 0, 0, LowerSegmentSum}},
    {Code::SOFTMAX, {4, 1, 0, 9, LowerSoftmax}},
    {Code::SUM, {2, 2, 0, 27, LowerReduce<Reduce::Kind::kSum>}},
    {Code::TOPK_V2, {3, 2, 0, 0, LowerTopK}},
    {Code::UNSORTED_SEGMENT_MAX, {1, 3, 0, 0, Direct<SegmentReduce, Reduce::Kind::kMax>}},
    {Code::UNSORTED_SEGMENT_MIN, {1, 3, 0, 0, Direct<SegmentReduce, Reduce::Kind::kMin>}},
    {Code::UNSORTED_SEGMENT_PROD, {1, 3, 0, 0, Direct<SegmentReduce, Reduce::Kind::kProduct>}},
    {Code::UNSORTED_SEGMENT_SUM, {1, 3, 0, 0, Direct<SegmentReduce, Reduce::Kind::kSum>}},
};

}  // namespace

std::span<const BuiltinRule> ReductionRules() { return kRules; }

}  // namespace nnferry::tflite
