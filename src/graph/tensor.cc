#include "graph/tensor.h"

#include <cmath>
#include <limits>
#include <utility>

namespace nnferry {
namespace {

bool Holds(DataType type, int32_t value) {
  switch (type) {
    case DataType::kInt8:
      return std::in_range<int8_t>(value);
    case DataType::kUint8:
      return std::in_range<uint8_t>(value);
    case DataType::kInt16:
      return std::in_range<int16_t>(value);
    case DataType::kUint16:
      return std::in_range<uint16_t>(value);
    default:
      return true;
  }
}

Status ValidateQuantization(const Tensor& tensor) {
  const DataType type = tensor.type.data_type;
  const auto& [scales, zero_points, axis] = tensor.type.quantization;
  if (type == DataType::kFloat32 || type == DataType::kFloat16 || type == DataType::kBool ||
      type == DataType::kUint32 || type == DataType::kComplex64) {
    return Invalid("{} cannot be quantised", NameOf(type));
  }
  if (scales.size() != zero_points.size()) {
    return Invalid("{} scales have {} zero points", scales.size(), zero_points.size());
  }
  // A channel of all-zero weights may have the scale 0. An activation's scale is divided by.
  const float least =
      tensor.type.is_per_channel() || tensor.is_constant() ? 0 : std::numeric_limits<float>::min();
  for (const float scale : scales) {
    if (!std::isfinite(scale) || scale < least) return Invalid("scale {} is not valid", scale);
  }
  for (const int32_t zero_point : zero_points) {
    if (!Holds(type, zero_point)) {
      return Invalid("zero point {} is outside {}", zero_point, NameOf(type));
    }
  }
  if (tensor.type.is_per_channel() && tensor.shape &&
      (axis < 0 || axis >= tensor.shape->rank() || (*tensor.shape)[axis] != std::ssize(scales))) {
    return Invalid("{} scales do not match axis {} of {}", scales.size(), axis, *tensor.shape);
  }
  return {};
}

}  // namespace

std::string TensorType::ToString() const {
  const char* prefix = is_per_channel() ? "per-channel " : is_quantized() ? "quantised " : "";
  return fmt::format("{}{}", prefix, NameOf(data_type));
}

Status Validate(const Tensor& tensor) {
  if (tensor.shape) NNF_TRY(tensor.shape->Validate());
  if (tensor.type.is_quantized()) NNF_TRY(ValidateQuantization(tensor));
  if (!tensor.is_constant()) return {};
  if (!tensor.shape) return Invalid("a constant has no shape");
  if (std::cmp_not_equal(tensor.data.size(), tensor.byte_size())) {
    return Invalid("{} {} takes {} bytes, but has {}", tensor.type.ToString(), *tensor.shape,
                   tensor.byte_size(), tensor.data.size());
  }
  if (reinterpret_cast<uintptr_t>(tensor.data.data()) % tensor.type.element_size() != 0) {
    return Invalid("its data is not aligned for {}", tensor.type.ToString());
  }
  return {};
}

}  // namespace nnferry
