#pragma once

#include "graph/op.h"

namespace nnferry {

// Functions of two tensors of one type, with NumPy's broadcasting, that Binary lacks.

// The angle of the point (x, y), in float32. Inputs: y, then x.
struct Atan2 final : Op {
  std::string_view name() const override { return "Atan2"; }
  Status Check(Types inputs, Types outputs) const override;
  Result<Shapes> InferShapes(Inputs inputs) const override;
  Status Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> scratch) const override;
};

// On the bits of plain integers. A shift is limited to [0, bits - 1], and keeps the sign.
struct Bitwise final : Op {
  enum class Kind { kXor, kShiftRight };

  explicit Bitwise(Kind kind) : kind(kind) {}

  std::string_view name() const override { return kind == Kind::kXor ? "Xor" : "ShiftRight"; }
  Status Check(Types inputs, Types outputs) const override;
  Result<Shapes> InferShapes(Inputs inputs) const override;
  Status Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> scratch) const override;

  Kind kind;
};

}  // namespace nnferry
