#include <algorithm>
#include <numeric>

#include "devices/suite.h"
#include "ops/concat.h"
#include "ops/gather.h"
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

TEST(Movement, Transposes) {
  ExpectMatchesReference(150, [](Case& c) -> Ids {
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

TEST(Movement, SlicesWithAnySteps) {
  ExpectMatchesReference(200, [](Case& c) -> Ids {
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

TEST(Movement, JoinsAlongAnyAxis) {
  ExpectMatchesReference(80, [](Case& c) -> Ids {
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

TEST(Movement, Pads) {
  ExpectMatchesReference(80, [](Case& c) -> Ids {
    std::vector<double> amounts(8);
    for (int64_t count = c.Between(1, 2); count > 0; --count) {
      amounts[c.Between(0, 7)] = static_cast<double>(c.Between(0, 5));
    }
    return {c.Add(
        Pad(), {c.Input(AnyType(c), AnyShape(c)), c.Constant(kInt32, {4, 2}, amounts), kNoTensor})};
  });
}

TEST(Movement, JoinsOfMany) {
  ExpectMatchesReference(20, [](Case& c) -> Ids {
    const TensorType type = AnyType(c);
    const int64_t step = c.OneOf({1, 4});
    Ids parts;
    for (int64_t count = c.Between(5, 13); count > 0; --count) {
      parts.push_back(c.Input(type, {3, step * c.Between(1, 5)}));
    }
    return {c.Add(Concat(1), parts)};
  });
}

TEST(Movement, Gathers) {
  ExpectMatchesReference(100, [](Case& c) -> Ids {
    const Shape shape = AnyShape(c);
    const TensorId values = c.Input(AnyType(c), shape);
    // Each column of the list is a coordinate along one of the axes from `first` on.
    const auto indices = [&](const Shape& dims, int first, int count) {
      std::vector<double> list(dims.elements());
      for (size_t i = 0; i < list.size(); ++i) {
        list[i] = static_cast<double>(c.Between(0, shape[first + static_cast<int>(i % count)] - 1));
      }
      return c.Constant(c.OneOf({kInt32, kInt64}), dims, list);
    };
    const auto axis = static_cast<int>(c.Between(0, 3));
    const int64_t batch_dims = axis > 0 && c.Chance() ? 1 : 0;
    return {c.Add(Gather(axis, batch_dims), {values, indices({shape[0], 5}, axis, 1)}),
            c.Add(GatherNd(), {values, indices({2, 3, axis + 1}, 0, axis + 1)})};
  });
}

}  // namespace

}  // namespace nnferry::test
