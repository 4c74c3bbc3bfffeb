#include "abi/nnrt/operations.h"

#include <algorithm>
#include <cstring>

#include <fmt/format.h>

#include "abi/nnrt/types.h"

namespace nnferry::nnrt {
namespace {

struct Count {
  size_t least;
  size_t most;
};

constexpr Count kOne{1, 1};
constexpr Count kTwo{2, 2};
constexpr Count kThree{3, 3};

struct OperationRule {
  std::string_view name;
  Count inputs = kOne;
  Count outputs = kOne;
};

// In the order of OH_NN_OperationType, which begins at 1.
constexpr OperationRule kRules[kOperationCount] = {
    {"ADD", kTwo},
    {"AVG_POOL"},
    {"BATCH_NORM", {5, 5}},
    {"BATCH_TO_SPACE_ND"},
    {"BIAS_ADD", kTwo},
    {"CAST", kTwo},
    {"CONCAT", {2, kMaxOperands}},
    {"CONV2D", kThree},
    {"CONV2D_TRANSPOSE", kThree},
    {"DEPTHWISE_CONV2D_NATIVE", kThree},
    {"DIV", kTwo},
    {"ELTWISE", kTwo},
    {"EXPAND_DIMS", kTwo},
    {"FILL", kTwo},
    {"FULL_CONNECTION", {2, 3}},
    {"GATHER", kThree},
    {"HSWISH"},
    {"LESS_EQUAL", kTwo},
    {"MATMUL", kTwo},
    {"MAXIMUM", kTwo},
    {"MAX_POOL"},
    {"MUL", kTwo},
    {"ONE_HOT", {4, 4}},
    {"PAD", kTwo},
    {"POW", kTwo},
    {"SCALE", kThree},
    {"SHAPE"},
    {"SIGMOID"},
    {"SLICE", kThree},
    {"SOFTMAX"},
    {"SPACE_TO_BATCH_ND"},
    {"SPLIT", kOne, {1, kMaxOperands}},
    {"SQRT"},
    {"SQUARED_DIFFERENCE", kTwo},
    {"SQUEEZE"},
    {"STACK", {2, kMaxOperands}},
    {"STRIDED_SLICE", {4, 4}},
    {"SUB", kTwo},
    {"TANH"},
    {"TILE", kTwo},
    {"TRANSPOSE", kTwo},
    {"REDUCE_MEAN", kTwo},
    {"RESIZE_BILINEAR"},
    {"RSQRT"},
    {"RESHAPE", kTwo},
    {"PRELU", kTwo},
    {"RELU"},
    {"RELU6"},
    {"LAYER_NORM", kThree},
    {"REDUCE_PROD", kTwo},
    {"REDUCE_ALL", kTwo},
    {"QUANT_DTYPE_CAST"},
    {"TOP_K", kTwo, kTwo},
    {"ARG_MAX"},
    {"UNSQUEEZE"},
    {"GELU"},
    {"UNSTACK", kOne, {1, kMaxOperands}},
    {"ABS"},
    {"ERF"},
    {"EXP"},
    {"LESS", kTwo},
    {"SELECT", kThree},
    {"SQUARE"},
    {"FLATTEN"},
    {"DEPTH_TO_SPACE"},
    {"RANGE"},
    {"INSTANCE_NORM", kThree},
    {"CONSTANT_OF_SHAPE"},
    {"BROADCAST_TO"},
    {"EQUAL", kTwo},
    {"GREATER", kTwo},
    {"NOT_EQUAL", kTwo},
    {"GREATER_EQUAL", kTwo},
    {"LEAKY_RELU"},
    {"LSTM", {6, 6}, kThree},
    {"CLIP"},
    {"ALL", kTwo},
    {"ASSERT", kTwo},
    {"COS"},
    {"LOG"},
    {"LOGICAL_AND", kTwo},
    {"LOGICAL_NOT"},
    {"MOD", kTwo},
    {"NEG"},
    {"RECIPROCAL"},
    {"SIN"},
    {"WHERE", kThree},
    {"SPARSE_TO_DENSE", kThree},
    {"LOGICAL_OR", kTwo},
    {"CEIL"},
    {"CROP", kTwo},
    {"DETECTION_POST_PROCESS", kThree, {4, 4}},
    {"FLOOR"},
    {"L2_NORMALIZE"},
    {"LOG_SOFTMAX"},
    {"LRN"},
    {"MINIMUM", kTwo},
    {"RANK"},
    {"REDUCE_MAX", kTwo},
    {"REDUCE_MIN", kTwo},
    {"REDUCE_SUM", kTwo},
    {"ROUND"},
    {"SCATTER_ND", kThree},
    {"SPACE_TO_DEPTH"},
    {"SWISH"},
    {"REDUCE_L2", kTwo},
    {"HARD_SIGMOID"},
    {"GATHER_ND", kTwo},
};

Status CheckCount(std::string_view what, size_t count, Count allowed) {
  if (count >= allowed.least && count <= allowed.most) return {};
  if (allowed.least == allowed.most) {
    return Invalid("it has {} {}, not {}", count, what, allowed.most);
  }
  return Invalid("it has {} {}, not {} to {}", count, what, allowed.least, allowed.most);
}

const std::vector<int32_t>& InputShape(const Model& model, const Operation& operation, int input) {
  return model.tensors[operation.inputs[input]].description.shape;
}

Status CheckLayerNorm(const Model& model, const Operation& operation, int64_t axis) {
  const std::vector<int32_t>& shape = InputShape(model, operation, 0);
  if (axis < 1 || axis >= std::ssize(shape)) {
    return Invalid("the first axis to normalise is {}, outside [1, {})", axis, shape.size());
  }
  const std::vector<int32_t> normalised(shape.begin() + axis, shape.end());
  if (InputShape(model, operation, 1) == normalised &&
      InputShape(model, operation, 2) == normalised) {
    return {};
  }
  return Invalid("gamma and beta must be [{}]", fmt::join(normalised, ", "));
}

// The few rules that concern one operation alone.
Status CheckParticulars(const Model& model, const Operation& operation, const Parameters& given) {
  switch (operation.type) {
    case OH_NN_OPS_DEPTHWISE_CONV2D_NATIVE:
      if (InputShape(model, operation, 0).size() != 4) return Invalid("the image must have rank 4");
      [[fallthrough]];
    case OH_NN_OPS_CONV2D:
    case OH_NN_OPS_CONV2D_TRANSPOSE:
      if (InputShape(model, operation, 1).size() != 4)
        return Invalid("the weights must have rank 4");
      return {};
    case OH_NN_OPS_CAST:
      if (!model.tensors[operation.inputs[1]].data) return Invalid("the type must be a constant");
      return {};
    case OH_NN_OPS_FULL_CONNECTION:
      if (given.Has(Role::kAxis) && given.Int(Role::kUseAxis, 1) == 0) {
        return Invalid("it has an AXIS, but USE_AXIS is false");
      }
      return {};
    case OH_NN_OPS_LAYER_NORM:
      return CheckLayerNorm(model, operation, given.Int(Role::kAxis, 1));
    default:
      return {};
  }
}

Result<Parameters> CheckKnownOperation(const Model& model, const Operation& operation) {
  const OperationRule& rule = kRules[operation.type - 1];
  NNF_TRY(CheckCount("inputs", operation.inputs.size(), rule.inputs));
  NNF_TRY(CheckCount("outputs", operation.outputs.size(), rule.outputs));
  NNF_TRY(CheckOperands(model, operation.inputs, operation.outputs));
  Parameters parameters = NNF_TRY(ReadParameters(model, operation));
  NNF_TRY(CheckParticulars(model, operation, parameters));
  return parameters;
}

}  // namespace

std::string_view NameOf(OH_NN_OperationType type) { return kRules[type - 1].name; }

Status CheckOperands(const Model& model, const TensorIndices& inputs,
                     const TensorIndices& outputs) {
  NNF_TRY(CheckCount("inputs", inputs.size(), {1, kMaxOperands}));
  NNF_TRY(CheckCount("outputs", outputs.size(), {1, kMaxOperands}));
  for (const TensorIndices* list : {&inputs, &outputs}) {
    for (const uint32_t index : *list) {
      if (index >= model.tensors.size()) return Invalid("there is no tensor {}", index);
      if (model.tensors[index].tag != OH_NN_TENSOR) {
        return Invalid("tensor {} is a parameter, not an OH_NN_TENSOR", index);
      }
    }
  }
  const auto both =
      std::find_first_of(inputs.begin(), inputs.end(), outputs.begin(), outputs.end());
  if (both != inputs.end()) return Invalid("tensor {} is both an input and an output", *both);
  return {};
}

Result<Parameters> CheckOperation(const Model& model, const Operation& operation) {
  const auto code = static_cast<int>(operation.type);
  if (code < 1 || code > kOperationCount) return Invalid("{} is not an operation", code);
  Result<Parameters> parameters = CheckKnownOperation(model, operation);
  if (!parameters) return Within(NameOf(operation.type), parameters.error());
  return parameters;
}

}  // namespace nnferry::nnrt
