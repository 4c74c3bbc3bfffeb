#pragma once

#include "graph/op.h"

namespace nnferry {

// Inputs: image [N, H, W, C], and the new height and width [2].
//
// A bilinear result blends along x and then along y, each as first + (second - first) * weight. A
// quantised one blends (stored - input zero point), rounds, and adds that zero point back: like a
// copy, it ignores the output's own quantisation.
struct Resize final : Op {
  enum class Kind { kBilinear, kNearest };

  // The two input rows or columns that an output one comes from. Nearest uses `first` alone.
  struct Sample {
    int64_t first;
    int64_t second;
    float weight;
  };

  Resize(Kind kind, bool align_corners, bool half_pixel_centers)
      : kind(kind), align_corners(align_corners), half_pixel_centers(half_pixel_centers) {}

  Sample SampleAt(int64_t index, int64_t input_size, int64_t output_size) const;

  bool ShapeNeedsValueOf(size_t input) const override { return input == 1; }
  std::string_view name() const override;
  Status Check(Types inputs, Types outputs) const override;
  Result<Shapes> InferShapes(Inputs inputs) const override;
  Status Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> scratch) const override;

  Kind kind;
  bool align_corners;
  bool half_pixel_centers;
};

}  // namespace nnferry
