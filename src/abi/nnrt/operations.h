#pragma once

#include <string_view>

#include "abi/nnrt/parameters.h"

namespace nnferry::nnrt {

inline constexpr int kOperationCount = OH_NN_OPS_GATHER_ND;

// "CONV2D". The type must be valid.
std::string_view NameOf(OH_NN_OperationType type);

// That each index names one of the model's tensors, that they are all data, and that none is on
// both sides.
Status CheckOperands(const Model& model, const TensorIndices& inputs, const TensorIndices& outputs);

// Makes the checks of OH_NNModel_AddOperation, and gives the operation's parameters.
Result<Parameters> CheckOperation(const Model& model, const Operation& operation);

}  // namespace nnferry::nnrt
