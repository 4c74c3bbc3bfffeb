#pragma once

#include "ops/pool.h"

namespace nnferry {

// Both work on float32 images [N, H, W, C], with a maximum pool's windows. A place in a window is
// the float32 y * width + x + 0.1, as MediaPipe has it.

// The place of each window's first greatest value.
struct LocateMaxima final : Op {
  explicit LocateMaxima(const Pool& pool) : pool(pool) {}

  std::string_view name() const override { return "LocateMaxima"; }
  Status Check(Types inputs, Types outputs) const override;
  Result<Shapes> InferShapes(Inputs inputs) const override { return pool.InferShapes(inputs); }
  Status Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> scratch) const override;

  Pool pool;
};

// Puts values at their places, in an image of zeros [N, H * height, W * width, C]. One that falls
// outside it is dropped. Inputs: values, and places.
struct Unpool final : Op {
  explicit Unpool(const Pool& pool) : pool(pool) {}

  std::string_view name() const override { return "Unpool"; }
  Status Check(Types inputs, Types outputs) const override;
  Result<Shapes> InferShapes(Inputs inputs) const override;
  Status Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> scratch) const override;

  Pool pool;
};

}  // namespace nnferry
