#include "abi/nnrt/types.h"

#include <algorithm>
#include <optional>

#include <fmt/format.h>

namespace nnferry::nnrt {
namespace {

struct TypeRow {
  std::string_view name;
  size_t size;
  std::optional<DataType> ours;
};

// In the order of OH_NN_DataType.
constexpr TypeRow kTypes[] = {
    {"unknown", 0, std::nullopt},       {"bool", 1, DataType::kBool},
    {"int8", 1, DataType::kInt8},       {"int16", 2, DataType::kInt16},
    {"int32", 4, DataType::kInt32},     {"int64", 8, DataType::kInt64},
    {"uint8", 1, DataType::kUint8},     {"uint16", 2, DataType::kUint16},
    {"uint32", 4, DataType::kUint32},   {"uint64", 8, std::nullopt},
    {"float16", 2, DataType::kFloat16}, {"float32", 4, DataType::kFloat32},
    {"float64", 8, std::nullopt},
};

Result<size_t> Multiply(size_t a, size_t b) {
  size_t product = 0;
  if (__builtin_mul_overflow(a, b, &product)) return Invalid("the tensor's size overflows");
  return product;
}

}  // namespace

size_t SizeOf(OH_NN_DataType type) { return kTypes[type].size; }
std::string_view NameOf(OH_NN_DataType type) { return kTypes[type].name; }

std::string NameOf(OH_NN_ReturnCode code) {
  constexpr std::string_view kNames[] = {"SUCCESS",
                                         "FAILED",
                                         "INVALID_PARAMETER",
                                         "MEMORY_ERROR",
                                         "OPERATION_FORBIDDEN",
                                         "NULL_PTR",
                                         "INVALID_FILE",
                                         "UNAVALIDABLE_DEVICE",
                                         "INVALID_PATH",
                                         "TIMEOUT",
                                         "UNSUPPORTED",
                                         "CONNECTION_EXCEPTION",
                                         "SAVE_CACHE_EXCEPTION",
                                         "DYNAMIC_SHAPE",
                                         "UNAVAILABLE_DEVICE"};
  const auto index = static_cast<size_t>(code);
  return index < std::size(kNames) ? fmt::format("OH_NN_{}", kNames[index])
                                   : fmt::format("code {}", static_cast<int>(code));
}

Result<DataType> FromNnrt(OH_NN_DataType type) {
  if (const std::optional<DataType> ours = kTypes[type].ours) return *ours;
  return Unsupported("the data type {} is not supported", NameOf(type));
}

OH_NN_DataType ToNnrt(DataType type) {
  const auto* row = std::find_if(std::begin(kTypes), std::end(kTypes),
                                 [&](const TypeRow& candidate) { return candidate.ours == type; });
  return row == std::end(kTypes) ? OH_NN_UNKNOWN : static_cast<OH_NN_DataType>(row - kTypes);
}

std::vector<int32_t> ToNnrt(const Shape& shape) {
  if (shape.rank() == 0) return {1};
  return {shape.begin(), shape.end()};
}

bool IsDynamic(std::span<const int32_t> shape) {
  return std::ranges::any_of(shape, [](int32_t length) { return length <= 0; });
}

Result<size_t> ElementCount(std::span<const int32_t> shape) {
  if (IsDynamic(shape)) return 0;
  size_t count = 1;
  for (const int32_t length : shape) count = NNF_TRY(Multiply(count, length));
  return count;
}

Result<size_t> ByteSize(const NN_TensorDesc& description) {
  return Multiply(NNF_TRY(ElementCount(description.shape)), SizeOf(description.data_type));
}

}  // namespace nnferry::nnrt
