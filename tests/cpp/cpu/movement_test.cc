#include <algorithm>
#include <numeric>

#include "cpu/harness.h"
#include "ops/concat.h"
#include "ops/pad.h"
#include "ops/strided.h"
#include "ops/transpose.h"

namespace nnferry::test {
namespace {

using Ids = std::vector<TensorId>;

TensorType AnyType(Case& c) {
  return c.OneOf(
      {kFloat32, kFloat32, Int8(1, 5), Uint8(1, 7), TensorType{DataType::kInt16}, kInt64});
}

Shape AnyShape(Case& c) {
  return {c.Between(1, 3), c.Between(1, 5), c.OneOf({1, 4, 7, 70}), c.Channels()};
}

TEST(CpuMovement, Transposes) {
  ExpectMatchesReference(150, {"transpose", "copy"}, [](Case& c) -> Ids {
    TensorId x = c.Input(AnyType(c), AnyShape(c));
    for (int64_t count = c.Between(1, 2); count > 0; --count) {
      std::vector<int32_t> order(4);
      std::iota(order.begin(), order.end(), 0);
      std::shuffle(order.begin(), order.end(), c.random());
      x = c.Add(Transpose(), {x, c.Ints(order)});
    }
    return {x};
  });
}

TEST(CpuMovement, SlicesWithAnySteps) {
  ExpectMatchesReference(200, {"copy"}, [](Case& c) -> Ids {
    const Shape shape = AnyShape(c);
    StridedRead read{0, shape, shape.Strides()};
    for (int axis = 0; axis < shape.rank(); ++axis) {
      if (c.Chance(0.6)) continue;
      const int64_t step = c.OneOf({1, 1, 1, 2, -1, -3});
      const int64_t start = c.Between(0, shape[axis] - 1);
      read.shape[axis] =
          c.Between(0, step > 0 ? (shape[axis] - 1 - start) / step : start / -step) + 1;
      read.offset += start * read.strides[axis];
      read.strides[axis] *= step;
    }
    return {c.Add(Walk(read), {c.Input(AnyType(c), shape)})};
  });
}

TEST(CpuMovement, JoinsAlongAnyAxis) {
  ExpectMatchesReference(80, {"copy"}, [](Case& c) -> Ids {
    const TensorType type = AnyType(c);
    const auto axis = static_cast<int>(c.Between(0, 3));
    Shape shape = AnyShape(c);
    Ids parts;
    for (int64_t count = c.Between(1, 4); count > 0; --count) {
      shape[axis] = c.Between(0, 5);
      parts.push_back(c.Input(type, shape));
    }
    return {c.Add(Concat(axis), parts)};
  });
}

TEST(CpuMovement, Pads) {
  ExpectMatchesReference(80, {"copy"}, [](Case& c) -> Ids {
    std::vector<double> amounts(8);
    for (int64_t count = c.Between(1, 2); count > 0; --count) {
      amounts[c.Between(0, 7)] = static_cast<double>(c.Between(0, 5));
    }
    return {c.Add(
        Pad(), {c.Input(AnyType(c), AnyShape(c)), c.Constant(kInt32, {4, 2}, amounts), kNoTensor})};
  });
}

}  // namespace

}  // namespace nnferry::test
