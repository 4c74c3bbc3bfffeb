#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "abi/nnrt/model.h"
#include "graph/tensor.h"

namespace nnferry::nnrt {

// It is 0 for OH_NN_UNKNOWN.
size_t SizeOf(OH_NN_DataType type);
std::string_view NameOf(OH_NN_DataType type);
std::string NameOf(OH_NN_ReturnCode code);

// That a value from a caller is one of the enumerators from 0 to `last`.
template <typename Enum>
Status CheckEnum(std::string_view what, Enum value, Enum last) {
  if (static_cast<uint32_t>(value) <= static_cast<uint32_t>(last)) return {};
  return Invalid("{} is not {}", static_cast<int>(value), what);
}

inline Status Check(OH_NN_DataType type) { return CheckEnum("a data type", type, OH_NN_FLOAT64); }

// The IR has no float64, uint32 or uint64.
Result<DataType> FromNnrt(OH_NN_DataType type);
// It is OH_NN_UNKNOWN for a type that NNRT lacks.
OH_NN_DataType ToNnrt(DataType type);

std::vector<int32_t> ToNnrt(const Shape& shape);

bool IsDynamic(std::span<const int32_t> shape);
// These two are 0 for a dynamic shape.
Result<size_t> ElementCount(std::span<const int32_t> shape);
Result<size_t> ByteSize(const NN_TensorDesc& description);

}  // namespace nnferry::nnrt
