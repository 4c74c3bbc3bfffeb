#include "frontends/tflite/source.h"

#include <algorithm>

namespace nnferry::tflite {
namespace {

struct TypeRow {
  int32_t file_code;
  int32_t host_code;
  std::string_view name;
  std::optional<DataType> data_type;
  int packed_bits = 0;
};

constexpr TypeRow kElementTypes[] = {
    {0, 1, "float32", DataType::kFloat32},
    {1, 10, "float16", DataType::kFloat16},
    {2, 2, "int32", DataType::kInt32},
    {3, 3, "uint8", DataType::kUint8},
    {4, 4, "int64", DataType::kInt64},
    {5, 5, "string"},
    {6, 6, "bool", DataType::kBool},
    {7, 7, "int16", DataType::kInt16},
    {8, 8, "complex64", DataType::kComplex64},
    {9, 9, "int8", DataType::kInt8},
    {10, 11, "float64"},
    {11, 12, "complex128"},
    {12, 13, "uint64"},
    {13, 14, "resource"},
    {14, 15, "variant"},
    {15, 16, "uint32", DataType::kUint32},
    {16, 17, "uint16", DataType::kUint16},
    {17, 18, "int4", DataType::kInt8, 4},
    {18, 19, "bfloat16"},
    {19, 20, "int2", DataType::kInt8, 2},
    {20, 21, "uint4", DataType::kUint8, 4},
    {21, 22, "float8_e4m3fn"},
    {22, 23, "float8_e5m2"},
};

Result<ElementType> FindType(int32_t code, int32_t TypeRow::*numbering) {
  const auto* type = std::find_if(std::begin(kElementTypes), std::end(kElementTypes),
                                  [&](const TypeRow& row) { return row.*numbering == code; });
  if (type == std::end(kElementTypes)) return Unsupported("type number {} is not supported", code);
  if (!type->data_type) return Unsupported("type {} is not supported", type->name);
  return ElementType{*type->data_type, type->packed_bits};
}

}  // namespace

Result<ElementType> TypeFromFile(int32_t code) { return FindType(code, &TypeRow::file_code); }
Result<ElementType> TypeFromHost(int32_t code) { return FindType(code, &TypeRow::host_code); }

int32_t TypeToHost(DataType type) {
  return std::ranges::find(kElementTypes, type, &TypeRow::data_type)->host_code;
}

}  // namespace nnferry::tflite
