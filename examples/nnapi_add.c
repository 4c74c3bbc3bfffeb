/* Computes max(0, x + bias) through Android's Neural Networks API, with x in shared memory.
 *
 *   cc nnapi_add.c -I include -L build/lib -lneuralnetworks -Wl,-rpath,$PWD/build/lib */

#include <android/NeuralNetworks.h>
#include <android/sharedmem.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { kLength = 4 };
enum { kX, kBias, kActivation, kSum }; /* Operands are numbered as they are added. */

/* The library has already logged the reason. */
static void check(int code) {
  if (code != ANEURALNETWORKS_NO_ERROR) exit(code);
}

static ANeuralNetworksModel* build_model(void) {
  const uint32_t dimensions[] = {kLength};
  const ANeuralNetworksOperandType vector = {ANEURALNETWORKS_TENSOR_FLOAT32, 1, dimensions, 0, 0};
  const ANeuralNetworksOperandType integer = {ANEURALNETWORKS_INT32, 0, NULL, 0, 0};
  const float bias[kLength] = {10, -10, 0.5F, 0};
  const int32_t activation = ANEURALNETWORKS_FUSED_RELU;
  const uint32_t operands[] = {kX, kBias, kActivation};
  const uint32_t input = kX;
  const uint32_t output = kSum;

  ANeuralNetworksModel* model = NULL;
  check(ANeuralNetworksModel_create(&model));
  check(ANeuralNetworksModel_addOperand(model, &vector));
  check(ANeuralNetworksModel_addOperand(model, &vector));
  check(ANeuralNetworksModel_addOperand(model, &integer));
  check(ANeuralNetworksModel_addOperand(model, &vector));
  check(ANeuralNetworksModel_setOperandValue(model, kBias, bias, sizeof bias));
  check(ANeuralNetworksModel_setOperandValue(model, kActivation, &activation, sizeof activation));
  check(ANeuralNetworksModel_addOperation(model, ANEURALNETWORKS_ADD, 3, operands, 1, &output));
  check(ANeuralNetworksModel_identifyInputsAndOutputs(model, 1, &input, 1, &output));
  check(ANeuralNetworksModel_finish(model));
  return model;
}

int main(void) {
  const float x[kLength] = {1, 2, 3, 4};
  float sum[kLength];

  const int file = ASharedMemory_create("x", sizeof x);
  if (write(file, x, sizeof x) != sizeof x) return EXIT_FAILURE;
  ANeuralNetworksMemory* memory = NULL;
  check(ANeuralNetworksMemory_createFromFd(sizeof x, PROT_READ, file, 0, &memory));
  close(file);

  ANeuralNetworksModel* model = build_model();
  ANeuralNetworksCompilation* compilation = NULL;
  check(ANeuralNetworksCompilation_create(model, &compilation));
  check(ANeuralNetworksCompilation_finish(compilation));

  ANeuralNetworksExecution* execution = NULL;
  check(ANeuralNetworksExecution_create(compilation, &execution));
  check(ANeuralNetworksExecution_setInputFromMemory(execution, 0, NULL, memory, 0, sizeof x));
  check(ANeuralNetworksExecution_setOutput(execution, 0, NULL, sum, sizeof sum));
  check(ANeuralNetworksExecution_compute(execution));
  printf("%g %g %g %g\n", sum[0], sum[1], sum[2], sum[3]);

  ANeuralNetworksExecution_free(execution);
  ANeuralNetworksCompilation_free(compilation);
  ANeuralNetworksModel_free(model);
  ANeuralNetworksMemory_free(memory);
  return EXIT_SUCCESS;
}
