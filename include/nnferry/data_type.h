#pragma once

#include <cstddef>
#include <string_view>

namespace nnferry {

enum class DataType {
  kFloat32,
  kFloat16,
  kInt8,
  kUint8,
  kInt16,
  kInt32,
  kInt64,
  kBool,
  kUint16,
  kUint32,
  kComplex64,
};

constexpr size_t SizeOf(DataType type) {
  constexpr size_t kSizes[] = {4, 2, 1, 1, 2, 4, 8, 1, 2, 4, 8};
  return kSizes[static_cast<size_t>(type)];
}

// The type's name in NumPy.
constexpr std::string_view NameOf(DataType type) {
  constexpr std::string_view kNames[] = {"float32", "float16", "int8",     "uint8",
                                         "int16",   "int32",   "int64",    "bool",
                                         "uint16",  "uint32",  "complex64"};
  return kNames[static_cast<size_t>(type)];
}

}  // namespace nnferry
