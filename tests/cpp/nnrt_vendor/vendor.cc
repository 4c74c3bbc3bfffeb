// A vendor's NNRT library, for one thread. Its devices are "host", a processor, and "npu", which
// has no TANH and no float16. Our own library does the work. Each call that says something of a
// model is appended to the file that NNRT_VENDOR_LOG names.

#include <cstdlib>
#include <fstream>
#include <map>
#include <set>
#include <vector>

#include "api/nnrt.h"

namespace {

constexpr size_t kHost = 0x1234'5678'9abc;
constexpr size_t kNpu = 0xffff'0000'0001;
constexpr size_t kIds[] = {kHost, kNpu};

const nnferry::nnrt::Functions& Ours() { return nnferry::NnrtFunctions(); }

std::map<const OH_NNModel*, std::vector<OH_NN_OperationType>> operations;
std::set<const OH_NNCompilation*> in_float16;

// One line of the log, whose words are streamed in.
class Line {
 public:
  explicit Line(const char* call) : file_(std::getenv("NNRT_VENDOR_LOG"), std::ios::app) {
    file_ << call;
  }
  ~Line() { file_ << '\n'; }

  template <typename T>
  Line& operator<<(const T& word) {
    file_ << ' ' << word;
    return *this;
  }
  template <typename T>
  Line& List(const T* values, size_t count) {
    file_ << " [";
    for (size_t i = 0; i < count; ++i) file_ << (i > 0 ? "," : "") << +values[i];
    file_ << ']';
    return *this;
  }

 private:
  std::ofstream file_;
};

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the header's are NNRT's.
extern "C" {

NNFERRY_API OH_NN_ReturnCode OH_NNDevice_GetAllDevicesID(const size_t** ids, uint32_t* count) {
  *ids = kIds;
  *count = std::size(kIds);
  return OH_NN_SUCCESS;
}

NNFERRY_API OH_NN_ReturnCode OH_NNDevice_GetName(size_t id, const char** name) {
  *name = id == kNpu ? "npu" : "host";
  return OH_NN_SUCCESS;
}

NNFERRY_API OH_NN_ReturnCode OH_NNDevice_GetType(size_t id, OH_NN_DeviceType* type) {
  *type = id == kNpu ? OH_NN_ACCELERATOR : OH_NN_CPU;
  return OH_NN_SUCCESS;
}

NNFERRY_API OH_NNModel* OH_NNModel_Construct() {
  OH_NNModel* model = Ours().Model_Construct();
  operations[model].clear();
  const Line line("model");
  return model;
}

NNFERRY_API OH_NN_ReturnCode OH_NNModel_AddTensorToModel(OH_NNModel* model,
                                                         const NN_TensorDesc* description) {
  OH_NN_DataType type{};
  int32_t* shape = nullptr;
  size_t rank = 0;
  Ours().TensorDesc_GetDataType(description, &type);
  Ours().TensorDesc_GetShape(description, &shape, &rank);
  (Line("tensor") << type).List(shape, rank);
  return Ours().Model_AddTensorToModel(model, description);
}

NNFERRY_API OH_NN_ReturnCode OH_NNModel_SetTensorType(OH_NNModel* model, uint32_t index,
                                                      OH_NN_TensorType tag) {
  Line("tag") << index << tag;
  return Ours().Model_SetTensorType(model, index, tag);
}

NNFERRY_API OH_NN_ReturnCode OH_NNModel_SetTensorData(OH_NNModel* model, uint32_t index,
                                                      const void* data, size_t size) {
  (Line("data") << index).List(static_cast<const uint8_t*>(data), size);
  return Ours().Model_SetTensorData(model, index, data, size);
}

NNFERRY_API OH_NN_ReturnCode OH_NNQuantParam_SetScales(NN_QuantParam* quantization,
                                                       const double* scales, size_t count) {
  Line("scales").List(scales, count);
  return Ours().QuantParam_SetScales(quantization, scales, count);
}

NNFERRY_API OH_NN_ReturnCode OH_NNModel_AddOperation(OH_NNModel* model, OH_NN_OperationType type,
                                                     const OH_NN_UInt32Array* parameters,
                                                     const OH_NN_UInt32Array* inputs,
                                                     const OH_NN_UInt32Array* outputs) {
  operations[model].push_back(type);
  (Line("operation") << type)
      .List(parameters->data, parameters->size)
      .List(inputs->data, inputs->size);
  return Ours().Model_AddOperation(model, type, parameters, inputs, outputs);
}

NNFERRY_API OH_NN_ReturnCode OH_NNModel_GetAvailableOperations(OH_NNModel* model, size_t id,
                                                               const bool** available,
                                                               uint32_t* count) {
  const OH_NN_ReturnCode code = Ours().Model_GetAvailableOperations(model, 0, available, count);
  for (size_t i = 0; code == OH_NN_SUCCESS && id == kNpu && i < *count; ++i) {
    if (operations[model][i] == OH_NN_OPS_TANH) const_cast<bool*>(*available)[i] = false;
  }
  return code;
}

NNFERRY_API OH_NN_ReturnCode OH_NNCompilation_SetDevice(OH_NNCompilation* compilation, size_t id) {
  Line("device") << (id == kNpu ? "npu" : "host");
  return Ours().Compilation_SetDevice(compilation, 1);
}

NNFERRY_API OH_NN_ReturnCode OH_NNCompilation_SetPerformanceMode(OH_NNCompilation* /*compilation*/,
                                                                 OH_NN_PerformanceMode mode) {
  Line("performance") << mode;
  return OH_NN_SUCCESS;
}

NNFERRY_API OH_NN_ReturnCode OH_NNCompilation_SetPriority(OH_NNCompilation* /*compilation*/,
                                                          OH_NN_Priority priority) {
  Line("priority") << priority;
  return OH_NN_SUCCESS;
}

NNFERRY_API OH_NN_ReturnCode OH_NNCompilation_SetCache(OH_NNCompilation* compilation,
                                                       const char* path, uint32_t version) {
  Line("cache") << path;
  return Ours().Compilation_SetCache(compilation, path, version);
}

NNFERRY_API OH_NN_ReturnCode OH_NNCompilation_EnableFloat16(OH_NNCompilation* compilation,
                                                            bool enable) {
  in_float16.erase(compilation);
  if (enable) in_float16.insert(compilation);
  return OH_NN_SUCCESS;
}

NNFERRY_API OH_NN_ReturnCode OH_NNCompilation_Build(OH_NNCompilation* compilation) {
  return in_float16.contains(compilation) ? OH_NN_OPERATION_FORBIDDEN
                                          : Ours().Compilation_Build(compilation);
}

NNFERRY_API NN_Tensor* OH_NNTensor_Create(size_t id, NN_TensorDesc* description) {
  Line("memory") << (id == kNpu ? "npu" : "host");
  return Ours().Tensor_Create(0, description);
}

}  // extern "C"
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
