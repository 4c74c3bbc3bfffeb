#pragma once

#include "graph/op.h"

namespace nnferry {

// The rows of a table whose keys are asked for. A missing key gives a row of zero bytes.
// Inputs: wanted keys, int32 [K]; the table's keys, ascending [N]; its rows [N, ...].
// Outputs: rows [K, ...], and a byte for each that is 1 if it was found.
struct KeyLookup final : Op {
  std::string_view name() const override { return "KeyLookup"; }
  Status Check(Types inputs, Types outputs) const override;
  Result<Shapes> InferShapes(Inputs inputs) const override;
  Status Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> scratch) const override;
};

// Locality-sensitive hashing. Each seed gives one bit: the sign of the weighted sum, over the rows,
// of FarmHash's fingerprint of the seed's bytes followed by the row's.
// Inputs: seeds, float32 [F, B]; rows [N, ...] of any type; optional weights, float32 [N].
struct LshProjection final : Op {
  enum class Packing {
    kBits,         // int32 [F * B].
    kWords,        // [F], each with its B bits, the first one highest.
    kOffsetWords,  // Likewise, and word f has f above its bits.
  };

  explicit LshProjection(Packing packing) : packing(packing) {}

  std::string_view name() const override { return "LshProjection"; }
  Status Check(Types inputs, Types outputs) const override;
  Result<Shapes> InferShapes(Inputs inputs) const override;
  size_t ScratchBytes(Inputs inputs) const override;
  Status Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> scratch) const override;

  Packing packing;
};

}  // namespace nnferry
