// NN_TensorDesc and NN_QuantParam.

#include "abi/nnrt/types.h"
#include "frontends/nnrt/calls.h"

namespace nnferry::nnrt {
namespace {

constexpr size_t kMaxDescriptorRank = 10;

template <typename T>
Outcome<> SetList(std::vector<T>& list, const T* values, size_t count) {
  if (count == 0) return Invalid("the list is empty");
  // The values may be the list's own.
  list = std::vector<T>(values, values + count);
  return {};
}

Status CheckHasShape(const NN_TensorDesc& description) {
  return description.shape.empty() ? Invalid("the descriptor has no shape") : Status();
}

}  // namespace

Outcome<NN_TensorDesc*> calls::TensorDesc_Create() { return new NN_TensorDesc; }
Outcome<> calls::TensorDesc_Destroy(NN_TensorDesc** description) { return Destroy(description); }

Outcome<> calls::TensorDesc_SetName(NN_TensorDesc* description, const char* name) {
  description->name = name;
  return {};
}

Outcome<> calls::TensorDesc_GetName(const NN_TensorDesc* description, const char** name) {
  NNF_TRY(CheckUnset(*name));
  *name = description->name.c_str();
  return {};
}

Outcome<> calls::TensorDesc_SetDataType(NN_TensorDesc* description, OH_NN_DataType type) {
  NNF_TRY(Check(type));
  description->data_type = type;
  return {};
}

Outcome<> calls::TensorDesc_GetDataType(const NN_TensorDesc* description, OH_NN_DataType* type) {
  *type = description->data_type;
  return {};
}

Outcome<> calls::TensorDesc_SetShape(NN_TensorDesc* description, const int32_t* shape,
                                     size_t rank) {
  if (rank > kMaxDescriptorRank) return Invalid("rank {} is above {}", rank, kMaxDescriptorRank);
  return SetList(description->shape, shape, rank);
}

Outcome<> calls::TensorDesc_GetShape(const NN_TensorDesc* description, int32_t** shape,
                                     size_t* rank) {
  NNF_TRY(CheckUnset(*shape));
  *shape = const_cast<int32_t*>(description->shape.data());
  *rank = description->shape.size();
  return {};
}

Outcome<> calls::TensorDesc_SetFormat(NN_TensorDesc* description, OH_NN_Format format) {
  NNF_TRY(CheckEnum("a format", format, OH_NN_FORMAT_ND));
  description->format = format;
  return {};
}

Outcome<> calls::TensorDesc_GetFormat(const NN_TensorDesc* description, OH_NN_Format* format) {
  *format = description->format;
  return {};
}

Outcome<> calls::TensorDesc_GetElementCount(const NN_TensorDesc* description, size_t* count) {
  NNF_TRY(CheckHasShape(*description));
  *count = NNF_TRY(ElementCount(description->shape));
  if (*count == 0) return Refuse(OH_NN_DYNAMIC_SHAPE, "the shape is dynamic");
  return {};
}

Outcome<> calls::TensorDesc_GetByteSize(const NN_TensorDesc* description, size_t* size) {
  *size = 0;
  NNF_TRY(CheckHasShape(*description));
  if (IsDynamic(description->shape)) return {};
  if (description->data_type == OH_NN_UNKNOWN) return Invalid("the descriptor has no data type");
  *size = NNF_TRY(ByteSize(*description));
  return {};
}

Outcome<NN_QuantParam*> calls::QuantParam_Create() { return new NN_QuantParam; }
Outcome<> calls::QuantParam_Destroy(NN_QuantParam** quantization) { return Destroy(quantization); }

Outcome<> calls::QuantParam_SetScales(NN_QuantParam* quantization, const double* scales,
                                      size_t count) {
  return SetList(quantization->scales, scales, count);
}

Outcome<> calls::QuantParam_SetZeroPoints(NN_QuantParam* quantization, const int32_t* zero_points,
                                          size_t count) {
  return SetList(quantization->zero_points, zero_points, count);
}

Outcome<> calls::QuantParam_SetNumBits(NN_QuantParam* quantization, const uint32_t* bits,
                                       size_t count) {
  return SetList(quantization->bits, bits, count);
}

}  // namespace nnferry::nnrt
