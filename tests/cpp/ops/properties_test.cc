#include <rapidcheck.h>

#include <numeric>

#include "ops/anchor_ranking.h"
#include "ops/binary.h"
#include "ops/concat.h"
#include "ops/gather.h"
#include "ops/mat_mul.h"
#include "ops/pad.h"
#include "ops/pool.h"
#include "ops/reduce.h"
#include "ops/reshape.h"
#include "ops/resize.h"
#include "ops/select.h"
#include "ops/slice.h"
#include "ops/softmax.h"
#include "ops/split.h"
#include "ops/transpose.h"
#include "ops/transpose_conv.h"
#include "support/literal.h"

namespace nnferry::test {
namespace {

int64_t Between(int64_t least, int64_t greatest) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(least, greatest + 1));
}

bool Coin() { return Between(0, 1) == 1; }

Shape AnyShape(int64_t rank, int64_t least, int64_t greatest) {
  Shape shape;
  while (shape.rank() < rank) shape.push_back(Between(least, greatest));
  return shape;
}

// Whole numbers, so that float sums are exact.
Literal AnyValues(const TensorType& type, const Shape& shape, int least = -9, int greatest = 9) {
  std::mt19937 random(Between(0, 1 << 30));
  Literal literal = Counting(shape, type);
  for (double& value : literal.stored)
    value = std::uniform_int_distribution(least, greatest)(random);
  return literal;
}

WindowAxis AnyAxis(int64_t greatest_dilation) {
  return {Between(1, 3), Between(1, greatest_dilation), Between(0, 2), Between(0, 2), Coin()};
}

double Dot(const Literal& a, const Literal& b) {
  return std::inner_product(a.stored.begin(), a.stored.end(), b.stored.begin(), 0.0);
}

Literal UnsignedTwin(Literal literal) {
  literal.type = Uint8(literal.type.scale(), literal.type.zero_point() + 128);
  for (double& value : literal.stored) value += 128;
  return literal;
}

TEST(Properties, TransposeConvIsTheAdjointOfConv) {
  EXPECT_TRUE(rc::check([] {
    const Window window{AnyAxis(1), AnyAxis(1)};
    const Literal filter = AnyValues(kFloat32, AnyShape(4, 1, 3));
    const Literal x = AnyValues(kFloat32, {2, Between(3, 7), Between(3, 7), filter.shape[3]});
    const Literal forward = Eval(Conv(window), {x, filter, std::nullopt});
    const Literal y = AnyValues(kFloat32, forward.shape);
    const Literal backward =
        Eval(TransposeConv(window), {y, Eval(Transpose(), {filter, List({3, 1, 2, 0})}),
                                     std::nullopt, List({x.shape.begin(), x.shape.end()})});
    RC_ASSERT(Dot(forward, y) == Dot(x, backward));
  }));
}

TEST(Properties, QuantisedConvIsTheRoundedFloatOneInBothSignednesses) {
  EXPECT_TRUE(rc::check([] {
    const Conv conv({AnyAxis(2), AnyAxis(2)});
    const int64_t groups = Between(1, 3);
    const Shape filter_shape{groups * Between(1, 2), Between(1, 3), Between(1, 3), Between(1, 20)};
    const Literal filter = AnyValues(Int8(1, 0), filter_shape, -128, 127);
    const Literal image = AnyValues(Int8(1, 0), {1, 5, 6, groups * filter_shape[3]}, -128, 127);
    Literal expected = Eval(conv, {Floats(image.shape, image.stored),
                                   Floats(filter.shape, filter.stored), std::nullopt});
    expected.type = Int8(512, 3);
    for (double& value : expected.stored)
      value = std::clamp(std::rint(value / 512) + 3, -128.0, 127.0);
    RC_ASSERT(Eval(conv, {image, filter, std::nullopt}, {expected.type}) == expected);
    expected = UnsignedTwin(expected);
    RC_ASSERT(Eval(conv, {UnsignedTwin(image), UnsignedTwin(filter), std::nullopt},
                   {expected.type}) == expected);
  }));
}

TEST(Properties, TransposeMovesEachElementToItsCoordinates) {
  EXPECT_TRUE(rc::check([] {
    const Shape shape = AnyShape(Between(0, 6), 1, 3);
    std::vector<double> order = Counting({shape.rank()}).stored;
    std::shuffle(order.begin(), order.end(), std::mt19937(Between(0, 1000)));
    const Literal output = Eval(Transpose(), {Counting(shape), List(order)});
    Shape strides;
    for (const double axis : order) strides.push_back(shape.Strides()[static_cast<int>(axis)]);
    for (int64_t i = 0; i < shape.elements(); ++i)
      RC_ASSERT(output.stored[i] == OffsetOf(i, output.shape, strides));
  }));
}

TEST(Properties, AnchorRankingIsAStableSort) {
  EXPECT_TRUE(rc::check([] {
    const TensorType type = std::vector{kFloat32, Int8(1, 0), Uint8(1, 0)}[Between(0, 2)];
    const int64_t columns = Between(1, 5);
    const int least = type.data_type == DataType::kUint8 ? 0 : -9;
    const Literal scores = AnyValues(type, {1, Between(0, 150), columns}, least);
    const int64_t first = Between(0, columns - 1);
    const int64_t last = Between(first + 1, columns);
    const auto threshold = static_cast<float>(Between(-10, 10));

    std::vector<std::pair<double, int64_t>> expected;
    for (int64_t anchor = 0; anchor < scores.shape[1]; ++anchor) {
      const auto row = scores.stored.begin() + anchor * columns;
      const double best = *std::max_element(row + first, row + last);
      if (best >= threshold) expected.emplace_back(-best, anchor);
    }
    std::sort(expected.begin(), expected.end());

    const Buffer data = Encode(type.data_type, scores.stored);
    const Input input{&type, scores.shape, data.data()};
    const Storage scratch(AnchorRanking::ScratchBytes(scores.shape));
    AnchorRanking ranking(input, first, last, threshold, scratch.data());
    std::vector<std::pair<double, int64_t>> ranked;
    while (const auto next = ranking.Next()) ranked.emplace_back(-next->score, next->anchor);
    RC_ASSERT(ranked == expected);
  }));
}

// An operator with careless attributes, and what each input is: 'x' for any values, 'i' for an
// image, 'n' for a list of numbers, 'p' for pairs of them, 'b' for bools and '-' for an omitted
// one.
struct Careless {
  std::shared_ptr<const Op> op;
  std::string_view inputs;
  size_t outputs = 1;
};

Careless AnyOperator() {
  const auto mask = [] { return static_cast<uint32_t>(Coin() ? Between(0, 7) : 0); };
  const std::vector<std::function<Careless()>> makers = {
      [] {
        return Careless{std::make_shared<Binary>(Binary::Kind::kDivide), "xx"};
      },
      [] {
        return Careless{std::make_shared<Select>(Coin()), "bxx"};
      },
      [] {
        return Careless{std::make_shared<Concat>(Between(-2, 2)), "xx"};
      },
      [] {
        return Careless{std::make_shared<Gather>(Between(-2, 2), Between(-1, 1)), "xn"};
      },
      [] {
        return Careless{std::make_shared<GatherNd>(), "xp"};
      },
      [] {
        return Careless{std::make_shared<Pad>(), "xp-"};
      },
      [] {
        return Careless{std::make_shared<Reshape>(), "xn"};
      },
      [] {
        return Careless{std::make_shared<Slice>(), "xnn"};
      },
      [&] {
        return Careless{std::make_shared<StridedSlice>(
                            StridedSlice::Masks{mask(), mask(), mask(), mask(), mask()}, Coin()),
                        "xnnn"};
      },
      [] {
        return Careless{std::make_shared<Split>(2), "xn", 2};
      },
      [] {
        return Careless{std::make_shared<Unpack>(Between(-2, 2), 2), "x", 2};
      },
      [] {
        return Careless{std::make_shared<DepthToSpace>(Between(0, 2)), "i"};
      },
      [] {
        return Careless{std::make_shared<SpaceToDepth>(Between(0, 2)), "i"};
      },
      [] {
        return Careless{std::make_shared<Reduce>(static_cast<Reduce::Kind>(Between(0, 3)), Coin()),
                        "xn"};
      },
      [] {
        return Careless{std::make_shared<Softmax>(1), "x"};
      },
      [] {
        return Careless{
            std::make_shared<Resize>(static_cast<Resize::Kind>(Between(0, 1)), Coin(), Coin()),
            "in"};
      },
      [] {
        return Careless{std::make_shared<Pool>(Pool::Kind::kAverage, Between(0, 3), 3,
                                               Window{AnyAxis(1), AnyAxis(1)}),
                        "i"};
      },
      [] {
        return Careless{std::make_shared<Conv>(Window{AnyAxis(2), AnyAxis(2)}), "ii-"};
      },
      [] {
        return Careless{std::make_shared<TransposeConv>(Window{AnyAxis(1), AnyAxis(1)}), "ii--"};
      },
      [] {
        return Careless{std::make_shared<MatMul>(Coin(), Coin()), "xx-"};
      }};
  return makers[Between(0, std::ssize(makers) - 1)]();
}

std::optional<Literal> AnyOperand(char role, const TensorType& type, int64_t list_length) {
  if (role == '-') return std::nullopt;
  if (role == 'n') return AnyValues(kInt32, {list_length}, -1, 2);
  if (role == 'p') return AnyValues(kInt32, {list_length, 2}, 0, 2);
  const Shape shape = AnyShape(role == 'i' ? 4 : Between(0, 3), Between(0, 1), 3);
  return role == 'b' ? AnyValues(kBool, shape, 0, 1) : AnyValues(type, shape);
}

// Under a sanitiser, this also shows that what is accepted stays inside its buffers.
TEST(Properties, CarelessNodesRunOrAreRefusedInOneLine) {
  EXPECT_TRUE(rc::check([] {
    for (int attempt = 0; attempt < 20; ++attempt) {
      const Careless node = AnyOperator();
      const TensorType type = std::vector{kFloat32, Int8(1, 2), kInt32}[Between(0, 2)];
      const int64_t list_length = Between(0, 3);
      Operands inputs;
      for (const char role : node.inputs) inputs.push_back(AnyOperand(role, type, list_length));
      const auto result = TryNode(node.op, inputs, std::vector(node.outputs, type));
      if (result) {
        RC_ASSERT(result->size() == node.outputs);
      } else {
        RC_ASSERT(result.error().message.starts_with("node 0"));
        RC_ASSERT(result.error().message.find('\n') == std::string::npos);
      }
    }
  }));
}

}  // namespace
}  // namespace nnferry::test
