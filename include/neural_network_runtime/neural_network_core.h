/* NNRT: compilations, tensors, executors and devices. Link with -lneural_network_core. */

#ifndef NNFERRY_NEURAL_NETWORK_CORE_H
#define NNFERRY_NEURAL_NETWORK_CORE_H

#include "neural_network_runtime/neural_network_runtime_type.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The model must be finished, and still exist, when the compilation is built. */
OH_NNCompilation* OH_NNCompilation_Construct(const OH_NNModel* model);

/* An offline model is in a vendor's own format, so building either of these two fails. */
OH_NNCompilation* OH_NNCompilation_ConstructWithOfflineModelFile(const char* modelPath);
OH_NNCompilation* OH_NNCompilation_ConstructWithOfflineModelBuffer(const void* modelBuffer,
                                                                   size_t modelSize);

/* Takes its model from SetCache or ImportCacheFromBuffer. */
OH_NNCompilation* OH_NNCompilation_ConstructForCache(void);

/* Writes to `buffer`. If that is too short, `*modelSize` still tells the length needed. */
OH_NN_ReturnCode OH_NNCompilation_ExportCacheToBuffer(OH_NNCompilation* compilation,
                                                      const void* buffer, size_t length,
                                                      size_t* modelSize);

/* The buffer must last until the compilation is built. */
OH_NN_ReturnCode OH_NNCompilation_ImportCacheFromBuffer(OH_NNCompilation* compilation,
                                                        const void* buffer, size_t modelSize);
OH_NN_ReturnCode OH_NNCompilation_AddExtensionConfig(OH_NNCompilation* compilation,
                                                     const char* configName,
                                                     const void* configValue,
                                                     size_t configValueSize);

/* Here and elsewhere, device 0 is the first in the list. */
OH_NN_ReturnCode OH_NNCompilation_SetDevice(OH_NNCompilation* compilation, size_t deviceID);

/* The folder must exist. A cache of an earlier version is replaced. */
OH_NN_ReturnCode OH_NNCompilation_SetCache(OH_NNCompilation* compilation, const char* cachePath,
                                           uint32_t version);
OH_NN_ReturnCode OH_NNCompilation_SetPerformanceMode(OH_NNCompilation* compilation,
                                                     OH_NN_PerformanceMode performanceMode);
OH_NN_ReturnCode OH_NNCompilation_SetPriority(OH_NNCompilation* compilation,
                                              OH_NN_Priority priority);
OH_NN_ReturnCode OH_NNCompilation_EnableFloat16(OH_NNCompilation* compilation, bool enableFloat16);
OH_NN_ReturnCode OH_NNCompilation_Build(OH_NNCompilation* compilation);

/* Each Destroy takes the address of a handle, and sets the handle to null. */
void OH_NNCompilation_Destroy(OH_NNCompilation** compilation);

/* Where a call returns a pointer through an argument, that pointer must begin as null. */
NN_TensorDesc* OH_NNTensorDesc_Create(void);
OH_NN_ReturnCode OH_NNTensorDesc_Destroy(NN_TensorDesc** tensorDesc);
OH_NN_ReturnCode OH_NNTensorDesc_SetName(NN_TensorDesc* tensorDesc, const char* name);
OH_NN_ReturnCode OH_NNTensorDesc_GetName(const NN_TensorDesc* tensorDesc, const char** name);
OH_NN_ReturnCode OH_NNTensorDesc_SetDataType(NN_TensorDesc* tensorDesc, OH_NN_DataType dataType);
OH_NN_ReturnCode OH_NNTensorDesc_GetDataType(const NN_TensorDesc* tensorDesc,
                                             OH_NN_DataType* dataType);

/* The rank is 1 to 10. A dimension of -1 is not known yet. */
OH_NN_ReturnCode OH_NNTensorDesc_SetShape(NN_TensorDesc* tensorDesc, const int32_t* shape,
                                          size_t shapeLength);
OH_NN_ReturnCode OH_NNTensorDesc_GetShape(const NN_TensorDesc* tensorDesc, int32_t** shape,
                                          size_t* shapeLength);
OH_NN_ReturnCode OH_NNTensorDesc_SetFormat(NN_TensorDesc* tensorDesc, OH_NN_Format format);
OH_NN_ReturnCode OH_NNTensorDesc_GetFormat(const NN_TensorDesc* tensorDesc, OH_NN_Format* format);

/* With an unknown dimension the count is 0, and the result is OH_NN_DYNAMIC_SHAPE. */
OH_NN_ReturnCode OH_NNTensorDesc_GetElementCount(const NN_TensorDesc* tensorDesc,
                                                 size_t* elementCount);

/* With an unknown dimension the size is 0. */
OH_NN_ReturnCode OH_NNTensorDesc_GetByteSize(const NN_TensorDesc* tensorDesc, size_t* byteSize);

/* A tensor is a copy of a descriptor, and shared memory. */
NN_Tensor* OH_NNTensor_Create(size_t deviceID, NN_TensorDesc* tensorDesc);
NN_Tensor* OH_NNTensor_CreateWithSize(size_t deviceID, NN_TensorDesc* tensorDesc, size_t size);

/* The data is in bytes [offset, size) of the file. The descriptor stays the caller's. */
NN_Tensor* OH_NNTensor_CreateWithFd(size_t deviceID, NN_TensorDesc* tensorDesc, int fd, size_t size,
                                    size_t offset);
OH_NN_ReturnCode OH_NNTensor_Destroy(NN_Tensor** tensor);

/* The tensor owns the result. Change its shape to use the tensor with another. */
NN_TensorDesc* OH_NNTensor_GetTensorDesc(const NN_Tensor* tensor);
void* OH_NNTensor_GetDataBuffer(const NN_Tensor* tensor);
OH_NN_ReturnCode OH_NNTensor_GetFd(const NN_Tensor* tensor, int* fd);
OH_NN_ReturnCode OH_NNTensor_GetSize(const NN_Tensor* tensor, size_t* size);
OH_NN_ReturnCode OH_NNTensor_GetOffset(const NN_Tensor* tensor, size_t* offset);

/* The executor may outlive the compilation and the model. */
OH_NNExecutor* OH_NNExecutor_Construct(OH_NNCompilation* compilation);

/* The shape that the last run gave, and before that the declared one. */
OH_NN_ReturnCode OH_NNExecutor_GetOutputShape(OH_NNExecutor* executor, uint32_t outputIndex,
                                              int32_t** shape, uint32_t* shapeLength);
void OH_NNExecutor_Destroy(OH_NNExecutor** executor);
OH_NN_ReturnCode OH_NNExecutor_GetInputCount(const OH_NNExecutor* executor, size_t* inputCount);
OH_NN_ReturnCode OH_NNExecutor_GetOutputCount(const OH_NNExecutor* executor, size_t* outputCount);

/* The caller destroys the results of these two. */
NN_TensorDesc* OH_NNExecutor_CreateInputTensorDesc(const OH_NNExecutor* executor, size_t index);
NN_TensorDesc* OH_NNExecutor_CreateOutputTensorDesc(const OH_NNExecutor* executor, size_t index);
OH_NN_ReturnCode OH_NNExecutor_GetInputDimRange(const OH_NNExecutor* executor, size_t index,
                                                size_t** minInputDims, size_t** maxInputDims,
                                                size_t* shapeLength);
OH_NN_ReturnCode OH_NNExecutor_SetOnRunDone(OH_NNExecutor* executor, NN_OnRunDone onRunDone);
OH_NN_ReturnCode OH_NNExecutor_SetOnServiceDied(OH_NNExecutor* executor,
                                                NN_OnServiceDied onServiceDied);

/* Sets the shapes of the output tensors' descriptors. */
OH_NN_ReturnCode OH_NNExecutor_RunSync(OH_NNExecutor* executor, NN_Tensor* inputTensor[],
                                       size_t inputCount, NN_Tensor* outputTensor[],
                                       size_t outputCount);

/* Queues a run. The tensors must last until its NN_OnRunDone. The timeout is in milliseconds. */
OH_NN_ReturnCode OH_NNExecutor_RunAsync(OH_NNExecutor* executor, NN_Tensor* inputTensor[],
                                        size_t inputCount, NN_Tensor* outputTensor[],
                                        size_t outputCount, int32_t timeout, void* userData);

/* The list and the names last as long as the process. */
OH_NN_ReturnCode OH_NNDevice_GetAllDevicesID(const size_t** allDevicesID, uint32_t* deviceCount);
OH_NN_ReturnCode OH_NNDevice_GetName(size_t deviceID, const char** name);
OH_NN_ReturnCode OH_NNDevice_GetType(size_t deviceID, OH_NN_DeviceType* deviceType);

#ifdef __cplusplus
}
#endif

#endif
