#pragma once

#include "graph/op.h"

namespace nnferry {

// A bool for each pair of elements, with NumPy's broadcasting. The operands are both float32, both
// of one plain integer or bool type, or both quantised, and then their real values are compared.
struct Compare final : Op {
  enum class Kind { kLess, kLessEqual, kGreater, kGreaterEqual, kEqual, kNotEqual };

  explicit Compare(Kind kind) : kind(kind) {}

  std::string_view name() const override;
  Status Check(Types inputs, Types outputs) const override;
  Result<Shapes> InferShapes(Inputs inputs) const override;
  Status Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> scratch) const override;

  Kind kind;
};

}  // namespace nnferry
