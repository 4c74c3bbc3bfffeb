#include "ops/resize.h"

#include "support/literal.h"

namespace nnferry::test {
namespace {

using K = Resize::Kind;

std::vector<double> Widen(const Resize& op, const std::vector<double>& row, double width,
                          const TensorType& type = kFloat32) {
  return Eval(op, {Literal{type, {1, 1, std::ssize(row), 1}, row}, List({1, width})}).stored;
}

TEST(Resize, BlendsInEachConvention) {
  EXPECT_THAT(Widen({K::kBilinear, false, false}, {0, 12}, 4), Near({0, 6, 12, 12}));
  EXPECT_THAT(Widen({K::kBilinear, true, false}, {0, 12}, 4), Near({0, 4, 8, 12}));
  EXPECT_THAT(Widen({K::kBilinear, false, true}, {0, 12}, 4), Near({0, 3, 9, 12}));
  EXPECT_EQ(Eval(Resize(K::kBilinear, false, true), {Counting({2, 2, 2, 2}), List({1, 1})}),
            Floats({2, 1, 1, 2}, {3, 4, 11, 12}));
}

TEST(Resize, RoundsBeforeAddingTheZeroPoint) {
  EXPECT_THAT(Widen({K::kBilinear, true, false}, {1, 2}, 3, Int8(1, 1)), Near({1, 1, 2}));
}

TEST(Resize, PicksTheNearestInEachConvention) {
  EXPECT_THAT(Widen({K::kNearest, false, false}, {1, 2, 3}, 2, kInt64), Near({1, 2}));
  EXPECT_THAT(Widen({K::kNearest, true, false}, {1, 2}, 3), Near({1, 2, 2}));
  EXPECT_THAT(Widen({K::kNearest, false, true}, {1, 2, 3}, 2), Near({1, 3}));
}

TEST(Resize, Refuses) {
  const Literal image = Counting({1, 1, 1, 1});
  const Resize op(K::kBilinear, false, false);
  EXPECT_EQ(Refusal(op, {image, List({1, 0})}), "the new width is 0, outside [1, 2147483647]");
  EXPECT_EQ(Refusal(op, {image, List({1})}), "the new size has 1 elements, not 2");
  EXPECT_EQ(Refusal(op, {Counting({1, 0, 1, 1}), List({1, 1})}),
            "the image [1, 0, 1, 1] has no pixels");
  EXPECT_EQ(Refusal(Resize(K::kBilinear, true, true), {image, List({1, 1})}),
            "align_corners and half_pixel_centers exclude each other");
}

}  // namespace
}  // namespace nnferry::test
