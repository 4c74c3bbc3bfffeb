#include "nnapi/fixture.h"

namespace nnferry::test {

NnapiTest::Vector NnapiTest::Ramp(float first, float step) {
  Vector values;
  for (float& value : values) value = std::exchange(first, first + step);
  return values;
}

ANeuralNetworksOperandType NnapiTest::VectorType(const uint32_t& length) {
  return {ANEURALNETWORKS_TENSOR_FLOAT32, 1, &length};
}

const ANeuralNetworksDevice* NnapiTest::DeviceNamed(std::string_view name) {
  ANeuralNetworksDevice* device = nullptr;
  const char* own = "";
  for (uint32_t i = 0; own != name && ANeuralNetworks_getDevice(i, &device) == kOk; ++i) {
    ANeuralNetworksDevice_getName(device, &own);
  }
  return own == name ? device : nullptr;
}

void NnapiTest::AddOperands(uint32_t length) {
  const ANeuralNetworksOperandType types[] = {
      VectorType(length), VectorType(), {ANEURALNETWORKS_INT32}, VectorType(length)};
  const int32_t none = ANEURALNETWORKS_FUSED_NONE;
  ASSERT_EQ(ANeuralNetworksModel_create(model.Reset()), kOk);
  for (const auto& type : types) ASSERT_EQ(ANeuralNetworksModel_addOperand(model, &type), kOk);
  ASSERT_EQ(ANeuralNetworksModel_setOperandValue(model, kBias, bias.data(), kBytes), kOk);
  ASSERT_EQ(ANeuralNetworksModel_setOperandValue(model, kActivation, &none, sizeof(none)), kOk);
}

int NnapiTest::AddOperation(const std::vector<uint32_t>& inputs, uint32_t output) {
  return ANeuralNetworksModel_addOperation(model, ANEURALNETWORKS_ADD, inputs.size(), inputs.data(),
                                           1, &output);
}

int NnapiTest::Identify(uint32_t input, uint32_t output) {
  return ANeuralNetworksModel_identifyInputsAndOutputs(model, 1, &input, 1, &output);
}

void NnapiTest::Describe(uint32_t length) {
  if (model == nullptr) AddOperands(length);
  ASSERT_EQ(AddOperation({kX, kBias, kActivation}, kSum), kOk);
  ASSERT_EQ(Identify(kX, kSum), kOk);
  ASSERT_EQ(ANeuralNetworksModel_finish(model), kOk);
}

void NnapiTest::Compile(bool for_one_device) {
  if (model == nullptr) Describe();
  const ANeuralNetworksDevice* cpu = for_one_device ? DeviceNamed("cpu") : nullptr;
  ASSERT_EQ(for_one_device
                ? ANeuralNetworksCompilation_createForDevices(model, &cpu, 1, compilation.Reset())
                : ANeuralNetworksCompilation_create(model, compilation.Reset()),
            kOk);
  ASSERT_EQ(ANeuralNetworksCompilation_finish(compilation), kOk);
}

void NnapiTest::CreateExecution() {
  if (compilation == nullptr) Compile();
  const ANeuralNetworksOperandType type = VectorType();
  ASSERT_EQ(ANeuralNetworksExecution_create(compilation, execution.Reset()), kOk);
  ASSERT_EQ(ANeuralNetworksExecution_setInput(execution, 0, &type, x.data(), kBytes), kOk);
  ASSERT_EQ(ANeuralNetworksExecution_setOutput(execution, 0, nullptr, sum.data(), kBytes), kOk);
}

}  // namespace nnferry::test
