#include "support/random_graph.h"

#include <cmath>

#include "ops/binary.h"
#include "ops/concat.h"
#include "ops/conv.h"
#include "ops/mat_mul.h"
#include "ops/pad.h"
#include "ops/pool.h"
#include "ops/reduce.h"
#include "ops/resize.h"
#include "ops/slice.h"
#include "ops/split.h"
#include "ops/transpose.h"
#include "ops/transpose_conv.h"
#include "ops/unary.h"
#include "support/graph_builder.h"

namespace nnferry::test {
namespace {

// Every tensor of the pool is [1, side, side, channels], so that any two can be combined.
class Generator {
 public:
  explicit Generator(uint32_t seed) : b_(seed) {
    const TensorType types[] = {kFloat32, Uint8(0.03F, 120), Int8(0.03F, -8)};
    type_ = types[seed % 3];
    side_ = 2 * Pick(1, 3);
    channels_ = 2 * Pick(1, 4);
  }

  Graph Generate() && {
    for (int i = Pick(1, 3); i > 0; --i)
      pool_.push_back(b_.Input(type_, {1, side_, side_, channels_}));
    for (int i = Pick(2, 14); i > 0; --i) {
      pool_.push_back(Pick(0, 1) == 0 ? Compute(Any()) : Move(Any()));
    }
    std::vector<TensorId> outputs = {pool_.back()};
    for (int i = Pick(0, 3); i > 0; --i) outputs.push_back(Any());
    return b_.Finish(outputs);
  }

 private:
  int Pick(int least, int most) {
    return least + static_cast<int>(b_.random()() % (most - least + 1));
  }

  // Mostly a recent one, so that graphs are deep as well as wide.
  TensorId Any() {
    const int last = static_cast<int>(pool_.size()) - 1;
    return pool_[Pick(Pick(0, 2) == 0 ? 0 : std::max(last - 1, 0), last)];
  }

  Clamp AnyClamp() {
    constexpr Clamp kClamps[] = {{}, {.min = 0}, {-1, 1}, {0, 6}, {-0.5F, 2}};
    return kClamps[Pick(0, 4)];
  }

  // Of a size that keeps results in range.
  TensorId Filter(const Shape& shape) {
    const float gain = 1 / std::sqrt(static_cast<float>(shape.Product(1, shape.rank())));
    if (type_.is_float32()) {
      std::vector<double> values =
          Decode(DataType::kFloat32, RandomData(type_, shape, b_.random()));
      for (double& value : values) value *= gain;
      return b_.Constant(type_, shape, values);
    }
    if (Pick(0, 1) == 0) {
      return b_.Random(TensorType::Quantized(type_.data_type, gain / 100, type_.zero_point()),
                       shape);
    }
    std::vector<float> scales(shape[0]);
    for (float& scale : scales) scale = gain / static_cast<float>(Pick(70, 140));
    return b_.Random(PerChannel(DataType::kInt8, scales), shape);
  }

  TensorId Bias() {
    return Pick(0, 2) == 0 ? kNoTensor
                           : b_.Random(type_.is_float32() ? type_ : kInt32, {channels_});
  }

  // It keeps the size of the image.
  Window WindowOf(int64_t taps, int64_t dilation) {
    const int64_t padding = (taps - 1) * dilation;
    const int64_t before = Pick(0, static_cast<int>(padding));
    const WindowAxis same{.dilation = dilation, .pad_same = true};
    return {same, Pick(0, 1) == 0 ? same : WindowAxis{1, dilation, before, padding - before}};
  }

  TensorId Compute(TensorId x) {
    using enum UnaryKind;
    using enum BinaryKind;
    constexpr UnaryKind kUnaries[] = {kIdentity, kAbs, kTanh, kLogistic, kHardSwish, kLeakyRelu};
    constexpr BinaryKind kBinaries[] = {kAdd, kSubtract, kMaximum, kMinimum, kPrelu, kMultiply};
    const int64_t taps = Pick(1, 3);
    switch (Pick(0, 7)) {
      case 0:
      case 1: {
        const int64_t depths[] = {channels_, channels_ / 2, 1};
        const Conv conv(WindowOf(taps, Pick(1, 2)), AnyClamp());
        return b_.Add(conv, {x, Filter({channels_, taps, taps, depths[Pick(0, 2)]}), Bias()});
      }
      case 2:
        return b_.Add(MatMul(false, true, AnyClamp()), {x, Filter({channels_, channels_}), Bias()});
      case 3:
        return b_.Add(Unary(kUnaries[Pick(0, 5)], AnyClamp(), 0.25F), {x});
      case 4: {
        const WindowAxis halve{.stride = 2, .pad_same = true};
        const TensorId small = b_.Add(Pool(Pool::Kind::kMax, taps, 2, {halve, halve}), {x});
        return b_.Add(TransposeConv({halve, halve}, AnyClamp()),
                      {small, Filter({channels_, taps, taps, channels_}), Bias(), kNoTensor});
      }
      case 5:
        return b_.Add(Binary(kAdd),
                      {x, b_.Add(Reduce(Reduce::Kind::kMean, true), {Any(), b_.Ints({1, 2})})});
      default:
        // Clamped, so that products of products stay in range.
        return b_.Add(Binary(kBinaries[Pick(0, 5)], Pick(0, 1) == 0 ? Clamp{-1, 1} : Clamp{-2, 3}),
                      {x, Any()});
    }
  }

  TensorId Move(TensorId x) {
    const auto side = static_cast<int32_t>(side_);
    switch (Pick(0, 5)) {
      case 0: {
        const int32_t axis = Pick(1, 3);
        const auto halves = [&](TensorId whole) {
          return b_.AddNode(std::make_shared<Split>(2), {whole, b_.Ints({axis})}, {type_, type_});
        };
        const TensorId first = halves(x)[1];
        return b_.Add(Concat(axis), {first, halves(Any())[0]});
      }
      case 1:
        return b_.Add(Transpose(), {x, b_.Ints({0, 2, 1, 3})});
      case 2: {
        const TensorId amounts = b_.Constant(kInt32, {4, 2}, {0, 0, 1, 0, 0, 2, 0, 0});
        return b_.Add(Slice(), {b_.Add(Pad(), {x, amounts, kNoTensor}), b_.Ints({0, 0, 2, 0}),
                                b_.Ints({1, side, side, -1})});
      }
      case 3: {
        const StridedSlice reversed({.begin = 15, .end = 15});
        const TensorId ends = b_.Ints({0, 0, 0, 0});
        const TensorId small = b_.Add(reversed, {x, ends, ends, b_.Ints({1, -2, 2, -1})});
        return b_.Add(Resize(Resize::Kind::kNearest, false, Pick(0, 1) == 0),
                      {small, b_.Ints({side, side})});
      }
      case 4:
        return b_.Add(DepthToSpace(2),
                      {b_.Add(Unary(UnaryKind::kNegate), {b_.Add(SpaceToDepth(2), {x})})});
      default:
        return b_.Add(Pool(Pool::Kind::kAverage, 2, 2, WindowOf(2, 1)), {x});
    }
  }

  GraphBuilder b_;
  TensorType type_;
  int64_t side_;
  int64_t channels_;
  std::vector<TensorId> pool_;
};

}  // namespace

Graph RandomGraph(uint32_t seed) { return Generator(seed).Generate(); }

}  // namespace nnferry::test
