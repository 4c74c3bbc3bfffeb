#include "devices/nnrt/vendor_model.h"

namespace nnferry::nnrt {
namespace {

OH_NN_UInt32Array ArrayOf(const TensorIndices& indices) {
  return {indices.empty() ? nullptr : const_cast<uint32_t*>(indices.data()),
          static_cast<uint32_t>(indices.size())};
}

Status Quantise(const Functions& library, OH_NNModel* model, uint32_t index,
                const NN_QuantParam& given) {
  const auto handle =
      NNF_TRY(Own(NNF_NNRT(library, QuantParam_Create), library.QuantParam_Destroy));
  const size_t count = given.scales.size();
  NNF_TRY(NNF_NNRT(library, QuantParam_SetScales, handle.get(), given.scales.data(), count));
  NNF_TRY(
      NNF_NNRT(library, QuantParam_SetZeroPoints, handle.get(), given.zero_points.data(), count));
  NNF_TRY(NNF_NNRT(library, QuantParam_SetNumBits, handle.get(), given.bits.data(), count));
  return NNF_NNRT(library, Model_SetTensorQuantParams, model, index, handle.get());
}

Status AddTensor(const Functions& library, OH_NNModel* model, uint32_t index,
                 const ModelTensor& tensor) {
  const auto description = NNF_TRY(MakeDescriptor(library, tensor.description));
  NNF_TRY(NNF_NNRT(library, Model_AddTensorToModel, model, description.get()));
  NNF_TRY(NNF_NNRT(library, Model_SetTensorType, model, index, tensor.tag));
  if (!tensor.quantization.scales.empty())
    NNF_TRY(Quantise(library, model, index, tensor.quantization));
  if (!tensor.data) return {};
  return NNF_NNRT(library, Model_SetTensorData, model, index, tensor.data.data(),
                  tensor.data.size());
}

}  // namespace

Result<Handle<NN_TensorDesc>> MakeDescriptor(const Functions& library,
                                             const NN_TensorDesc& description) {
  auto handle = NNF_TRY(Own(NNF_NNRT(library, TensorDesc_Create), library.TensorDesc_Destroy));
  NNF_TRY(NNF_NNRT(library, TensorDesc_SetDataType, handle.get(), description.data_type));
  NNF_TRY(NNF_NNRT(library, TensorDesc_SetFormat, handle.get(), description.format));
  if (const std::vector<int32_t>& shape = description.shape; !shape.empty()) {
    NNF_TRY(NNF_NNRT(library, TensorDesc_SetShape, handle.get(), shape.data(), shape.size()));
  }
  return handle;
}

Result<Handle<OH_NNModel>> MakeVendorModel(const Functions& library, const Model& model) {
  auto handle = NNF_TRY(Own(NNF_NNRT(library, Model_Construct), library.Model_Destroy));
  for (uint32_t index = 0; index < model.tensors.size(); ++index) {
    NNF_TRY(AddTensor(library, handle.get(), index, model.tensors[index]));
  }
  for (const Operation& operation : model.operations) {
    const OH_NN_UInt32Array lists[] = {ArrayOf(operation.parameters), ArrayOf(operation.inputs),
                                       ArrayOf(operation.outputs)};
    NNF_TRY(NNF_NNRT(library, Model_AddOperation, handle.get(), operation.type, &lists[0],
                     &lists[1], &lists[2]));
  }
  const OH_NN_UInt32Array inputs = ArrayOf(model.inputs);
  const OH_NN_UInt32Array outputs = ArrayOf(model.outputs);
  NNF_TRY(NNF_NNRT(library, Model_SpecifyInputsAndOutputs, handle.get(), &inputs, &outputs));
  NNF_TRY(NNF_NNRT(library, Model_Finish, handle.get()));
  return handle;
}

}  // namespace nnferry::nnrt
