#pragma once

#include <memory>
#include <vector>

#include "base/buffer.h"
#include "frontends/nnapi/outcome.h"
#include "frontends/nnapi/signature.h"

namespace nnferry::nnapi {

class Memory;
class Model;
struct Rule;

struct Operand {
  enum class Source { kOperation, kInput, kConstant, kOmitted, kModel };

  OperandType type;
  Source source = Source::kOperation;
  Buffer value;
  bool is_borrowed = false;  // The value is the caller's until the model is finished.
  bool is_output = false;
  std::shared_ptr<const Model> model;
};

struct Operation {
  std::string label;  // "operation 3 (CONV_2D)"
  const Rule* rule;
  std::vector<uint32_t> inputs;
  std::vector<uint32_t> outputs;
  std::vector<Role> roles;
};

// A model as the program describes it. Once finished it is valid, and never changes.
class Model : public std::enable_shared_from_this<Model> {
 public:
  using Handle = ANeuralNetworksModel;

  Outcome AddOperand(const ANeuralNetworksOperandType& type);
  Outcome SetChannels(int32_t index, const ANeuralNetworksSymmPerChannelQuantParams& params);
  Outcome SetValue(int32_t index, const void* buffer, size_t length);
  Outcome SetValueFromMemory(int32_t index, const Memory& memory, size_t offset, size_t length);
  Outcome SetValueFromModel(int32_t index, const Model& value);
  Outcome AddOperation(int32_t code, uint32_t input_count, const uint32_t& inputs,
                       uint32_t output_count, const uint32_t& outputs);
  Outcome Identify(uint32_t input_count, const uint32_t& inputs, uint32_t output_count,
                   const uint32_t& outputs);
  Outcome Relax(bool allow);
  Outcome Finish();

  Outcome CheckFinished() const;
  Outcome CheckUnfinished() const;

  const Operand& operator[](uint32_t index) const { return operands_[index]; }
  size_t operand_count() const { return operands_.size(); }
  // In the order in which they were added, and in one in which they can run.
  const std::vector<Operation>& operations() const { return operations_; }
  const std::vector<size_t>& run_order() const { return run_order_; }
  const std::vector<uint32_t>& inputs() const { return inputs_; }
  const std::vector<uint32_t>& outputs() const { return outputs_; }
  bool is_relaxed() const { return relaxed_; }

  std::vector<const OperandType*> TypesOf(std::span<const uint32_t> indices) const;

 private:
  // Android's tests require that a model which fails to finish cannot be changed either.
  enum class State { kOpen, kFinished, kFailed };

  Status CheckIndex(uint32_t index) const;
  Outcome CheckCanTakeValue(int32_t index) const;
  Status CheckValueSize(uint32_t index, size_t length) const;
  Result<std::vector<uint32_t>> ReadIndices(uint32_t count, const uint32_t* indices) const;
  Status CheckOperands() const;

  std::vector<Operand> operands_;
  std::vector<Operation> operations_;
  std::vector<size_t> run_order_;
  std::vector<uint32_t> inputs_;
  std::vector<uint32_t> outputs_;
  int64_t nesting_ = 0;
  bool relaxed_ = false;
  State state_ = State::kOpen;
};

}  // namespace nnferry::nnapi
