#include <limits>

#include "devices/suite.h"
#include "ops/binary.h"
#include "ops/compare.h"
#include "ops/convert.h"
#include "ops/layer_norm.h"
#include "ops/select.h"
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

TEST(Unary, FloatFunctionsAreAccurate) {
  ExpectMatchesReference(250, [](Case& c) -> Ids {
    c.tolerance = 5e-7;
    const TensorId x = c.Input(kFloat32, {c.Between(1, 9), c.Channels()});
    return {c.Add(AnyUnary(c), {Scaled(c, x, c.OneOf({0.1, 3.0, 10.0, 200.0}))})};
  });
}

TEST(Unary, QuantisedChainsBecomeTables) {
  ExpectMatchesReference(100, [](Case& c) -> Ids {
    const auto byte = [&] { return c.Activation(c.OneOf({DataType::kInt8, DataType::kUint8}), 4); };
    const TensorId x = c.Input(byte(), {c.Between(1, 9), c.Channels()});
    TensorId y = c.Add(AnyUnary(c), {x}, byte());
    if (c.Chance()) y = c.Add(Binary(Binary::Kind::kMultiply), {x, y}, byte());
    if (c.Chance())
      y = c.Add(Convert(), {c.Add(AnyUnary(c), {c.Add(Convert(), {y}, kFloat32)})}, byte());
    return {y};
  });
}

TEST(Convert, BetweenFloatsAndBytes) {
  ExpectMatchesReference(60, [](Case& c) -> Ids {
    c.tolerance = 0;
    const Shape shape{c.Between(1, 9), c.Channels()};
    const TensorType type = c.Activation(c.OneOf({DataType::kInt8, DataType::kUint8}));
    const TensorId bytes = c.Input(type, shape);
    return {c.Add(Convert(), {Scaled(c, c.Input(kFloat32, shape), c.OneOf({1.0, 1e30}))}, type),
            c.Add(Convert(), {bytes}, kFloat32), c.Add(Cast(), {bytes}, kFloat32)};
  });
}

TEST(Binary, FloorsAQuotientThatRoundsUpToAnInteger) {
  ExpectMatchesReference(1, [](Case& c) -> Ids {
    const TensorId b = c.Input(kFloat32, {1 << 12});
    const TensorId a =
        c.Add(Binary(Binary::Kind::kMultiply), {b, c.Constant(kFloat32, {2, 1}, {7, -7})});
    return {c.Add(Binary(Binary::Kind::kFloorDivide), {a, b})};
  });
}

Binary AnyBinary(Case& c) {
  return Binary(static_cast<Binary::Kind>(c.Between(0, static_cast<int>(Binary::Kind::kPrelu))),
                c.AnyClamp());
}

TEST(Binary, AnyBroadcast) {
  ExpectMatchesReference(400, [](Case& c) -> Ids {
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

TEST(Elementwise, NanAndInfinityFollowTheReference) {
  ExpectMatchesReference(120, [](Case& c) -> Ids {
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

TEST(Softmax, FloatAndQuantised) {
  ExpectMatchesReference(80, [](Case& c) -> Ids {
    c.tolerance = 1e-6;
    const DataType type = c.AnyDataType();
    const TensorId x = c.Input(c.Activation(type, 4), {c.Between(1, 20), c.Channels()});
    return {c.Add(Softmax(c.OneOf({0.0F, 1.0F, 7.0F, 300.0F})), {x}, c.Activation(type))};
  });
}

TEST(LayerNorm, AnyWidth) {
  ExpectMatchesReference(60, [](Case& c) -> Ids {
    const int64_t channels = c.Channels();
    const TensorId x = c.Input(kFloat32, {2, c.Between(1, 9), channels});
    return {c.Add(LayerNorm(1e-3F),
                  {x, c.Random(kFloat32, {channels}), c.Input(kFloat32, {channels})})};
  });
}

TEST(Unary, RoundingsAndRarerFunctions) {
  ExpectMatchesReference(120, [](Case& c) -> Ids {
    using enum UnaryKind;
    c.tolerance = 5e-7;
    const TensorId x = Scaled(c, c.Input(kFloat32, {c.Between(1, 9), c.Channels()}),
                              c.OneOf({1e-3, 1.0, 4.0, 1e3, 1e30}));
    Ids outputs;
    for (const auto kind : {kElu, kFloor, kCeil, kRound, kSign, kLog, kErf, kSoftplus}) {
      outputs.push_back(c.Add(Unary(kind, {}, 0.7F), {x}));
    }
    return outputs;
  });
}

// Quantised quotients and softmaxes are the same bytes only if the division is correctly rounded.
TEST(Binary, QuotientsAreCorrectlyRounded) {
  ExpectMatchesReference(6, [](Case& c) -> Ids {
    c.tolerance = 0;
    const TensorId b = c.Input(kFloat32, {1 << 14});
    const TensorId a = Scaled(c, c.Input(kFloat32, {1 << 14}), c.OneOf({1.0, 1e-20, 1e20}));
    return {c.Add(Binary(Binary::Kind::kDivide), {a, b})};
  });
}

TEST(Binary, PlainIntegersWrapAround) {
  ExpectMatchesReference(120, [](Case& c) -> Ids {
    using enum BinaryKind;
    const TensorType type = c.OneOf({kInt32, kInt32, TensorType{DataType::kInt16}});
    const TensorId x = c.Input(type, {c.Between(1, 5), 4});
    const double large = type == kInt32 ? 2147483 * 1000.0 : 32000;
    const TensorId wrapped = c.Add(Binary(kMultiply), {x, c.Constant(type, {}, {large})});
    const TensorId other = c.Constant(type, {4}, {-1, 7, -300, large});
    const auto kind = c.OneOf({kAdd, kSubtract, kMaximum, kMinimum, kSquaredDifference, kPrelu});
    const Unary unary(c.OneOf({Unary::Kind::kAbs, Unary::Kind::kNegate, Unary::Kind::kSign}));
    return {c.Add(unary, {c.Add(Binary(kind, c.AnyClamp()), {other, wrapped})}),
            c.Add(Binary(kDivide), {wrapped, other}), c.Add(Binary(kFloorDivide), {wrapped, other}),
            c.Add(Binary(kFloorMod), {wrapped, other})};
  });
}

TEST(Convert, HalvesAndShorts) {
  ExpectMatchesReference(40, [](Case& c) -> Ids {
    c.tolerance = 0;
    const TensorId x = Scaled(c, c.Input(kFloat32, {c.Between(50, 99), c.Channels()}),
                              c.OneOf({1e-7, 1e-4, 1.0, 7e4}));
    const TensorType half{DataType::kFloat16};
    const TensorType shorts = c.OneOf({TensorType::Quantized(DataType::kInt16, 1e-4F, 0),
                                       TensorType::Quantized(DataType::kUint16, 1e-4F, 9000)});
    const TensorId stored = c.Add(Convert(), {x}, shorts);
    return {c.Add(Convert(), {x}, half), c.Add(Convert(), {c.Add(Convert(), {x}, half)}, kFloat32),
            stored, c.Add(Convert(), {stored}, kFloat32)};
  });
}

TEST(Cast, SaturatesFloatsAndWrapsIntegers) {
  ExpectMatchesReference(100, [](Case& c) -> Ids {
    c.tolerance = 0;
    const auto any = [&] { return c.OneOf({kFloat32, kInt32, kBool, Uint8(2, 5), Int8(2, 5)}); };
    const TensorId x = Scaled(c, c.Input(kFloat32, {c.Channels()}), c.OneOf({3.0, 400.0, 4e9}));
    const TensorId whole = c.Add(Cast(), {x}, kInt32);
    const TensorId first = c.Add(Cast(), {x}, any());
    return {first, c.Add(Cast(), {first}, any()), c.Add(Cast(), {whole}, any())};
  });
}

TEST(Select, ByComparisonsAndLogic) {
  ExpectMatchesReference(120, [](Case& c) -> Ids {
    const Shape shape{c.Between(1, 5), c.Channels()};
    const auto operand = [&](const TensorType& type) {
      return c.Input(type, c.OneOf<Shape>({shape, shape, {shape[1]}, {shape[0], 1}, {}}));
    };
    const auto any = [&] { return c.OneOf({kFloat32, kInt32, Int8(0.5F, 3), kBool}); };
    const TensorType compared = any();
    const TensorId a = operand(compared);
    const Compare compare(static_cast<Compare::Kind>(c.Between(0, 5)));
    const TensorId truth = c.Add(compare, {a, c.Chance(0.2) ? a : operand(compared)}, kBool);
    const TensorId condition = c.Add(Binary(c.OneOf({Binary::Kind::kAnd, Binary::Kind::kOr})),
                                     {c.Add(Unary(Unary::Kind::kNot), {truth}), operand(kBool)});
    const TensorType chosen = any();
    const TensorId first = operand(chosen);
    const TensorId second = c.Add(Cast(), {operand(chosen)});
    return {truth, c.Add(Select(), {condition, first, second}, chosen)};
  });
}

TEST(Softmax, LongRows) {
  ExpectMatchesReference(9, [](Case& c) -> Ids {
    const DataType type = c.AnyDataType();
    const TensorId x = c.Input(c.Activation(type, 4), {c.Between(1, 3), c.Between(1000, 5000)});
    return {c.Add(Softmax(1), {x}, c.Activation(type, 0.004F))};
  });
}

}  // namespace

}  // namespace nnferry::test
