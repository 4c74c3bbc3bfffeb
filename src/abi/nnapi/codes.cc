#include "abi/nnapi/codes.h"

namespace nnferry::nnapi {

const OperandInfo* FindOperand(int32_t code) {
  using Scaling = OperandInfo::Scaling;
#define NNFERRY_CODE(name) ANEURALNETWORKS_##name, #name
  static constexpr OperandInfo kOperands[] = {
      {NNFERRY_CODE(FLOAT32), DataType::kFloat32, false},
      {NNFERRY_CODE(INT32), DataType::kInt32, false},
      {NNFERRY_CODE(UINT32), DataType::kInt32, false},
      {NNFERRY_CODE(TENSOR_FLOAT32), DataType::kFloat32, true},
      {NNFERRY_CODE(TENSOR_INT32), DataType::kInt32, true, Scaling::kIgnored},
      {NNFERRY_CODE(TENSOR_QUANT8_ASYMM), DataType::kUint8, true, Scaling::kAsymmetric},
      {NNFERRY_CODE(BOOL), DataType::kBool, false},
      {NNFERRY_CODE(TENSOR_QUANT16_SYMM), DataType::kInt16, true, Scaling::kSymmetric},
      {NNFERRY_CODE(TENSOR_FLOAT16), DataType::kFloat16, true},
      {NNFERRY_CODE(TENSOR_BOOL8), DataType::kBool, true},
      {NNFERRY_CODE(FLOAT16), DataType::kFloat16, false},
      {NNFERRY_CODE(TENSOR_QUANT8_SYMM_PER_CHANNEL), DataType::kInt8, true, Scaling::kPerChannel},
      {NNFERRY_CODE(TENSOR_QUANT16_ASYMM), DataType::kUint16, true, Scaling::kAsymmetric},
      {NNFERRY_CODE(TENSOR_QUANT8_SYMM), DataType::kInt8, true, Scaling::kSymmetric},
      {NNFERRY_CODE(TENSOR_QUANT8_ASYMM_SIGNED), DataType::kInt8, true, Scaling::kAsymmetric},
      {NNFERRY_CODE(MODEL), DataType::kUint8, false},
      {kOemScalar, "OEM_SCALAR", DataType::kUint8, false, Scaling::kIgnored},
      {kOemTensor, "TENSOR_OEM_BYTE", DataType::kUint8, true, Scaling::kIgnored},
  };
#undef NNFERRY_CODE
  for (const OperandInfo& operand : kOperands) {
    if (operand.code == code) return &operand;
  }
  return nullptr;
}

std::string NameOfResult(int code) {
  constexpr const char* kNames[] = {"NO_ERROR",
                                    "OUT_OF_MEMORY",
                                    "INCOMPLETE",
                                    "UNEXPECTED_NULL",
                                    "BAD_DATA",
                                    "OP_FAILED",
                                    "BAD_STATE",
                                    "UNMAPPABLE",
                                    "OUTPUT_INSUFFICIENT_SIZE",
                                    "UNAVAILABLE_DEVICE",
                                    "MISSED_DEADLINE_TRANSIENT",
                                    "MISSED_DEADLINE_PERSISTENT",
                                    "RESOURCE_EXHAUSTED_TRANSIENT",
                                    "RESOURCE_EXHAUSTED_PERSISTENT",
                                    "DEAD_OBJECT"};
  return code >= 0 && code < std::ssize(kNames) ? kNames[code] : std::to_string(code);
}

}  // namespace nnferry::nnapi
