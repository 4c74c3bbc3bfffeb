#pragma once

#include "graph/op.h"

namespace nnferry {

// Inputs: values, the amounts before and after each axis [rank, 2], and an optional scalar to pad
// with. Without it the padding is the real value zero: the output's zero point.
struct Pad final : Op {
  struct Amounts {
    Shape before;
    Shape after;
  };

  static Result<Amounts> AmountsOf(Inputs inputs);

  bool ShapeNeedsValueOf(size_t input) const override { return input == 1; }
  std::string_view name() const override;
  Status Check(Types inputs, Types outputs) const override;
  Result<Shapes> InferShapes(Inputs inputs) const override;
  Status Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> scratch) const override;
};

}  // namespace nnferry
