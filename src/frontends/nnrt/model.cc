// OH_NNModel.

#include <algorithm>

#include "frontends/nnrt/devices.h"
#include "frontends/nnrt/draft.h"
#include "frontends/nnrt/translate.h"

namespace nnferry::nnrt {
namespace {

Result<TensorIndices> ListOf(const OH_NN_UInt32Array& array) {
  if ((array.data == nullptr) != (array.size == 0)) {
    return Invalid("a list of {} indices has {} data", array.size, array.size == 0 ? "some" : "no");
  }
  return TensorIndices(array.data, array.data + array.size);
}

}  // namespace

Outcome<OH_NNModel*> calls::Model_Construct() { return new OH_NNModel; }

Outcome<> calls::Model_Destroy(OH_NNModel** model) {
  delete std::exchange(*model, nullptr);
  return {};
}

Outcome<> calls::Model_AddTensorToModel(OH_NNModel* model, const NN_TensorDesc* description) {
  return model->draft->AddTensor({.description = *description});
}

Outcome<> calls::Model_AddTensor(OH_NNModel* model, const OH_NN_Tensor* tensor) {
  return model->draft->AddTensor(NNF_TRY(TensorFrom(*tensor)));
}

Outcome<> calls::Model_SetTensorData(OH_NNModel* model, uint32_t index, const void* data,
                                     size_t size) {
  NNF_TRY(model->draft->CheckData(index, size));
  return model->draft->SetData(index, Buffer::Copy({static_cast<const std::byte*>(data), size}));
}

Outcome<> calls::Model_SetTensorQuantParams(OH_NNModel* model, uint32_t index,
                                            NN_QuantParam* quantization) {
  return model->draft->SetQuantization(index, *quantization);
}

Outcome<> calls::Model_SetTensorType(OH_NNModel* model, uint32_t index, OH_NN_TensorType tag) {
  return model->draft->SetTag(index, tag);
}

Outcome<> calls::Model_AddOperation(OH_NNModel* model, OH_NN_OperationType type,
                                    const OH_NN_UInt32Array* parameters,
                                    const OH_NN_UInt32Array* inputs,
                                    const OH_NN_UInt32Array* outputs) {
  Operation operation{type};
  operation.parameters = NNF_TRY(ListOf(*parameters));
  operation.inputs = NNF_TRY(ListOf(*inputs));
  operation.outputs = NNF_TRY(ListOf(*outputs));
  return model->draft->AddOperation(std::move(operation));
}

Outcome<> calls::Model_SpecifyInputsAndOutputs(OH_NNModel* model, const OH_NN_UInt32Array* inputs,
                                               const OH_NN_UInt32Array* outputs) {
  return model->draft->SetInputsAndOutputs(NNF_TRY(ListOf(*inputs)), NNF_TRY(ListOf(*outputs)));
}

Outcome<> calls::Model_Finish(OH_NNModel* model) { return model->draft->Finish(); }

Outcome<> calls::Model_GetAvailableOperations(OH_NNModel* model, size_t device_id,
                                              const bool** available, uint32_t* count) {
  NNF_TRY(CheckUnset(*available));
  if (!model->draft->is_finished())
    return Refuse(OH_NN_OPERATION_FORBIDDEN, "the model is not finished");
  const auto device = DeviceWithId(device_id);
  if (!device) return Refuse(OH_NN_FAILED, device.error().message);
  const std::vector<bool> answers = FindAvailable(*model->draft, *device);
  model->available = std::make_unique<bool[]>(answers.size());
  std::ranges::copy(answers, model->available.get());
  *available = model->available.get();
  *count = answers.size();
  return {};
}

}  // namespace nnferry::nnrt
