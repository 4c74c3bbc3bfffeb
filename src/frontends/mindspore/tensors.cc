#include "frontends/mindspore/tensors.h"

#include "frontends/files/flat_buffer.h"
#include "frontends/primitives/lowering.h"
#include "ops/elements.h"

namespace nnferry::mindspore {
namespace {

Result<DataType> TypeOf(const format::Tensor& tensor) {
  using enum DataType;
  // 31 and 41 are "int" and "float", without a size.
  constexpr std::pair<int, DataType> kTypes[] = {
      {30, kBool},  {31, kInt32},  {32, kInt8},   {33, kInt16},   {34, kInt32},   {35, kInt64},
      {37, kUint8}, {38, kUint16}, {39, kUint32}, {41, kFloat32}, {42, kFloat16}, {43, kFloat32}};
  for (const auto& [code, type] : kTypes) {
    if (code == tensor.data_type()) return type;
  }
  return Unsupported("data type {} is not supported", tensor.data_type());
}

Status CheckEncoding(const format::Tensor& tensor, DataType type) {
  constexpr std::string_view kCompressions[] = {"plain",      "indexed",   "sparse",   "FSE-coded",
                                                "bit-packed", "FSE-coded", "FSE-coded"};
  const auto refuse = [](std::string_view encoding) {
    return Unsupported("{} weights are not supported", encoding);
  };
  if (CountOf(tensor.external_data()) != 0) return refuse("external");
  if (CountOf(tensor.data()) == 0) return {};
  if (tensor.huffman_coded()) return refuse("Huffman-coded");
  if (CountOf(tensor.clusters()) != 0) return refuse("clustered");
  if (const auto compression = static_cast<size_t>(tensor.compression()); compression != 0) {
    return refuse(compression < std::size(kCompressions) ? kCompressions[compression]
                                                         : "compressed");
  }
  if (CountOf(tensor.scales()) == 0 || (type != DataType::kInt8 && type != DataType::kInt16))
    return {};
  const int bits = tensor.scales()->Get(0)->bits();
  return bits > 0 && bits < 16 && bits != 8 ? refuse("bit-packed") : Status();
}

// Floats and indices can carry scales that mean nothing, so this goes by the type.
bool IsQuantized(const format::Tensor& tensor, DataType type, const Use& use) {
  if (CountOf(tensor.scales()) == 0) return false;
  if (type == DataType::kInt32) return use.dequantise && CountOf(tensor.data()) != 0;
  return type == DataType::kInt8 || type == DataType::kUint8 || type == DataType::kInt16;
}

Quantization QuantizationOf(const format::Tensor& tensor, int axis) {
  Quantization quantization;
  for (const format::Scale* scale : *tensor.scales()) {
    quantization.scales.push_back(static_cast<float>(scale->scale()));
    quantization.zero_points.push_back(scale->zero_point());
  }
  if (quantization.scales.size() > 1) {
    quantization.axis = axis < 0 ? axis + static_cast<int>(CountOf(tensor.dims())) : axis;
  }
  return quantization;
}

// The converter corrects each channel's variance and mean for what rounding did to them.
void Dequantise(const format::Tensor& stored, Tensor& tensor) {
  constexpr float kMaxCorrection = 10;
  const Shape& shape = tensor.shape.value();
  const bool per_channel = tensor.type.is_per_channel();
  const int64_t run =
      shape.Product(per_channel ? tensor.type.quantization.axis + 1 : 0, shape.rank());
  Storage reals(shape.elements() * sizeof(float));
  for (int64_t first = 0; first < shape.elements(); first += run) {
    const int64_t channel = first / run % stored.scales()->size();
    const std::span values(reals.as<float>() + first, run);
    Load({&tensor.type, shape, tensor.data.data()}, {first}, values, channel);
    if (!per_channel) continue;
    const format::Scale& scale = *stored.scales()->Get(channel);
    float factor = scale.variance_correction();
    if (factor < 0 || factor > kMaxCorrection) factor = 1;
    for (float& value : values) value = value * factor + scale.mean_correction();
  }
  tensor.type = {};
  tensor.data = Buffer(std::move(reals));
}

}  // namespace

bool IsFloat(const format::Tensor& tensor) {
  const Result<DataType> type = TypeOf(tensor);
  return type && IsReal({*type});
}

Result<Tensor> ReadTensor(const Buffer& file, const format::Tensor& stored, const Use& use) {
  TensorType type{NNF_TRY(TypeOf(stored))};
  NNF_TRY(CheckEncoding(stored, type.data_type));
  if (IsQuantized(stored, type.data_type, use)) {
    type.quantization = QuantizationOf(stored, use.channel_axis);
  }
  std::string name = Printable(TextOf(stored.name()));
  // The shapes that a converter stores for results are often missing or stale.
  if (use.is_written) return Tensor{std::move(name), std::move(type)};

  const std::span<const int32_t> dims = SpanOf(stored.dims());
  Buffer data;
  if (CountOf(stored.data()) != 0) {
    data = AlignedBytes(file, *stored.data(), SizeOf(type.data_type));
  } else if (std::ranges::find(dims, 0) != dims.end()) {
    data = Buffer::Copy({});
  }
  Tensor tensor =
      NNF_TRY(primitives::Declare(std::move(name), std::move(type), dims, std::move(data)));
  if (use.dequantise && tensor.is_constant() && tensor.type.is_quantized())
    Dequantise(stored, tensor);
  return tensor;
}

}  // namespace nnferry::mindspore
