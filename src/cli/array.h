#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "nnferry/tensor_view.h"

namespace nnferry::cli {

using Dims = std::vector<int64_t>;

// Fails on a negative dimension or an overflow.
size_t ByteSize(DataType type, std::span<const int64_t> shape);
std::string ToString(std::span<const int64_t> shape);  // "[1, 224, 224, 3]"

size_t ElementCount(const TensorView& tensor);
// Of a complex number, its magnitude.
double ElementAt(const TensorView& tensor, size_t index);

// A tensor that owns its bytes.
struct Array {
  static Array Zeros(DataType type, Dims shape);
  // An error calls the type by `name`, if there is one.
  static Array CopyOf(DataType type, Dims shape, std::string_view bytes,
                      std::string_view name = {});

  TensorView view() const { return {type, shape, bytes}; }
  // Rounds to the nearest value that the type holds. `value` is not NaN.
  void Set(size_t index, double value);

  DataType type = DataType::kFloat32;
  Dims shape;
  std::vector<std::byte> bytes;
};

}  // namespace nnferry::cli
