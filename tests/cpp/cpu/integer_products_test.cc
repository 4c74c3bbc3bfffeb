// Products that the cpu device alone has kernels for.
#include "devices/suite.h"
#include "ops/blockwise_mat_mul.h"
#include "ops/conv.h"
#include "ops/mat_mul.h"

namespace nnferry::test {
namespace {

using Ids = std::vector<TensorId>;

const TensorType kShorts = TensorType::Quantized(DataType::kInt16, 0x1p-15F, 0);

template <typename T>
TensorId Noise(Case& c, const TensorType& type, const Shape& shape, int64_t least, int64_t most) {
  std::vector<T> values(shape.elements());
  for (T& value : values) value = static_cast<T>(c.Between(least, most));
  return c.graph().AddConstant(type, shape, Buffer::CopyOf(values));
}

// The filter, with output channels along `axis`, and its bias.
std::pair<TensorId, TensorId> WideWeights(Case& c, const Shape& shape, int axis) {
  const float scale = 0.005F / std::sqrt(static_cast<float>(shape.elements()) / shape[axis]);
  return {Noise<int8_t>(c, TensorType::Quantized(DataType::kInt8, scale, 0), shape, -128, 127),
          c.Chance() ? Noise<int64_t>(c, {DataType::kInt64}, {shape[axis]}, -999999, 999999)
                     : kNoTensor};
}

TEST(WideProduct, Convolutions) {
  ExpectMatchesReference(80, [](Case& c) -> Ids {
    const int64_t channels = c.Channels();
    const bool depthwise = c.Chance(0.3);
    const Shape shape{depthwise ? channels : c.Channels(), c.Between(1, 3), c.Between(1, 3),
                      depthwise ? 1 : channels};
    const TensorId image =
        c.Input(kShorts, {c.Between(1, 2), c.Between(5, 9), c.Between(5, 9), channels});
    const auto [filter, bias] = WideWeights(c, shape, 0);
    const Window window{c.AnyAxis(shape[1], 2, 2), c.AnyAxis(shape[2], 2, 2)};
    return {c.Add(Conv(window, c.AnyClamp()), {image, filter, bias}, kShorts)};
  });
}

TEST(WideProduct, LongSums) {
  ExpectMatchesReference(40, [](Case& c) -> Ids {
    const int64_t depth = c.OneOf({1, 7, 510, 511, 1533});
    const bool transposed = c.Chance();
    const TensorId rows = c.Input(kShorts, {c.Between(1, 60), depth});
    const auto [matrix, bias] = transposed ? WideWeights(c, {c.Channels(), depth}, 0)
                                           : WideWeights(c, {depth, c.Channels()}, 1);
    return {c.Add(MatMul(false, transposed), {rows, matrix, bias}, kShorts)};
  });
}

TEST(BlockwiseMatMul, AnyBlocks) {
  ExpectMatchesReference(80, [](Case& c) -> Ids {
    const int64_t columns = c.Channels();
    const int64_t blocks = c.Between(1, 4);
    const int64_t depth = blocks * c.OneOf({5, 8, 32, 67});
    const int64_t least = c.Chance(0.1) ? -100 : -8;
    const Ids inputs = {c.Input(kFloat32, {c.OneOf({1, 2, 7, 13, 51}), depth}),
                        Noise<int8_t>(c, {DataType::kInt8}, {columns, depth}, least, 7),
                        c.Random(kFloat32, {columns, blocks}),
                        c.Chance() ? c.Random(kFloat32, {columns}) : kNoTensor};
    return {c.Add(BlockwiseMatMul({}), inputs, kFloat32)};
  });
}

}  // namespace
}  // namespace nnferry::test
