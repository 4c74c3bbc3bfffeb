#pragma once

#include "graph/op.h"

namespace nnferry {

// condition ? a : b for each element, with NumPy's broadcasting. Inputs: the bool condition, a and
// b. It copies bytes, and does not requantise.
struct Select final : Op {
  explicit Select(bool condition_picks_rows = false) : condition_picks_rows(condition_picks_rows) {}

  std::string_view name() const override;
  Status Check(Types inputs, Types outputs) const override;
  Result<Shapes> InferShapes(Inputs inputs) const override;
  Status Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> scratch) const override;

  // A condition of rank 1 runs along the first axis of a and b, instead of the last.
  bool condition_picks_rows;
};

}  // namespace nnferry
