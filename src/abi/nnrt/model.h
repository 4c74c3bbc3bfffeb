#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/buffer.h"
#include "neural_network_runtime/neural_network_runtime_type.h"

// What NNRT's descriptors and models hold, whether a client gave it to us or we give it to a
// vendor. The two structs that are not in our namespace are those that the C API's handles point
// to.

struct NN_TensorDesc {
  std::string name;
  OH_NN_DataType data_type = OH_NN_UNKNOWN;
  OH_NN_Format format = OH_NN_FORMAT_NONE;
  std::vector<int32_t> shape;  // -1 is a length that is not known. A scalar may have no shape.
};

struct NN_QuantParam {
  std::vector<double> scales;
  std::vector<int32_t> zero_points;
  std::vector<uint32_t> bits;
};

namespace nnferry::nnrt {

inline constexpr uint32_t kQuantizationBits = 8;
// Of the inputs, and of the outputs, of a model or an operation.
inline constexpr size_t kMaxOperands = 200;

struct ModelTensor {
  NN_TensorDesc description;
  NN_QuantParam quantization;
  OH_NN_TensorType tag = OH_NN_TENSOR;
  Buffer data;
};

using TensorIndices = std::vector<uint32_t>;

struct Operation {
  OH_NN_OperationType type;
  TensorIndices parameters;
  TensorIndices inputs;
  TensorIndices outputs;
};

struct Model {
  std::vector<ModelTensor> tensors;
  std::vector<Operation> operations;
  TensorIndices inputs;
  TensorIndices outputs;
};

}  // namespace nnferry::nnrt
