#pragma once

// Moves elements between tensors of any type and runs of float or int64_t, so that an operator is
// written once for reals and once for integers, with no type dispatch in its loops.

#include <algorithm>
#include <span>
#include <type_traits>

#include "graph/op.h"
#include "ops/arithmetic.h"

namespace nnferry {

// Runs of this many elements stay in the first-level cache.
inline constexpr int64_t kRunLength = 256;

// Calls visit(start, run) for the runs that make up `count` elements. A run is uninitialised
// memory.
template <typename T, typename Visit>
void ForEachRun(int64_t count, const Visit& visit) {
  T run[kRunLength];
  for (int64_t start = 0; start < count; start += kRunLength) {
    visit(start, std::span<T>(run, std::min(kRunLength, count - start)));
  }
}

// Where the elements of a run lie in a tensor.
struct Stride {
  int64_t offset = 0;
  int64_t step = 1;

  Stride From(int64_t index) const { return {offset + index * step, step}; }
};

// Whether a type's elements stand for real numbers, as opposed to plain integers or bools.
inline bool IsReal(const TensorType& type) {
  return type.is_float32() || type.data_type == DataType::kFloat16 || type.is_quantized();
}

// The real values. A per-channel input's elements all belong to `channel`.
void Load(const Input& input, Stride at, std::span<float> values, int64_t channel = 0);
// The stored values of an integer type, quantised or not. A bool is 0 or 1.
void Load(const Input& input, Stride at, std::span<int64_t> values);

// Limits and stores real values. A plain integer type truncates and saturates, with 0 for NaN.
void Store(std::span<const float> values, const Output& output, int64_t offset, Clamp clamp = {});
// Stores numbers as they are. They wrap around to an integer type, and are then limited.
void Store(std::span<const int64_t> values, const Output& output, int64_t offset, Clamp clamp = {});

// Calls visit(T{}) with the C++ type of an integer type. A bool is a uint8_t.
template <typename Visit>
void VisitInteger(DataType type, const Visit& visit) {
  switch (type) {
    case DataType::kInt8:
      return visit(int8_t{});
    case DataType::kInt16:
      return visit(int16_t{});
    case DataType::kUint16:
      return visit(uint16_t{});
    case DataType::kInt32:
      return visit(int32_t{});
    case DataType::kUint32:
      return visit(uint32_t{});
    case DataType::kInt64:
      return visit(int64_t{});
    default:
      return visit(uint8_t{});
  }
}

// Likewise for float32 too.
template <typename Visit>
void VisitNumber(DataType type, const Visit& visit) {
  type == DataType::kFloat32 ? visit(float{}) : VisitInteger(type, visit);
}

// Calls visit(size) with the size of an element as a constant, which turns memcpy into a move.
template <typename Visit>
void VisitSize(int64_t size, const Visit& visit) {
  if (size == 1) return visit(std::integral_constant<int64_t, 1>());
  if (size == 2) return visit(std::integral_constant<int64_t, 2>());
  if (size == 4) return visit(std::integral_constant<int64_t, 4>());
  return visit(std::integral_constant<int64_t, 8>());
}

// Integer arithmetic that wraps around.
inline int64_t WrappingAdd(int64_t a, int64_t b) {
  return static_cast<int64_t>(static_cast<uint64_t>(a) + static_cast<uint64_t>(b));
}
inline int64_t WrappingSubtract(int64_t a, int64_t b) {
  return static_cast<int64_t>(static_cast<uint64_t>(a) - static_cast<uint64_t>(b));
}
inline int64_t WrappingMultiply(int64_t a, int64_t b) {
  return static_cast<int64_t>(static_cast<uint64_t>(a) * static_cast<uint64_t>(b));
}

}  // namespace nnferry
