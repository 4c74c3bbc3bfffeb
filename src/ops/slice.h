#pragma once

#include "ops/strided.h"

namespace nnferry {

// Inputs: values, the first index along each axis, and the lengths, where -1 means to the end.
struct Slice final : Strided {
  bool ShapeNeedsValueOf(size_t input) const override { return input > 0; }
  Result<StridedRead> Read(Inputs inputs, size_t output) const override;
  std::string_view name() const override;
  Status Check(Types inputs, Types outputs) const override;
  Result<Shapes> InferShapes(Inputs inputs) const override;
};

// NumPy's basic indexing. Inputs: values, then begin, end and stride with one entry for each term
// of the index. Axes past the last term are taken whole.
struct StridedSlice final : Strided {
  // Bit n concerns term n.
  struct Masks {
    uint32_t begin = 0;        // Its begin is left out, as in [:4].
    uint32_t end = 0;          // Its end is left out, as in [4:].
    uint32_t ellipsis = 0;     // It is [...].
    uint32_t new_axis = 0;     // It is [None].
    uint32_t shrink_axis = 0;  // It is the single index [begin].
  };

  explicit StridedSlice(const Masks& masks, bool offset = false) : masks(masks), offset(offset) {}

  bool ShapeNeedsValueOf(size_t input) const override { return input > 0; }
  Result<StridedRead> Read(Inputs inputs, size_t output) const override;
  std::string_view name() const override;
  Status Check(Types inputs, Types outputs) const override;
  Result<Shapes> InferShapes(Inputs inputs) const override;

  Masks masks;
  bool offset;  // Each end counts from its begin.
};

}  // namespace nnferry
