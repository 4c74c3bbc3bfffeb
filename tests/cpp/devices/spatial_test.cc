#include <cmath>

#include "devices/suite.h"
#include "ops/binary.h"
#include "ops/pool.h"
#include "ops/reduce.h"
#include "ops/resize.h"

namespace nnferry::test {
namespace {

using Ids = std::vector<TensorId>;

TensorId AnyTensor(Case& c) {
  return c.Input(c.Activation(c.AnyDataType()),
                 {c.Between(1, 3), c.Between(1, 9), c.Between(1, 20), c.Channels()});
}

TEST(Pool, AnyWindow) {
  ExpectMatchesReference(200, [](Case& c) -> Ids {
    const TensorId image = AnyTensor(c);
    const Shape shape = c.graph()[image].shape.value();
    const bool is_global = c.Chance(0.2);
    const int64_t height = is_global ? shape[1] : c.Between(1, shape[1]);
    const int64_t width = is_global ? shape[2] : c.Between(1, std::min<int64_t>(shape[2], 5));
    const Window window =
        is_global ? Window{} : Window{c.AnyAxis(height, 3, 1), c.AnyAxis(width, 3, 1)};
    const auto kind = c.OneOf({Pool::Kind::kAverage, Pool::Kind::kMax});
    return {
        c.Add(Pool(kind, height, width, window, c.AnyClamp()), {image},
              kind == Pool::Kind::kMax ? c.type(image) : c.Activation(c.type(image).data_type))};
  });
}

TEST(Reduce, AnyAxes) {
  ExpectMatchesReference(200, [](Case& c) -> Ids {
    using Kind = Reduce::Kind;
    const TensorId x = AnyTensor(c);
    const Kind kind = c.OneOf({Kind::kSum, Kind::kMean, Kind::kMean, Kind::kMax, Kind::kMin});
    const auto axes = c.OneOf<std::vector<int32_t>>(
        {{3}, {1, 2}, {0}, {2}, {2, 3}, {0, 1, 2, 3}, {0, 2}, {1, 3}, {}});
    const bool adds = kind == Kind::kSum || kind == Kind::kMean;
    return {
        c.Add(Reduce(kind, c.Chance()), {x, c.Ints(axes)},
              adds ? c.Activation(c.type(x).data_type, kind == Kind::kSum ? 20 : 1) : c.type(x))};
  });
}

// Random bytes tie often, so this checks that the first extreme wins.
TEST(ArgReduce, AnyAxis) {
  ExpectMatchesReference(150, [](Case& c) -> Ids {
    if (c.Chance(0.1)) c.input_fill = c.OneOf<uint8_t>({0, 255});
    const TensorId x = AnyTensor(c);
    const ArgReduce op(c.OneOf({ArgReduce::Kind::kMax, ArgReduce::Kind::kMin}));
    return {c.Add(op, {x, c.Ints({c.OneOf({0, 1, 2, 3, 3, 3})})}, c.OneOf({kInt32, kInt64}))};
  });
}

TEST(Reduce, SkipsNanAndKeepsInfinity) {
  ExpectMatchesReference(60, [](Case& c) -> Ids {
    const Shape shape{c.Between(1, 4), c.Between(1, 20)};
    std::vector<double> values(shape.elements());
    for (double& value : values) value = c.OneOf<double>({NAN, NAN, NAN, INFINITY, -INFINITY, 0});
    const TensorId x = c.Add(Binary(Binary::Kind::kAdd),
                             {c.Input(kFloat32, shape), c.Constant(kFloat32, shape, values)});
    const ArgReduce op(c.OneOf({ArgReduce::Kind::kMax, ArgReduce::Kind::kMin}));
    const Reduce extreme(c.OneOf({Reduce::Kind::kMax, Reduce::Kind::kMin}), false);
    const TensorId axis = c.Ints({c.OneOf({0, 1})});
    return {c.Add(op, {x, axis}, kInt32), c.Add(extreme, {x, axis})};
  });
}

TEST(Pool, AfterItsImagesAreRegrouped) {
  ExpectMatchesReference(4, [](Case& c) -> Ids {
    const WindowAxis same{.pad_same = true};
    const Pool pool(Pool::Kind::kMax, 3, 3, {same, same});
    const TensorId columns = c.Add(pool, {c.Input(kFloat32, {120, c.Between(120, 130), 1, 1})});
    const TensorId wider =
        c.Add(Binary(Binary::Kind::kAdd), {columns, c.Random(kFloat32, {1, 1, 1, 1, 1})});
    return {c.Add(pool, {c.Add(Reduce(Reduce::Kind::kSum, false), {wider, c.Ints({3})})})};
  });
}

TEST(Resize, UpAndDown) {
  ExpectMatchesReference(150, [](Case& c) -> Ids {
    const TensorId image = AnyTensor(c);
    const int64_t mode = c.Between(0, 2);
    const Resize op(c.OneOf({Resize::Kind::kBilinear, Resize::Kind::kNearest}), mode == 1,
                    mode == 2);
    const auto side = [&] { return static_cast<int32_t>(c.Between(1, 25)); };
    return {c.Add(op, {image, c.Ints({side(), side()})})};
  });
}

TEST(Reduce, FewLongRuns) {
  ExpectMatchesReference(40, [](Case& c) -> Ids {
    using enum Reduce::Kind;
    const int axis = c.OneOf({0, 1});
    Shape shape{c.Between(1, 9), c.Between(1, 9)};
    shape[axis] = c.OneOf({1500, 4099, 70000});
    const TensorId x = c.Input(c.Chance(0.2) ? kInt32 : c.Activation(c.AnyDataType()), shape);
    const TensorId axes = c.Ints({axis});
    return {c.Add(Reduce(c.type(x) == kInt32 ? kSum : kMean, false), {x, axes}),
            c.Add(Reduce(kMin, false), {x, axes}),
            c.Add(ArgReduce(ArgReduce::Kind::kMax), {x, axes}, kInt32)};
  });
}

}  // namespace

}  // namespace nnferry::test
