/* NNRT: building models. Link with -lneural_network_runtime, which has the core calls too. */

#ifndef NNFERRY_NEURAL_NETWORK_RUNTIME_H
#define NNFERRY_NEURAL_NETWORK_RUNTIME_H

#include "neural_network_runtime/neural_network_core.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Holds three lists of one length: 1, or the number of channels. Each number of bits is 8. */
NN_QuantParam* OH_NNQuantParam_Create(void);
OH_NN_ReturnCode OH_NNQuantParam_SetScales(NN_QuantParam* quantParams, const double* scales,
                                           size_t quantCount);
OH_NN_ReturnCode OH_NNQuantParam_SetZeroPoints(NN_QuantParam* quantParams,
                                               const int32_t* zeroPoints, size_t quantCount);
OH_NN_ReturnCode OH_NNQuantParam_SetNumBits(NN_QuantParam* quantParams, const uint32_t* numBits,
                                            size_t quantCount);
OH_NN_ReturnCode OH_NNQuantParam_Destroy(NN_QuantParam** quantParams);

OH_NNModel* OH_NNModel_Construct(void);

/* Tensors are numbered from 0, in the order in which they are added. */
OH_NN_ReturnCode OH_NNModel_AddTensorToModel(OH_NNModel* model, const NN_TensorDesc* tensorDesc);

/* Makes the tensor a constant, with a copy of the data. */
OH_NN_ReturnCode OH_NNModel_SetTensorData(OH_NNModel* model, uint32_t index, const void* dataBuffer,
                                          size_t length);
OH_NN_ReturnCode OH_NNModel_SetTensorQuantParams(OH_NNModel* model, uint32_t index,
                                                 NN_QuantParam* quantParam);
OH_NN_ReturnCode OH_NNModel_SetTensorType(OH_NNModel* model, uint32_t index,
                                          OH_NN_TensorType tensorType);

/* The parameters, in any order, must already have their types and data. */
OH_NN_ReturnCode OH_NNModel_AddOperation(OH_NNModel* model, OH_NN_OperationType op,
                                         const OH_NN_UInt32Array* paramIndices,
                                         const OH_NN_UInt32Array* inputIndices,
                                         const OH_NN_UInt32Array* outputIndices);
OH_NN_ReturnCode OH_NNModel_SpecifyInputsAndOutputs(OH_NNModel* model,
                                                    const OH_NN_UInt32Array* inputIndices,
                                                    const OH_NN_UInt32Array* outputIndices);
OH_NN_ReturnCode OH_NNModel_Finish(OH_NNModel* model);
void OH_NNModel_Destroy(OH_NNModel** model);

/* For a finished model. The list lasts until the next such call, or the end of the model. */
OH_NN_ReturnCode OH_NNModel_GetAvailableOperations(OH_NNModel* model, size_t deviceID,
                                                   const bool** isSupported, uint32_t* opCount);

/* API level 11 deprecated the ten calls from here on. */
OH_NN_ReturnCode OH_NNModel_AddTensor(OH_NNModel* model, const OH_NN_Tensor* tensor);

/* Copies the data. */
OH_NN_ReturnCode OH_NNExecutor_SetInput(OH_NNExecutor* executor, uint32_t inputIndex,
                                        const OH_NN_Tensor* tensor, const void* dataBuffer,
                                        size_t length);
OH_NN_ReturnCode OH_NNExecutor_SetOutput(OH_NNExecutor* executor, uint32_t outputIndex,
                                         void* dataBuffer, size_t length);
OH_NN_ReturnCode OH_NNExecutor_Run(OH_NNExecutor* executor);
OH_NN_Memory* OH_NNExecutor_AllocateInputMemory(OH_NNExecutor* executor, uint32_t inputIndex,
                                                size_t length);
OH_NN_Memory* OH_NNExecutor_AllocateOutputMemory(OH_NNExecutor* executor, uint32_t outputIndex,
                                                 size_t length);
void OH_NNExecutor_DestroyInputMemory(OH_NNExecutor* executor, uint32_t inputIndex,
                                      OH_NN_Memory** memory);
void OH_NNExecutor_DestroyOutputMemory(OH_NNExecutor* executor, uint32_t outputIndex,
                                       OH_NN_Memory** memory);

/* These two use the memory in place, in each later run. */
OH_NN_ReturnCode OH_NNExecutor_SetInputWithMemory(OH_NNExecutor* executor, uint32_t inputIndex,
                                                  const OH_NN_Tensor* tensor,
                                                  const OH_NN_Memory* memory);
OH_NN_ReturnCode OH_NNExecutor_SetOutputWithMemory(OH_NNExecutor* executor, uint32_t outputIndex,
                                                   const OH_NN_Memory* memory);

#ifdef __cplusplus
}
#endif

#endif
