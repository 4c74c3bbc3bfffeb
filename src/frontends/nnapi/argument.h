#pragma once

#include "frontends/common/execution_pool.h"
#include "frontends/nnapi/memory.h"

namespace nnferry::nnapi {

// Where an execution finds one input, or leaves one output.
class Argument {
 public:
  // `given` may fill in what the model leaves unknown. With `padded`, the bytes may be too many.
  static Result<Argument> InBuffer(const Port& port, const ANeuralNetworksOperandType* given,
                                   std::span<std::byte> bytes, bool padded);
  static Result<Argument> InMemory(const Port& port, const ANeuralNetworksOperandType* given,
                                   const Memory& memory, size_t offset, size_t length, bool padded);

  bool is_omitted() const { return !memory_ && bytes_.empty(); }
  const OperandType& type() const { return type_; }

  // These two come before each run.
  Result<InputBuffer> AsInput() const;
  OutputBuffer AsOutput() const;
  // After a run: that the output has the dimensions that were promised.
  Status CheckResult(const OutputBuffer& output) const;
  // After a run. `output` is null if it failed.
  void Record(const OutputBuffer* output) const;

 private:
  explicit Argument(OperandType type) : type_(std::move(type)) {}

  static Result<Argument> Typed(const Port& port, const ANeuralNetworksOperandType* given);
  Status Take(Side side, std::span<std::byte> bytes, bool padded);
  Memory::Value* value() const { return memory_ ? memory_->value() : nullptr; }

  OperandType type_;
  Shape shape_;  // Of an input.
  std::span<std::byte> bytes_;
  std::shared_ptr<const Memory> memory_;
};

}  // namespace nnferry::nnapi
