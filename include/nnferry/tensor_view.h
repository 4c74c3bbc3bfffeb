#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "nnferry/data_type.h"

namespace nnferry {

// A dense, row-major tensor in memory that someone else owns.
struct TensorView {
  DataType type = DataType::kFloat32;
  std::span<const int64_t> shape;
  std::span<const std::byte> bytes;  // Aligned for the type.

  // T must be the C++ type of `type`.
  template <typename T>
  std::span<const T> as() const {
    return {reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)};
  }
};

}  // namespace nnferry
