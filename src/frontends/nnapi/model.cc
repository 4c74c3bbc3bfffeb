#include "frontends/nnapi/model.h"

#include <algorithm>
#include <functional>

#include "frontends/nnapi/memory.h"
#include "frontends/nnapi/rules.h"
#include "graph/sort.h"
#include "ops/control_flow.h"

namespace nnferry::nnapi {
namespace {

using Source = Operand::Source;

constexpr const char* kHasFailed = "the model failed to finish, and can only be freed";

void Assign(Operand& operand, Source source, Buffer value = {}) {
  operand = {std::move(operand.type), source, std::move(value)};
}

}  // namespace

Outcome Model::CheckFinished() const {
  if (state_ == State::kFinished) return {};
  return BadState(state_ == State::kOpen ? "the model is not finished" : kHasFailed);
}

Outcome Model::CheckUnfinished() const {
  if (state_ == State::kOpen) return {};
  return BadState(state_ == State::kFinished ? "the model is already finished" : kHasFailed);
}

Status Model::CheckIndex(uint32_t index) const {
  if (index < operands_.size()) return {};
  return Invalid("there is no operand {}; the model has {}", static_cast<int32_t>(index),
                 operands_.size());
}

Outcome Model::CheckCanTakeValue(int32_t index) const {
  NNF_TRY(CheckUnfinished());
  NNF_TRY(CheckIndex(index));
  if (operands_[index].source != Source::kInput && !operands_[index].is_output) return {};
  return Invalid("operand {} is an input or output of the model, so it cannot have a value", index);
}

Status Model::CheckValueSize(uint32_t index, size_t length) const {
  const OperandType& type = operands_[index].type;
  const std::optional<size_t> bytes = type.byte_size();
  if (!bytes || type.code() == ANEURALNETWORKS_MODEL) {
    return Invalid("operand {} is {}, which has no known size", index, type.ToString());
  }
  if (*bytes == length || type.code() == kOemScalar) return {};
  return Invalid("operand {} is {}, which takes {} bytes, not {}", index, type.ToString(), *bytes,
                 length);
}

Result<std::vector<uint32_t>> Model::ReadIndices(uint32_t count, const uint32_t* indices) const {
  for (const uint32_t index : std::span(indices, count)) NNF_TRY(CheckIndex(index));
  return std::vector(indices, indices + count);
}

std::vector<const OperandType*> Model::TypesOf(std::span<const uint32_t> indices) const {
  std::vector<const OperandType*> types;
  for (const uint32_t index : indices) types.push_back(&operands_[index].type);
  return types;
}

Outcome Model::AddOperand(const ANeuralNetworksOperandType& type) {
  NNF_TRY(CheckUnfinished());
  operands_.push_back({NNF_TRY(OperandType::From(type))});
  return {};
}

Outcome Model::SetChannels(int32_t index, const ANeuralNetworksSymmPerChannelQuantParams& params) {
  NNF_TRY(CheckUnfinished());
  NNF_TRY(CheckIndex(index));
  NNF_TRY(operands_[index].type.SetChannels(params));
  return {};
}

Outcome Model::SetValue(int32_t index, const void* buffer, size_t length) {
  if (buffer == nullptr) NNF_TRY(CheckBuffer(buffer, length));
  NNF_TRY(CheckCanTakeValue(index));
  if (buffer == nullptr) {
    Assign(operands_[index], Source::kOmitted);
    return {};
  }
  NNF_TRY(CheckValueSize(index, length));
  const std::span bytes(static_cast<const std::byte*>(buffer), length);
  const bool borrows = length > ANEURALNETWORKS_MAX_SIZE_OF_IMMEDIATELY_COPIED_VALUES;
  Assign(operands_[index], Source::kConstant,
         borrows ? Buffer::Borrow(bytes) : Buffer::Copy(bytes));
  operands_[index].is_borrowed = borrows;
  return {};
}

Outcome Model::SetValueFromMemory(int32_t index, const Memory& memory, size_t offset,
                                  size_t length) {
  NNF_TRY(CheckCanTakeValue(index));
  NNF_TRY(CheckValueSize(index, length));
  Assign(operands_[index], Source::kConstant, NNF_TRY(memory.Constant(offset, length)));
  return {};
}

Outcome Model::SetValueFromModel(int32_t index, const Model& value) {
  NNF_TRY(value.CheckFinished());
  NNF_TRY(CheckCanTakeValue(index));
  Operand& operand = operands_[index];
  if (operand.type.code() != ANEURALNETWORKS_MODEL) {
    return Invalid("operand {} is {}, not MODEL", index, operand.type.ToString());
  }
  if (value.nesting_ >= kMaxNesting) return Invalid("models nest more than {} deep", kMaxNesting);
  Assign(operand, Source::kModel);
  operand.model = value.shared_from_this();
  nesting_ = std::max(nesting_, value.nesting_ + 1);
  return {};
}

Outcome Model::AddOperation(int32_t code, uint32_t input_count, const uint32_t& inputs,
                            uint32_t output_count, const uint32_t& outputs) {
  NNF_TRY(CheckUnfinished());
  const Rule* rule = FindRule(code);
  if (rule == nullptr) return Invalid("{} is not an operation type", code);
  Operation operation{fmt::format("operation {} ({})", operations_.size(), rule->name), rule};
  const Status status = [&]() -> Status {
    operation.inputs = NNF_TRY(ReadIndices(input_count, &inputs));
    operation.outputs = NNF_TRY(ReadIndices(output_count, &outputs));
    operation.roles = NNF_TRY(CheckOperation(*this, operation));
    return {};
  }();
  if (!status) return Within(operation.label, status.error());
  operations_.push_back(std::move(operation));
  return {};
}

Outcome Model::Identify(uint32_t input_count, const uint32_t& inputs, uint32_t output_count,
                        const uint32_t& outputs) {
  NNF_TRY(CheckUnfinished());
  std::vector<uint32_t> new_inputs = NNF_TRY(ReadIndices(input_count, &inputs));
  std::vector<uint32_t> new_outputs = NNF_TRY(ReadIndices(output_count, &outputs));
  if (input_count == 0 || output_count == 0) return Invalid("a model needs an input and an output");
  std::vector<bool> listed(operands_.size());
  for (const std::vector<uint32_t>* list : {&new_inputs, &new_outputs}) {
    for (const uint32_t index : *list) {
      const Operand& operand = operands_[index];
      if (listed[index] || operand.source != Source::kOperation || operand.is_output) {
        return Invalid("operand {} is already an input, an output or a constant", index);
      }
      listed[index] = true;
    }
  }
  for (const uint32_t index : inputs_) operands_[index].source = Source::kOperation;
  for (const uint32_t index : outputs_) operands_[index].is_output = false;
  inputs_ = std::move(new_inputs);
  outputs_ = std::move(new_outputs);
  for (const uint32_t index : inputs_) operands_[index].source = Source::kInput;
  for (const uint32_t index : outputs_) operands_[index].is_output = true;
  return {};
}

Outcome Model::Relax(bool allow) {
  NNF_TRY(CheckUnfinished());
  relaxed_ = allow;
  return {};
}

// Values and scales may have been set since the operations were added.
Status Model::CheckOperands() const {
  std::vector<bool> written(operands_.size());
  for (const Operation& operation : operations_) {
    if (const auto roles = CheckOperation(*this, operation); !roles) {
      return Within(operation.label, roles.error());
    }
    for (const uint32_t index : operation.outputs) {
      if (written[index] || operands_[index].source != Source::kOperation) {
        return Invalid("{} writes operand {}, which already has a value", operation.label, index);
      }
      written[index] = true;
    }
  }
  for (size_t index = 0; index < operands_.size(); ++index) {
    const OperandType& type = operands_[index].type;
    if (operands_[index].source == Source::kOperation && !written[index]) {
      return Invalid("operand {} is no input or constant, and no operation writes it", index);
    }
    if (type.info->scaling == OperandInfo::Scaling::kPerChannel && type.channels.scales.empty()) {
      return Invalid("operand {} is per channel, but has been given no scales", index);
    }
    if (type.code() == ANEURALNETWORKS_TENSOR_INT32 && type.zero_point != 0) {
      return Invalid("operand {} is TENSOR_INT32, which needs the zero point 0", index);
    }
  }
  return {};
}

Outcome Model::Finish() {
  NNF_TRY(CheckUnfinished());
  state_ = State::kFailed;
  if (operations_.empty()) return Invalid("the model has no operations");
  NNF_TRY(CheckOperands());
  run_order_ = NNF_TRY(RunOrder(operations_, operands_.size()));
  // Android copies the caller's values here, and programs have come to rely on that.
  for (Operand& operand : operands_) {
    const auto address = reinterpret_cast<uintptr_t>(operand.value.data());
    if (operand.is_borrowed || address % SizeOf(operand.type.info->data_type) != 0) {
      Assign(operand, Source::kConstant, Buffer::Copy(operand.value.bytes()));
    }
  }
  state_ = State::kFinished;
  return {};
}

}  // namespace nnferry::nnapi
