#pragma once

#include "ops/emitter.h"

namespace nnferry {

// The same bytes as another type. A narrower one adds a last axis, and a wider one consumes it.
struct Bitcast final : Op {
  explicit Bitcast(DataType to) : to(to) {}

  std::string_view name() const override { return "Bitcast"; }
  Status Check(Types inputs, Types outputs) const override;
  Result<Shapes> InferShapes(Inputs inputs) const override;
  Status Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> scratch) const override;

  DataType to;
};

// Devices only move complex64 tensors. Arithmetic is done on their two float32 parts.
struct ComplexParts {
  static ComplexParts Of(const Emitter& e, TensorId complex);
  TensorId Joined(const Emitter& e) const;

  TensorId real;
  TensorId imaginary;
};

}  // namespace nnferry
