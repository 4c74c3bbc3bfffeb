#include "frontends/tflite/tensors.h"

#include "base/integer_math.h"
#include "frontends/files/flat_buffer.h"

namespace nnferry::tflite {
namespace {

// Old converters left scales on tensors of every type, and a scale of 0 on those with none. LiteRT
// ignores them, as it does a bias's own scales.
TensorType TypeOf(SourceTensor& tensor) {
  TensorType type{tensor.element.data_type};
  Quantization& declared = tensor.quantization;
  const size_t count = declared.scales.size();
  const bool can_be_quantized =
      type.is_byte() || type.data_type == DataType::kInt16 || type.data_type == DataType::kUint16;
  if (!can_be_quantized || count == 0 || (count == 1 && declared.scales[0] == 0)) return type;

  if (declared.zero_points.size() <= 1) {
    const int32_t shared = declared.zero_points.empty() ? 0 : declared.zero_points[0];
    declared.zero_points.assign(count, shared);
  }
  if (count == 1) declared.axis = 0;
  type.quantization = std::move(declared);
  return type;
}

uint32_t DynamicAxes(const SourceTensor& tensor) {
  if (tensor.dims_signature.size() != tensor.dims.size()) return 0;
  uint32_t axes = 0;
  for (size_t axis = 0; axis < tensor.dims.size(); ++axis) {
    if (tensor.dims_signature[axis] < 0) axes |= 1U << axis;
  }
  return axes;
}

Result<Buffer> Widen(const SourceTensor& tensor, int64_t count) {
  const int bits = tensor.element.packed_bits;
  if (tensor.sparsity) return Unsupported("sparse weights of {} bits are not supported", bits);
  if (std::ssize(tensor.data.bytes()) < CeilDiv(count * bits, 8)) {
    return Invalid("{} values of {} bits do not fit in {} bytes", count, bits, tensor.data.size());
  }
  const int sign = tensor.element.data_type == DataType::kInt8 ? 1 << (bits - 1) : 0;
  const uint8_t* from = tensor.data.as<uint8_t>().data();
  Storage wide(count);
  auto* const to = wide.as<int8_t>();
  for (int64_t i = 0; i < count; ++i) {
    const int field = from[i * bits >> 3] >> (i * bits & 7) & ((1 << bits) - 1);
    to[i] = static_cast<int8_t>((field ^ sign) - sign);
  }
  return Buffer(std::move(wide));
}

Result<Buffer> DenseAlignedData(const SourceTensor& tensor, const Shape& shape) {
  if (tensor.element.packed_bits != 0) return Widen(tensor, shape.elements());
  const size_t element_size = SizeOf(tensor.element.data_type);
  if (tensor.sparsity) return Densify(*tensor.sparsity, shape, element_size, tensor.data.bytes());
  const bool aligned = reinterpret_cast<uintptr_t>(tensor.data.data()) % element_size == 0;
  return aligned ? tensor.data : Buffer::Copy(tensor.data.bytes());
}

}  // namespace

Result<Tensor> TensorOf(SourceTensor& declared, const Shape& shape) {
  Tensor tensor{.name = Printable(declared.name),
                .type = TypeOf(declared),
                .dynamic_axes = DynamicAxes(declared)};
  if (declared.data) {
    tensor.shape = shape;
    tensor.data = NNF_TRY(DenseAlignedData(declared, shape));
  } else if (declared.element.packed_bits != 0) {
    return Unsupported("only constants can have {} bits", declared.element.packed_bits);
  }
  return tensor;
}

Result<Tensor> BlockScalesOf(Source& source, const BlockQuantization& blocks,
                             const Tensor& weights) {
  if (!weights.is_constant() || weights.type.data_type != DataType::kInt8 ||
      weights.shape->rank() != 2 || blocks.zero_points >= 0) {
    return Unsupported("only signed constant matrices without zero points can be blockwise");
  }
  const Shape& shape = *weights.shape;
  if (blocks.block_size < 1 || shape[1] % blocks.block_size != 0) {
    return Invalid("blocks of {} do not divide the rows of {}", blocks.block_size, shape);
  }
  SourceTensor declared = NNF_TRY(source.GetTensor(blocks.scales));
  if (!declared.data) return Unsupported("its scales are not constant");
  return TensorOf(declared, {shape[0], shape[1] / blocks.block_size});
}

}  // namespace nnferry::tflite
