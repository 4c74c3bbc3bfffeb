#pragma once

#include "abi/nnrt/parameters.h"
#include "frontends/nnrt/calls.h"

namespace nnferry::nnrt {

// A model as it is built. Each step is checked, so a finished one is sound in all but the types and
// shapes of its operands.
class Draft {
 public:
  Outcome<> AddTensor(ModelTensor tensor);
  Outcome<> SetData(uint32_t index, Buffer data);
  Outcome<> SetQuantization(uint32_t index, const NN_QuantParam& quantization);
  Outcome<> SetTag(uint32_t index, OH_NN_TensorType tag);
  Outcome<> AddOperation(Operation operation);
  Outcome<> SetInputsAndOutputs(TensorIndices inputs, TensorIndices outputs);
  Outcome<> Finish();

  // The checks of SetData, for a caller that has not yet copied the bytes.
  Outcome<> CheckData(uint32_t index, size_t size);

  bool is_finished() const { return is_finished_; }
  const Model& model() const { return model_; }
  const Parameters& parameters(size_t operation) const { return parameters_[operation]; }

 private:
  Outcome<> CheckOpen() const;
  Outcome<ModelTensor*> OpenTensor(uint32_t index);

  Model model_;
  std::vector<Parameters> parameters_;
  bool is_finished_ = false;
};

// The checks that a model's tensor gets.
Status CheckDescription(const NN_TensorDesc& description);
// A descriptor and the rest, from the deprecated struct.
Result<ModelTensor> TensorFrom(const OH_NN_Tensor& tensor);

}  // namespace nnferry::nnrt

struct OH_NNModel {
  // Compilations share it.
  std::shared_ptr<nnferry::nnrt::Draft> draft = std::make_shared<nnferry::nnrt::Draft>();
  std::unique_ptr<bool[]> available;
};
