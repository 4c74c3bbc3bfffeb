#pragma once

#include <array>

#include "graph/op.h"

namespace nnferry {

// Maps each byte of an int8 or uint8 tensor through a table, which the byte indexes as unsigned.
struct Lookup final : Op {
  using Table = std::array<uint8_t, 256>;

  explicit Lookup(const Table& table) : table(table) {}

  std::string_view name() const override;
  Status Check(Types inputs, Types outputs) const override;
  Result<Shapes> InferShapes(Inputs inputs) const override;
  Status Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> scratch) const override;

  Table table;
};

}  // namespace nnferry
