#include "graph/shape.h"

#include "support/literal.h"

namespace nnferry::test {
namespace {

std::string Verdict(const std::vector<int64_t>& dims) { return MessageOf(Shape::From(dims)); }

TEST(Shape, CountsElementsAndStrides) {
  const Shape shape{2, 3, 4};
  EXPECT_EQ(shape.elements(), 24);
  EXPECT_EQ(shape.Strides(), (Shape{12, 4, 1}));
  EXPECT_EQ(Shape().elements(), 1);
  EXPECT_EQ(OffsetOf(23, shape, {0, 10, -1}), 17);
}

TEST(Shape, StaysWithinTheLimits) {
  EXPECT_EQ(Verdict({kMaxElements, 0, 1}), "accepted");
  EXPECT_EQ(Verdict({2, -1}), "shape [2, -1] has a negative dimension");
  EXPECT_EQ(Verdict({0, 65536, 65536}),
            "shape [0, 65536, 65536] is above the limit of 2147483647 elements");
  EXPECT_THAT(Verdict({4, int64_t{1} << 62}),
              testing::EndsWith("above the limit of 2147483647 elements"));
  EXPECT_EQ(Verdict(std::vector<int64_t>(9, 1)), "rank 9 is above the limit of 8");
}

TEST(Shape, ResolvesAxes) {
  EXPECT_EQ(ResolveAxis(-3, 3).value(), 0);
  EXPECT_EQ(ResolveAxis(2, 3).value(), 2);
  EXPECT_EQ(MessageOf(ResolveAxis(-4, 3)), "axis -4 is outside rank 3");
}

TEST(Shape, Broadcasts) {
  EXPECT_EQ(Broadcast({3, 1}, {2, 1, 0}).value(), (Shape{2, 3, 0}));
  EXPECT_EQ(MessageOf(Broadcast({0}, {2})), "shapes [0] and [2] do not broadcast");
  EXPECT_EQ(BroadcastStrides({3, 1, 2}, {5, 3, 4, 2}), (Shape{0, 2, 0, 1}));
}

}  // namespace
}  // namespace nnferry::test
