#include <android/NeuralNetworksExtensions.h>

#include <cmath>

#include "nnapi/fixture.h"

namespace nnferry::test {
namespace {

using ModelTest = NnapiTest;
using testing::HasSubstr;

TEST_F(ModelTest, RefusesBadOperandTypesAndAddsNone) {
  AddOperands();
  const uint32_t one = 1;
  const uint32_t huge[] = {1 << 16, 1 << 14};
  const ANeuralNetworksOperandType types[] = {
      {-1},
      {ANEURALNETWORKS_INT32, 1, &one},
      {ANEURALNETWORKS_TENSOR_FLOAT32, 1, nullptr},
      {ANEURALNETWORKS_TENSOR_FLOAT32, 0, &one},
      {ANEURALNETWORKS_TENSOR_FLOAT32, 2, huge},
      {ANEURALNETWORKS_TENSOR_FLOAT32, 1, &one, 0.5F},
      {ANEURALNETWORKS_TENSOR_QUANT8_ASYMM, 1, &one, 0},
      {ANEURALNETWORKS_TENSOR_QUANT8_ASYMM, 1, &one, NAN},
      {ANEURALNETWORKS_TENSOR_QUANT8_ASYMM, 1, &one, 1, 256},
      {ANEURALNETWORKS_TENSOR_QUANT8_ASYMM_SIGNED, 1, &one, 1, 128},
      {ANEURALNETWORKS_TENSOR_QUANT16_SYMM, 1, &one, 1, 1},
      {ANEURALNETWORKS_TENSOR_QUANT16_ASYMM, 1, &one, 1, -1},
  };
  for (const auto& type : types)
    EXPECT_EQ(ANeuralNetworksModel_addOperand(model, &type), kBadData) << &type - types;
  Describe();
}

TEST_F(ModelTest, RefusedCallsChangeNothing) {
  AddOperands();
  const float scale = 1;
  const ANeuralNetworksSymmPerChannelQuantParams channels{0, 1, &scale};
  EXPECT_EQ(ANeuralNetworksModel_setOperandValue(model, kBias, x.data(), kBytes - 4), kBadData);
  EXPECT_EQ(ANeuralNetworksModel_setOperandValue(model, 4, x.data(), kBytes), kBadData);
  EXPECT_EQ(ANeuralNetworksModel_setOperandValue(model, -1, x.data(), kBytes), kBadData);
  EXPECT_EQ(ANeuralNetworksModel_setOperandValue(model, kBias, nullptr, kBytes), kNull);
  EXPECT_EQ(ANeuralNetworksModel_setOperandSymmPerChannelQuantParams(model, kBias, &channels),
            kBadData);
  EXPECT_EQ(ANeuralNetworksModel_setOperandValueFromModel(model, kBias, model), kBadState);
  EXPECT_EQ(AddOperation({kX, 9, kActivation}, kSum), kBadData);
  EXPECT_EQ(AddOperation({kX, kBias}, kSum), kBadData);
  EXPECT_EQ(Identify(kX, kX), kBadData);
  EXPECT_EQ(Identify(kX, kBias), kBadData);
  EXPECT_EQ(Identify(kX, 9), kBadData);
  EXPECT_EQ(ANeuralNetworksCompilation_create(model, compilation.Reset()), kBadState);
  EXPECT_EQ(compilation, nullptr);
  Describe();
  EXPECT_EQ(ANeuralNetworksModel_finish(model), kBadState);
  EXPECT_EQ(ANeuralNetworksModel_setOperandValue(model, kBias, x.data(), kBytes), kBadState);
  EXPECT_EQ(ANeuralNetworksModel_relaxComputationFloat32toFloat16(model, true), kBadState);
  CreateExecution();
  ASSERT_EQ(ANeuralNetworksExecution_compute(execution), kOk);
  EXPECT_EQ(sum, expected);
}

TEST_F(ModelTest, FinishNamesWhatIsWrongWithTheGraph) {
  constexpr uint32_t kExtra = 4;
  struct Case {
    std::vector<std::array<uint32_t, 2>> additions;  // What each adds to the bias, and writes.
    const char* reason;
  };
  const Case cases[] = {
      {{}, "no operations"},
      {{{kX, kSum}}, "operand 4 is no input or constant, and no operation writes it"},
      {{{kX, kSum}, {kX, kExtra}, {kX, kSum}}, "operation 2 (ADD) writes operand 3, which already"},
      {{{kX, kSum}, {kSum, kX}}, "writes operand 0, which already"},
      {{{kExtra, kSum}, {kSum, kExtra}}, "cycle"},
  };
  for (const Case& c : cases) {
    AddOperands();
    const ANeuralNetworksOperandType type = VectorType();
    ASSERT_EQ(ANeuralNetworksModel_addOperand(model, &type), kOk);
    for (const auto& [from, to] : c.additions)
      ASSERT_EQ(AddOperation({from, kBias, kActivation}, to), kOk);
    ASSERT_EQ(Identify(kX, kSum), kOk);
    testing::internal::CaptureStderr();
    EXPECT_EQ(ANeuralNetworksModel_finish(model), kBadData);
    EXPECT_THAT(testing::internal::GetCapturedStderr(), HasSubstr(c.reason));
    EXPECT_EQ(ANeuralNetworksModel_addOperand(model, &type), kBadState);
    EXPECT_EQ(ANeuralNetworksCompilation_create(model, compilation.Reset()), kBadState);
  }
}

TEST_F(ModelTest, OperationsMayComeInAnyOrderAndValuesAreKeptOnceFinished) {
  constexpr uint32_t kMiddle = 4;
  AddOperands();
  Vector values = Ramp(50, 0.5F);
  const ANeuralNetworksOperandType type = VectorType();
  ASSERT_EQ(ANeuralNetworksModel_addOperand(model, &type), kOk);
  ASSERT_EQ(ANeuralNetworksModel_setOperandValue(model, kBias, values.data(), kBytes), kOk);
  ASSERT_EQ(AddOperation({kMiddle, kBias, kActivation}, kSum), kOk);
  ASSERT_EQ(AddOperation({kX, kBias, kActivation}, kMiddle), kOk);
  ASSERT_EQ(Identify(kX, kSum), kOk);
  ASSERT_EQ(ANeuralNetworksModel_finish(model), kOk);
  values = {};
  CreateExecution();
  ASSERT_EQ(ANeuralNetworksExecution_compute(execution), kOk);
  EXPECT_EQ(sum, expected);
}

TEST_F(ModelTest, DevicesDescribeThemselvesAndCheckTheirLists) {
  Describe();
  const ANeuralNetworksDevice* devices[] = {DeviceNamed("cpu"), DeviceNamed("nnapi-reference")};
  for (const ANeuralNetworksDevice* device : devices) {
    int32_t type = 0;
    int64_t level = 0;
    const char* version = nullptr;
    ASSERT_EQ(ANeuralNetworksDevice_getType(device, &type), kOk);
    ASSERT_EQ(ANeuralNetworksDevice_getFeatureLevel(device, &level), kOk);
    ASSERT_EQ(ANeuralNetworksDevice_getVersion(device, &version), kOk);
    EXPECT_EQ(type, ANEURALNETWORKS_DEVICE_CPU);
    EXPECT_EQ(level, ANeuralNetworks_getRuntimeFeatureLevel());
    EXPECT_THAT(version, HasSubstr("nnferry"));
  }
  bool supported = false;
  EXPECT_EQ(ANeuralNetworksModel_getSupportedOperationsForDevices(model, devices, 2, &supported),
            kOk);
  EXPECT_TRUE(supported);
  EXPECT_EQ(ANeuralNetworksCompilation_createForDevices(model, devices, 0, compilation.Reset()),
            kBadData);
  devices[1] = devices[0];
  EXPECT_EQ(ANeuralNetworksCompilation_createForDevices(model, devices, 2, compilation.Reset()),
            kBadData);
  devices[1] = nullptr;
  EXPECT_EQ(ANeuralNetworksCompilation_createForDevices(model, devices, 2, compilation.Reset()),
            kNull);
}

TEST_F(ModelTest, CompilationSettingsComeBeforeFinish) {
  Describe();
  uint32_t bytes = 0;
  ASSERT_EQ(ANeuralNetworksCompilation_create(model, compilation.Reset()), kOk);
  EXPECT_EQ(ANeuralNetworksCompilation_setPreference(compilation, 3), kBadData);
  EXPECT_EQ(ANeuralNetworksCompilation_setPreference(compilation, ANEURALNETWORKS_PREFER_LOW_POWER),
            kOk);
  EXPECT_EQ(ANeuralNetworksCompilation_setPriority(compilation, 0), kBadData);
  EXPECT_EQ(ANeuralNetworksCompilation_setPriority(compilation, ANEURALNETWORKS_PRIORITY_DEFAULT),
            kOk);
  EXPECT_EQ(ANeuralNetworksCompilation_setTimeout(compilation, 1), kBadData);
  EXPECT_EQ(ANeuralNetworksCompilation_getPreferredMemoryAlignmentForInput(compilation, 0, &bytes),
            kBadState);
  EXPECT_EQ(ANeuralNetworksExecution_create(compilation, execution.Reset()), kBadState);
  ASSERT_EQ(ANeuralNetworksCompilation_finish(compilation), kOk);
  EXPECT_EQ(ANeuralNetworksCompilation_finish(compilation), kBadState);
  EXPECT_EQ(ANeuralNetworksCompilation_setPreference(compilation, 0), kBadState);
  EXPECT_EQ(ANeuralNetworksCompilation_getPreferredMemoryPaddingForOutput(compilation, 1, &bytes),
            kBadData);
  EXPECT_EQ(ANeuralNetworksCompilation_getPreferredMemoryAlignmentForOutput(compilation, 0, &bytes),
            kOk);
  EXPECT_EQ(bytes, 64);
}

TEST_F(ModelTest, ACompilationThatMissesItsDeadlineCanBeTriedAgain) {
  Describe();
  const ANeuralNetworksDevice* cpu = DeviceNamed("cpu");
  ASSERT_EQ(ANeuralNetworksCompilation_createForDevices(model, &cpu, 1, compilation.Reset()), kOk);
  ASSERT_EQ(ANeuralNetworksCompilation_setTimeout(compilation, 1), kOk);
  EXPECT_EQ(ANeuralNetworksCompilation_finish(compilation),
            ANEURALNETWORKS_MISSED_DEADLINE_TRANSIENT);
  ASSERT_EQ(ANeuralNetworksCompilation_setTimeout(compilation, UINT64_MAX), kOk);
  EXPECT_EQ(ANeuralNetworksCompilation_finish(compilation), kOk);
}

TEST_F(ModelTest, ThereAreNoExtensions) {
  AddOperands();
  bool supported = true;
  int32_t type = 0;
  EXPECT_EQ(ANeuralNetworksDevice_getExtensionSupport(DeviceNamed("cpu"), "a.b", &supported), kOk);
  EXPECT_FALSE(supported);
  EXPECT_EQ(ANeuralNetworksModel_getExtensionOperandType(model, "a.b", 0, &type), kBadData);
  EXPECT_EQ(ANeuralNetworksModel_getExtensionOperationType(model, "a.b", 0, &type), kBadData);
  EXPECT_EQ(ANeuralNetworksModel_setOperandExtensionData(model, kX, &type, 4), kBadData);
}

}  // namespace
}  // namespace nnferry::test
