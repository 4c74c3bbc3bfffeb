#pragma once

#include <optional>
#include <span>

#include "abi/nnrt/parameters.h"

namespace nnferry::nnrt {

// What a parameter's tensor must hold. NNRT converts nothing, so the type is exact.
struct ParameterForm {
  OH_NN_DataType type;
  size_t count = 1;                 // 0 allows any.
  std::optional<int64_t> greatest;  // Of a mode, which is numbered from 0.
  bool is_matrix = false;           // It is [2, 2].
};

struct ParameterRule {
  OH_NN_OperationType operation;
  OH_NN_TensorType tag;
  std::string_view name;
  Role role;
  ParameterForm form;
};

// One for each tag.
std::span<const ParameterRule> ParameterRules();

}  // namespace nnferry::nnrt
