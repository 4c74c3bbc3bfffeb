#pragma once

#include "graph/op.h"

namespace nnferry {

// Turns an SSD's predictions into its best boxes, by non-max suppression.
//
// Inputs, each float32 or quantised bytes: box encodings [1, A, 4 or more] as (y, x, height,
// width), scores [1, A, classes] with perhaps a background class in front, and anchors [A, 4].
// Outputs, all float32: boxes [1, D, 4] as (top, left, bottom, right), classes [1, D], scores [1,
// D] and the count [1]. D is max_detections * max_classes_per_detection. Unused rows are zero.
struct DetectionPostProcess final : Op {
  struct Settings {
    int64_t classes = 1;  // Without the background.
    int64_t max_detections = 1;
    int64_t max_classes_per_detection = 1;
    // Suppress within each class, keeping at most `detections_per_class`. Otherwise each anchor
    // competes once, with its best score.
    bool regular_nms = false;
    int64_t detections_per_class = 100;
    float score_threshold = 0;
    float iou_threshold = 1;
    bool suppress_at_threshold = false;  // And not only above it.
    int32_t first_label = 0;
    // What the encodings are divided by.
    float y_scale = 1;
    float x_scale = 1;
    float height_scale = 1;
    float width_scale = 1;
  };

  explicit DetectionPostProcess(const Settings& settings) : settings(settings) {}

  std::string_view name() const override;
  Status Check(Types inputs, Types outputs) const override;
  Result<Shapes> InferShapes(Inputs inputs) const override;
  size_t ScratchBytes(Inputs inputs) const override;
  Status Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> scratch) const override;

  Settings settings;
};

}  // namespace nnferry
