#include "frontends/nnrt/draft.h"

#include <algorithm>
#include <limits>

#include "abi/nnrt/operations.h"
#include "abi/nnrt/types.h"

namespace nnferry::nnrt {
namespace {

constexpr size_t kMaxDeclaredRank = 200;

Status Check(const NN_QuantParam& quantization) {
  const auto& [scales, zero_points, bits] = quantization;
  if (scales.size() != zero_points.size() || scales.size() != bits.size()) {
    return Invalid("{} scales have {} zero points and {} numbers of bits", scales.size(),
                   zero_points.size(), bits.size());
  }
  for (const uint32_t count : bits) {
    if (count != kQuantizationBits) return Invalid("the number of bits is {}, not 8", count);
  }
  return {};
}

Status CheckTag(OH_NN_TensorType tag) {
  return CheckEnum("a tensor type", tag, OH_NN_REDUCE_L2_COEFF);
}

}  // namespace

Status CheckDescription(const NN_TensorDesc& description) {
  NNF_TRY(nnrt::Check(description.data_type));
  uint64_t size = SizeOf(description.data_type);
  for (const int32_t length : description.shape) {
    if (length < -1 || length == 0) return Invalid("a dimension is {}, not -1 or above 0", length);
    size *= std::abs(length);
    if (size > std::numeric_limits<uint32_t>::max())
      return Invalid("the tensor takes 4 GiB or more");
  }
  return {};
}

Result<ModelTensor> TensorFrom(const OH_NN_Tensor& tensor) {
  const uint32_t rank = tensor.dimensionCount;
  if ((tensor.dimensions == nullptr) != (rank == 0) || rank > kMaxDeclaredRank) {
    return Invalid("the dimensions do not go with their count of {}", rank);
  }
  ModelTensor result{.description = {.data_type = tensor.dataType,
                                     .shape = {tensor.dimensions, tensor.dimensions + rank}},
                     .tag = tensor.type};
  NNF_TRY(CheckDescription(result.description));
  if (const OH_NN_QuantParam* given = tensor.quantParam) {
    if (given->scale == nullptr || given->zeroPoint == nullptr || given->numBits == nullptr) {
      return Invalid("a list in the quantisation is null");
    }
    const uint32_t count = given->quantCount;
    result.quantization = {{given->scale, given->scale + count},
                           {given->zeroPoint, given->zeroPoint + count},
                           {given->numBits, given->numBits + count}};
  }
  return result;
}

Outcome<> Draft::CheckOpen() const {
  if (is_finished_) return Refuse(OH_NN_OPERATION_FORBIDDEN, "the model is already finished");
  return {};
}

Outcome<ModelTensor*> Draft::OpenTensor(uint32_t index) {
  NNF_TRY(CheckOpen());
  if (index >= model_.tensors.size()) return Invalid("there is no tensor {}", index);
  return &model_.tensors[index];
}

Outcome<> Draft::AddTensor(ModelTensor tensor) {
  NNF_TRY(CheckOpen());
  NNF_TRY(CheckDescription(tensor.description));
  NNF_TRY(CheckTag(tensor.tag));
  NNF_TRY(Check(tensor.quantization));
  std::string& name = tensor.description.name;
  if (name.empty()) name = fmt::format("Tensor: {}", model_.tensors.size());
  model_.tensors.push_back(std::move(tensor));
  return {};
}

Outcome<> Draft::CheckData(uint32_t index, size_t size) {
  if (size == 0) return Invalid("the data is empty");
  const ModelTensor& tensor = *NNF_TRY(OpenTensor(index));
  if (tensor.data) return Invalid("tensor {} already has data", index);
  if (IsDynamic(tensor.description.shape)) {
    return Refuse(OH_NN_OPERATION_FORBIDDEN, fmt::format("tensor {} has a dynamic shape", index));
  }
  const size_t needed = NNF_TRY(ByteSize(tensor.description));
  if (size != needed) return Invalid("tensor {} takes {} bytes, not {}", index, needed, size);
  return {};
}

Outcome<> Draft::SetData(uint32_t index, Buffer data) {
  NNF_TRY(CheckData(index, data.size()));
  model_.tensors[index].data = std::move(data);
  return {};
}

Outcome<> Draft::SetQuantization(uint32_t index, const NN_QuantParam& quantization) {
  ModelTensor& tensor = *NNF_TRY(OpenTensor(index));
  NNF_TRY(Check(quantization));
  tensor.quantization = quantization;
  return {};
}

Outcome<> Draft::SetTag(uint32_t index, OH_NN_TensorType tag) {
  NNF_TRY(CheckTag(tag));
  NNF_TRY(OpenTensor(index))->tag = tag;
  return {};
}

Outcome<> Draft::AddOperation(Operation operation) {
  NNF_TRY(CheckOpen());
  Parameters parameters = NNF_TRY(CheckOperation(model_, operation));
  parameters_.resize(model_.operations.size() + 1);
  parameters_.back() = std::move(parameters);
  model_.operations.push_back(std::move(operation));
  return {};
}

Outcome<> Draft::SetInputsAndOutputs(TensorIndices inputs, TensorIndices outputs) {
  NNF_TRY(CheckOpen());
  if (!model_.inputs.empty()) {
    return Refuse(OH_NN_OPERATION_FORBIDDEN, "the inputs and outputs are already specified");
  }
  NNF_TRY(CheckOperands(model_, inputs, outputs));
  model_.inputs = std::move(inputs);
  model_.outputs = std::move(outputs);
  return {};
}

Outcome<> Draft::Finish() {
  NNF_TRY(CheckOpen());
  if (model_.operations.empty())
    return Refuse(OH_NN_OPERATION_FORBIDDEN, "the model has no operations");
  if (model_.inputs.empty()) {
    return Refuse(OH_NN_OPERATION_FORBIDDEN, "the inputs and outputs are not specified");
  }
  for (size_t i = 0; i < model_.operations.size(); ++i) {
    if (model_.operations[i].type == OH_NN_OPS_QUANT_DTYPE_CAST &&
        !(parameters_[i].Has(Role::kSourceType) && parameters_[i].Has(Role::kTargetType))) {
      return Refuse(OH_NN_FAILED,
                    fmt::format("operation {} (QUANT_DTYPE_CAST) needs SRC_T and DST_T", i));
    }
  }
  is_finished_ = true;
  return {};
}

}  // namespace nnferry::nnrt
