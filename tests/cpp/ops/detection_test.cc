#include "ops/detection.h"

#include "support/literal.h"

namespace nnferry::test {
namespace {

using Settings = DetectionPostProcess::Settings;

const std::vector<TensorType> kOutputs(4, kFloat32);

// Three unit boxes, of which the first two have an IoU of 0.6. Each has a background and two
// classes.
Operands Scene(const TensorType& score_type = kFloat32) {
  return {Floats({1, 3, 4}, {0, 0, 0, 0, 0, 0.25, 0, 0, 0, 0, 0, 0}),
          Literal{score_type, {1, 3, 3}, {99, 8, 1, 99, 2, 9, 99, 5, 5}},
          Floats({3, 4}, {0.5, 0.5, 1, 1, 0.5, 0.5, 1, 1, 5.5, 5.5, 1, 1})};
}

TEST(Detection, FastFormSuppressesAcrossClasses) {
  const DetectionPostProcess op({.classes = 2, .max_detections = 3, .iou_threshold = 0.5});
  for (const TensorType& type : {kFloat32, Uint8(1, 0), Int8(1, 0)}) {
    EXPECT_EQ(
        EvalAll(op, Scene(type), kOutputs),
        (std::vector{Floats({1, 3, 4}, {0, 0.25, 1, 1.25, 5, 5, 6, 6, 0, 0, 0, 0}),
                     Floats({1, 3}, {1, 0, 0}), Floats({1, 3}, {9, 5, 0}), Floats({1}, {2})}));
  }
}

TEST(Detection, FastFormListsSeveralClassesForABox) {
  const DetectionPostProcess op(
      {.classes = 2, .max_detections = 2, .max_classes_per_detection = 3, .score_threshold = 8});
  const std::vector<Literal> outputs = EvalAll(op, Scene(), kOutputs);
  EXPECT_EQ(outputs[1], Floats({1, 6}, {1, 0, 0, 0, 1, 0}));
  EXPECT_EQ(outputs[2], Floats({1, 6}, {9, 2, 0, 8, 1, 0}));
}

TEST(Detection, RegularFormSuppressesWithinEachClass) {
  Settings settings{.classes = 2, .max_detections = 3, .regular_nms = true, .iou_threshold = 0.5};
  const std::vector<Literal> outputs = EvalAll(DetectionPostProcess(settings), Scene(), kOutputs);
  EXPECT_EQ(outputs[1], Floats({1, 3}, {1, 0, 0}));
  EXPECT_EQ(outputs[2], Floats({1, 3}, {9, 8, 5}));
  settings.detections_per_class = 1;
  EXPECT_EQ(EvalAll(DetectionPostProcess(settings), Scene(), kOutputs)[3], Floats({1}, {2}));
}

TEST(Detection, DecodesAgainstTheAnchor) {
  const DetectionPostProcess op({.y_scale = 10, .x_scale = 5, .height_scale = 2, .width_scale = 4});
  const Operands inputs = {Floats({1, 1, 5}, {5, 5, 2 * std::log(2), 4 * std::log(3), 99}),
                           Floats({1, 1, 1}, {1}), Literal{Uint8(0.5, 1), {1, 4}, {3, 5, 5, 3}}};
  EXPECT_THAT(Eval(op, inputs, kOutputs).stored, Near({0, 1.5, 4, 4.5}));
}

TEST(Detection, FindsNothingWithoutAnchors) {
  EXPECT_EQ(EvalAll(DetectionPostProcess({}),
                    {Counting({1, 0, 4}), Counting({1, 0, 1}), Counting({0, 4})}, kOutputs)[3],
            Floats({1}, {0}));
}

TEST(Detection, Refuses) {
  const auto refusal = [](const Settings& settings, size_t input = 0,
                          const Shape& shape = {1, 3, 4}) {
    Operands inputs = Scene();
    inputs[input] = Counting(shape);
    return Refusal(DetectionPostProcess(settings), inputs, kOutputs);
  };
  EXPECT_EQ(refusal({.classes = 1}), "the scores are [1, 3, 3], for 3 anchors and 1 classes");
  EXPECT_EQ(refusal({.classes = 0}), "the number of classes is 0, outside [1, 2147483647]");
  EXPECT_EQ(refusal({.max_detections = -1}), "max_detections is -1, outside [0, 2147483647]");
  EXPECT_EQ(refusal({.max_classes_per_detection = 0}),
            "max_classes_per_detection is 0, outside [1, 2147483647]");
  EXPECT_EQ(refusal({.regular_nms = true, .detections_per_class = 0}),
            "detections_per_class is 0, outside [1, 2147483647]");
  EXPECT_EQ(refusal({.iou_threshold = 0}), "the IoU threshold is 0, outside (0, 1]");
  EXPECT_EQ(refusal({.classes = 2}, 0, {1, 3, 3}),
            "the box encodings are [1, 3, 3], not [1, anchors, 4 or more]");
  EXPECT_EQ(refusal({.classes = 2}, 2, {2, 4}), "the anchors are [2, 4], not [3, 4]");
}

}  // namespace
}  // namespace nnferry::test
