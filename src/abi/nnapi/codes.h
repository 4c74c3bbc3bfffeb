#pragma once

#include <string>

#include "android/NeuralNetworksTypes.h"
#include "graph/tensor.h"
#include "ops/arithmetic.h"

// What NNAPI's numbers mean, for the front end and for the device that drives a vendor's library.
namespace nnferry::nnapi {

// Android accepts these from programs, for the sake of old drivers. No device here runs them.
inline constexpr int32_t kOemScalar = 10000;
inline constexpr int32_t kOemTensor = 10001;
inline constexpr int32_t kOemOperation = 10000;

struct OperandInfo {
  enum class Scaling { kNone, kIgnored, kSymmetric, kAsymmetric, kPerChannel };

  int32_t code;
  std::string_view name;  // Without "ANEURALNETWORKS_".
  DataType data_type;
  bool is_tensor;
  Scaling scaling;
};

// Null for an unknown code.
const OperandInfo* FindOperand(int32_t code);

// By FuseCode.
inline constexpr Clamp kFusedClamps[] = {{}, {.min = 0}, {-1, 1}, {0, 6}};

// "BAD_DATA", or the number if it is no ResultCode.
std::string NameOfResult(int code);

}  // namespace nnferry::nnapi
