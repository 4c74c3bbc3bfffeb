#include <limits>

#include "cpu/harness.h"
#include "ops/binary.h"
#include "ops/convert.h"
#include "ops/layer_norm.h"
#include "ops/softmax.h"
#include "ops/unary.h"

namespace nnferry::test {
namespace {

using Ids = std::vector<TensorId>;

TensorId Scaled(Case& c, TensorId x, double factor) {
  return c.Add(Binary(Binary::Kind::kMultiply), {x, c.Constant(kFloat32, {}, {factor})});
}

Unary AnyUnary(Case& c) {
  const auto kind =
      static_cast<Unary::Kind>(c.Between(0, static_cast<int>(Unary::Kind::kLeakyRelu)));
  return Unary(kind, c.AnyClamp(), 0.2F);
}

TEST(CpuUnary, FloatFunctionsAreAccurate) {
  ExpectMatchesReference(250, {"unary"}, [](Case& c) -> Ids {
    c.tolerance = 5e-7;
    const TensorId x = c.Input(kFloat32, {c.Between(1, 9), c.Channels()});
    return {c.Add(AnyUnary(c), {Scaled(c, x, c.OneOf({0.1, 3.0, 10.0, 200.0}))})};
  });
}

TEST(CpuUnary, QuantisedChainsBecomeTables) {
  ExpectMatchesReference(100, {"lookup"}, [](Case& c) -> Ids {
    const auto byte = [&] { return c.Activation(c.OneOf({DataType::kInt8, DataType::kUint8}), 4); };
    const TensorId x = c.Input(byte(), {c.Between(1, 9), c.Channels()});
    TensorId y = c.Add(AnyUnary(c), {x}, byte());
    if (c.Chance()) y = c.Add(Binary(Binary::Kind::kMultiply), {x, y}, byte());
    if (c.Chance())
      y = c.Add(Convert(), {c.Add(AnyUnary(c), {c.Add(Convert(), {y}, kFloat32)})}, byte());
    return {y};
  });
}

TEST(CpuConvert, BetweenFloatsAndBytes) {
  ExpectMatchesReference(60, {"quantize", "dequantize"}, [](Case& c) -> Ids {
    c.tolerance = 0;
    const Shape shape{c.Between(1, 9), c.Channels()};
    const TensorType type = c.Activation(c.OneOf({DataType::kInt8, DataType::kUint8}));
    const TensorId bytes = c.Input(type, shape);
    return {c.Add(Convert(), {Scaled(c, c.Input(kFloat32, shape), c.OneOf({1.0, 1e30}))}, type),
            c.Add(Convert(), {bytes}, kFloat32), c.Add(Cast(), {bytes}, kFloat32)};
  });
}

Binary AnyBinary(Case& c) {
  return Binary(static_cast<Binary::Kind>(c.Between(0, static_cast<int>(Binary::Kind::kPrelu))),
                c.AnyClamp());
}

TEST(CpuBinary, AnyBroadcast) {
  ExpectMatchesReference(400, {"binary"}, [](Case& c) -> Ids {
    c.tolerance = 0;
    const DataType type = c.AnyDataType();
    const Shape whole{c.Between(1, 3), c.Between(1, 4), c.OneOf({1, 5, 300}),
                      c.Chance() ? c.Between(1, 5) : c.Channels()};
    const auto operand = [&] {
      Shape shape;
      const bool is_full = c.Chance(0.4);
      for (auto axis = static_cast<int>(is_full ? 0 : c.Between(0, 4)); axis < 4; ++axis) {
        shape.push_back(is_full || c.Chance() ? whole[axis] : 1);
      }
      return c.Input(c.Activation(type), shape);
    };
    const TensorId a = operand();
    const TensorId b = operand();
    return {c.Add(AnyBinary(c), {a, b}, c.Activation(type, 2))};
  });
}

TEST(CpuElementwise, NanAndInfinityFollowTheReference) {
  ExpectMatchesReference(120, {"binary", "quantize"}, [](Case& c) -> Ids {
    constexpr double kInfinity = std::numeric_limits<double>::infinity();
    const TensorId special = c.Constant(kFloat32, {4}, {std::nan(""), kInfinity, -kInfinity, 0});
    const TensorId x = c.Add(Binary(Binary::Kind::kAdd), {c.Input(kFloat32, {5, 4}), special});
    const TensorId plain = c.Input(kFloat32, {5, 4});
    using Kind = Unary::Kind;
    const Unary unary(
        c.OneOf({Kind::kIdentity, Kind::kExp, Kind::kLogistic, Kind::kTanh, Kind::kSqrt}),
        c.AnyClamp());
    return {c.Add(unary, {x}), c.Add(AnyBinary(c), c.Chance() ? Ids{x, plain} : Ids{plain, x}),
            c.Add(Convert(), {x}, Int8(0.01F, 3))};
  });
}

TEST(CpuSoftmax, FloatAndQuantised) {
  ExpectMatchesReference(80, {"softmax", "softmax_bytes"}, [](Case& c) -> Ids {
    c.tolerance = 1e-6;
    const DataType type = c.AnyDataType();
    const TensorId x = c.Input(c.Activation(type, 4), {c.Between(1, 20), c.Channels()});
    return {c.Add(Softmax(c.OneOf({0.0F, 1.0F, 7.0F, 300.0F})), {x}, c.Activation(type))};
  });
}

TEST(CpuLayerNorm, AnyWidth) {
  ExpectMatchesReference(60, {"layer_norm"}, [](Case& c) -> Ids {
    const int64_t channels = c.Channels();
    const TensorId x = c.Input(kFloat32, {2, c.Between(1, 9), channels});
    return {c.Add(LayerNorm(1e-3F),
                  {x, c.Random(kFloat32, {channels}), c.Input(kFloat32, {channels})})};
  });
}

}  // namespace

}  // namespace nnferry::test
