#pragma once

#include "graph/op.h"

namespace nnferry {

// Operators on regions (x1, y1, x2, y2) of images, in float32.

// Cuts each region of a feature map into height by width bins.
// Inputs: map [N, H, W, C], regions [R, 4], each region's image [R]. Output: [R, height, width, C].
struct RegionPool final : Op {
  // kAlign averages bilinear samples of each bin. kMax rounds the bins to whole pixels.
  enum class Kind { kAlign, kMax };
  struct Axis {
    int64_t bins;
    float stride;         // The regions' units for each pixel of the map.
    int64_t samples = 0;  // Of each bin. 0 takes one for each pixel.
  };

  RegionPool(Kind kind, Axis y, Axis x) : kind(kind), y(y), x(x) {}

  std::string_view name() const override { return "RegionPool"; }
  Status Check(Types inputs, Types outputs) const override;
  Result<Shapes> InferShapes(Inputs inputs) const override;
  Status Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> scratch) const override;

  Kind kind;
  Axis y;
  Axis x;
};

// The peak of each heatmap, placed between pixels by fitting a quadratic to its neighbours.
// Inputs: heatmaps [R, S, S, K], regions [R, 4]. Outputs: scores [R, K], (x, y) points [R, K, 2].
struct HeatmapPeaks final : Op {
  // A fit whose determinant is within `tolerance` of zero is not used.
  explicit HeatmapPeaks(float tolerance) : tolerance(tolerance) {}

  std::string_view name() const override { return "HeatmapPeaks"; }
  Status Check(Types inputs, Types outputs) const override;
  Result<Shapes> InferShapes(Inputs inputs) const override;
  Status Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> scratch) const override;

  float tolerance;
};

}  // namespace nnferry
