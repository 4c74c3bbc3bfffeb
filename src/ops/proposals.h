#pragma once

#include "graph/op.h"

namespace nnferry {

// The box arithmetic of two-stage detectors, in float32. Boxes are (x1, y1, x2, y2), deltas are
// (dx, dy, log of width's factor, log of height's factor), and image sizes are (height, width).

// Moves each region by each of its classes' deltas, and clips it to its image.
// Inputs: regions [R, 4], deltas [R, 4 * classes], each region's image [R], image sizes [N, 2].
struct RefineBoxes final : Op {
  std::string_view name() const override { return "RefineBoxes"; }
  Status Check(Types inputs, Types outputs) const override;
  Result<Shapes> InferShapes(Inputs inputs) const override;
  Status Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> scratch) const override;
};

// The next two find a number of boxes that depends on the data. Their outputs have room for the
// most that there could be, with unused rows zero, and the last output is the count, int32 [1].

// Refines anchors at each pixel of a feature map, and keeps each image's best by non-max
// suppression. Inputs: scores [N, H, W, A], deltas [N, H, W, 4 * A], anchors [A, 4], image sizes
// [N, 2]. Outputs: scores, boxes, their images, and the count.
struct ProposeRegions final : Op {
  struct Settings {
    float y_stride;  // Image pixels for each pixel of the map.
    float x_stride;
    int64_t most_before;  // Of the suppression. Both are unlimited unless positive.
    int64_t most_after;
    float iou_threshold;
    float min_size;
  };

  explicit ProposeRegions(const Settings& settings) : settings(settings) {}

  std::string_view name() const override { return "ProposeRegions"; }
  Status Check(Types inputs, Types outputs) const override;
  Result<Shapes> InferShapes(Inputs inputs) const override;
  size_t ScratchBytes(Inputs inputs) const override;
  Status Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> scratch) const override;

  Settings settings;
};

// Soft non-max suppression within each class but class 0, the background. An image's boxes come out
// by class, and then from the best score down.
// Inputs: scores [R, classes], boxes [R, 4 * classes], each region's image [R], in runs.
// Outputs: the lowered scores, boxes, their classes, their images, and the count.
struct SuppressBoxes final : Op {
  // What a score is multiplied by for its overlap with a better box.
  enum class Decay { kHard, kLinear, kGaussian };
  struct Settings {
    float score_threshold;  // A box starts above it.
    int64_t most;           // Of one image. Unlimited if negative.
    Decay decay;
    float iou_threshold;  // Hard and linear decay begin here.
    float sigma;
    float lowered_threshold;  // A box whose score falls below it is dropped.
  };

  explicit SuppressBoxes(const Settings& settings) : settings(settings) {}

  std::string_view name() const override { return "SuppressBoxes"; }
  Status Check(Types inputs, Types outputs) const override;
  Result<Shapes> InferShapes(Inputs inputs) const override;
  size_t ScratchBytes(Inputs inputs) const override;
  Status Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> scratch) const override;

  Settings settings;
};

}  // namespace nnferry
