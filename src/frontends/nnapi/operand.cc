#include "frontends/nnapi/operand.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

namespace nnferry::nnapi {
namespace {

using Scaling = OperandInfo::Scaling;

std::string Describe(const Dims& dims) {
  std::vector<std::string> lengths;
  for (const uint32_t dim : dims) lengths.push_back(dim == 0 ? "?" : std::to_string(dim));
  return fmt::format("[{}]", fmt::join(lengths, ", "));
}

Status CheckScaling(const OperandType& type) {
  const std::string_view name = type.info->name;
  switch (type.info->scaling) {
    case Scaling::kIgnored:
      if (type.code() != ANEURALNETWORKS_TENSOR_INT32 || type.scale >= 0) return {};
      return Invalid("{} cannot have the scale {}", name, type.scale);
    case Scaling::kNone:
    case Scaling::kPerChannel:
      if (type.scale == 0 && type.zero_point == 0) return {};
      return Invalid("{} needs a scale and a zero point of 0, not {} and {}", name, type.scale,
                     type.zero_point);
    case Scaling::kSymmetric:
      if (type.zero_point != 0)
        return Invalid("{} needs the zero point 0, not {}", name, type.zero_point);
      break;
    case Scaling::kAsymmetric:
      break;
  }
  return Validate(Tensor{.type = type.tensor_type()});
}

}  // namespace

Result<Dims> Combine(const Dims& a, const Dims& b) {
  if (a.empty() || b.empty()) return a.empty() ? b : a;
  Dims both = a;
  const auto agree = [](uint32_t& x, uint32_t y) { return (x == 0 ? x = y : x) == y || y == 0; };
  if (std::equal(both.begin(), both.end(), b.begin(), b.end(), agree)) return both;
  return Invalid("the dimensions {} and {} disagree", Describe(a), Describe(b));
}

Result<OperandType> OperandType::From(const ANeuralNetworksOperandType& type) {
  const OperandInfo* info = FindOperand(type.type);
  if (info == nullptr) return Invalid("{} is not an operand type", type.type);
  if ((type.dimensions == nullptr) != (type.dimensionCount == 0)) {
    return Invalid("the dimensions must be null if, and only if, their count is 0");
  }
  if (!info->is_tensor && type.dimensionCount != 0) {
    return Invalid("{} is a scalar, and cannot have dimensions", info->name);
  }
  OperandType result{info, Dims(type.dimensions, type.dimensions + type.dimensionCount), type.scale,
                     type.zeroPoint};
  uint64_t bytes = SizeOf(info->data_type);
  for (const uint32_t dim : result.dims) {
    bytes *= dim;
    if (bytes > UINT32_MAX) return Invalid("{} takes 4 GiB or more", result.ToString());
  }
  NNF_TRY(CheckScaling(result));
  return result;
}

Status OperandType::SetChannels(const ANeuralNetworksSymmPerChannelQuantParams& params) {
  if (info->scaling != Scaling::kPerChannel) return Invalid("{} is not per channel", info->name);
  if (params.scales == nullptr) return Invalid("the scales are null");
  if (params.channelDim >= dims.size() || params.scaleCount == 0 ||
      dims[params.channelDim] != params.scaleCount) {
    return Invalid("{} scales do not match axis {} of {}", params.scaleCount, params.channelDim,
                   ToString());
  }
  const std::span scales(params.scales, params.scaleCount);
  for (const float value : scales) {
    if (!(value > 0) || std::isinf(value)) return Invalid("a scale is {}, not positive", value);
  }
  channels = {{scales.begin(), scales.end()},
              std::vector<int32_t>(scales.size()),
              static_cast<int>(params.channelDim)};
  return {};
}

bool OperandType::is_specified() const {
  return !info->is_tensor || (!dims.empty() && std::ranges::find(dims, 0) == dims.end());
}

std::optional<size_t> OperandType::byte_size() const {
  if (!is_specified()) return std::nullopt;
  size_t bytes = SizeOf(info->data_type);
  for (const uint32_t dim : dims) bytes *= dim;
  return bytes;
}

Result<Shape> OperandType::shape() const {
  return Shape::From(std::vector<int64_t>(dims.begin(), dims.end()));
}

bool OperandType::Admits(const Shape& shape) const {
  return dims.empty() ||
         std::equal(dims.begin(), dims.end(), shape.begin(), shape.end(),
                    [](int64_t dim, int64_t real) { return dim == 0 || dim == real; });
}

bool OperandType::HasElementsOf(const OperandType& other) const {
  return info == other.info && scale == other.scale && zero_point == other.zero_point &&
         channels == other.channels;
}

TensorType OperandType::tensor_type() const {
  if (info->scaling == Scaling::kSymmetric || info->scaling == Scaling::kAsymmetric) {
    return TensorType::Quantized(info->data_type, scale, zero_point);
  }
  TensorType type{info->data_type, channels};
  if (!type.is_per_channel()) type.quantization.axis = 0;
  return type;
}

std::string OperandType::ToString() const {
  return dims.empty() ? std::string(info->name) : fmt::format("{} {}", info->name, Describe(dims));
}

}  // namespace nnferry::nnapi
