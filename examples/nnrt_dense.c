/* Builds y = relu(x * weights' + bias) with NNRT, and runs it on the first device. */

#include <neural_network_runtime/neural_network_runtime.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The library has already written the reason to standard error. */
#define CHECK(call)                                  \
  do {                                               \
    if ((call) != OH_NN_SUCCESS) exit(EXIT_FAILURE); \
  } while (0)

enum { kInput, kWeights, kBias, kActivation, kOutput };

static void add_tensor(OH_NNModel* model, OH_NN_DataType type, const int32_t* shape, size_t rank) {
  NN_TensorDesc* description = OH_NNTensorDesc_Create();
  CHECK(OH_NNTensorDesc_SetDataType(description, type));
  CHECK(OH_NNTensorDesc_SetShape(description, shape, rank));
  CHECK(OH_NNModel_AddTensorToModel(model, description));
  CHECK(OH_NNTensorDesc_Destroy(&description));
}

static OH_NNModel* build_model(void) {
  const float weights[3][2] = {{1, 0}, {0, -1}, {0.5F, 0.5F}};
  const float bias[3] = {0, 0, 10};
  const int8_t relu = OH_NN_FUSED_RELU;

  OH_NNModel* model = OH_NNModel_Construct();
  add_tensor(model, OH_NN_FLOAT32, (int32_t[]){1, 2}, 2);
  add_tensor(model, OH_NN_FLOAT32, (int32_t[]){3, 2}, 2);
  add_tensor(model, OH_NN_FLOAT32, (int32_t[]){3}, 1);
  add_tensor(model, OH_NN_INT8, (int32_t[]){1}, 1);
  add_tensor(model, OH_NN_FLOAT32, (int32_t[]){1, 3}, 2);
  CHECK(OH_NNModel_SetTensorData(model, kWeights, weights, sizeof weights));
  CHECK(OH_NNModel_SetTensorData(model, kBias, bias, sizeof bias));
  CHECK(OH_NNModel_SetTensorData(model, kActivation, &relu, sizeof relu));
  CHECK(OH_NNModel_SetTensorType(model, kActivation, OH_NN_FULL_CONNECTION_ACTIVATIONTYPE));

  const OH_NN_UInt32Array parameters = {(uint32_t[]){kActivation}, 1};
  const OH_NN_UInt32Array operands = {(uint32_t[]){kInput, kWeights, kBias}, 3};
  const OH_NN_UInt32Array inputs = {(uint32_t[]){kInput}, 1};
  const OH_NN_UInt32Array outputs = {(uint32_t[]){kOutput}, 1};
  CHECK(
      OH_NNModel_AddOperation(model, OH_NN_OPS_FULL_CONNECTION, &parameters, &operands, &outputs));
  CHECK(OH_NNModel_SpecifyInputsAndOutputs(model, &inputs, &outputs));
  CHECK(OH_NNModel_Finish(model));
  return model;
}

static NN_Tensor* make_tensor(NN_TensorDesc* description) {
  NN_Tensor* tensor = OH_NNTensor_Create(0, description);
  CHECK(OH_NNTensorDesc_Destroy(&description));
  if (tensor == NULL) exit(EXIT_FAILURE);
  return tensor;
}

int main(void) {
  OH_NNModel* model = build_model();
  OH_NNCompilation* compilation = OH_NNCompilation_Construct(model);
  CHECK(OH_NNCompilation_Build(compilation));
  OH_NNExecutor* executor = OH_NNExecutor_Construct(compilation);
  OH_NNCompilation_Destroy(&compilation);
  OH_NNModel_Destroy(&model);

  NN_Tensor* input = make_tensor(OH_NNExecutor_CreateInputTensorDesc(executor, 0));
  NN_Tensor* output = make_tensor(OH_NNExecutor_CreateOutputTensorDesc(executor, 0));
  const float x[2] = {3, 4};
  memcpy(OH_NNTensor_GetDataBuffer(input), x, sizeof x);
  CHECK(OH_NNExecutor_RunSync(executor, &input, 1, &output, 1));
  const float* y = OH_NNTensor_GetDataBuffer(output);
  printf("%g %g %g\n", y[0], y[1], y[2]);

  CHECK(OH_NNTensor_Destroy(&input));
  CHECK(OH_NNTensor_Destroy(&output));
  OH_NNExecutor_Destroy(&executor);
  return EXIT_SUCCESS;
}
