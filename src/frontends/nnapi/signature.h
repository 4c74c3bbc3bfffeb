#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "frontends/nnapi/operand.h"

namespace nnferry::nnapi {

// A set of OperandCodes.
using TypeSet = uint32_t;
inline constexpr TypeSet kFloats =
    1U << ANEURALNETWORKS_TENSOR_FLOAT32 | 1U << ANEURALNETWORKS_TENSOR_FLOAT16;
inline constexpr TypeSet kUnsigned = 1U << ANEURALNETWORKS_TENSOR_QUANT8_ASYMM;
inline constexpr TypeSet kSigned = 1U << ANEURALNETWORKS_TENSOR_QUANT8_ASYMM_SIGNED;
inline constexpr TypeSet kInts = 1U << ANEURALNETWORKS_TENSOR_INT32;
inline constexpr TypeSet kBools = 1U << ANEURALNETWORKS_TENSOR_BOOL8;
inline constexpr TypeSet kSymmetric8 = 1U << ANEURALNETWORKS_TENSOR_QUANT8_SYMM;
inline constexpr TypeSet kChannels = 1U << ANEURALNETWORKS_TENSOR_QUANT8_SYMM_PER_CHANNEL;
inline constexpr TypeSet kSymmetric16 = 1U << ANEURALNETWORKS_TENSOR_QUANT16_SYMM;
inline constexpr TypeSet kUnsigned16 = 1U << ANEURALNETWORKS_TENSOR_QUANT16_ASYMM;
inline constexpr TypeSet kBytes = kUnsigned | kSigned;
inline constexpr TypeSet kReals = kFloats | kBytes;
inline constexpr TypeSet kNumbers = kReals | kInts;
inline constexpr TypeSet kTensors =
    kNumbers | kBools | kSymmetric8 | kChannels | kSymmetric16 | kUnsigned16;

inline constexpr int kAnyRank = INT32_MAX;

// The operands that an operation takes, as "inputs > outputs" with a letter for each:
//
//   T  a tensor of one of `types`, the same wherever it occurs
//   U  likewise, of one of `other_types`
//   I  INT32    B  BOOL    F  FLOAT16 if T is half precision, else FLOAT32
//   i  TENSOR_INT32    b  TENSOR_BOOL8    u  QUANT8_ASYMM    y  QUANT8_SYMM    h  QUANT16_SYMM
//
// These are T where T is a float, and otherwise:
//
//   W  T or per channel    C  TENSOR_INT32    R  QUANT16_ASYMM    A  QUANT16_SYMM
//
// V is a scalar value of T: F or INT32. After a letter, ? lets the operand be omitted, and *
// repeats it. The list may end at a semicolon, and | parts alternatives.
struct Signature {
  std::string_view pattern;
  TypeSet types;
  // Of the inputs that are T.
  int max_rank = kAnyRank;
  TypeSet other_types = 0;
};

// What an input is to its operation.
struct Role {
  bool is_optional;
  bool is_parameter;  // A scalar that steers the lowering.
  bool is_list;       // A TENSOR_INT32 that is not T: axes, sizes or indices.
};

using OperandTypes = std::span<const OperandType* const>;

// The roles of the inputs, or what is wrong with the operands.
Result<std::vector<Role>> Match(const Signature& signature, OperandTypes inputs,
                                OperandTypes outputs);

}  // namespace nnferry::nnapi
