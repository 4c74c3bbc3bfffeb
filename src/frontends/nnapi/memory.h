#pragma once

#include <memory>
#include <optional>

#include "base/shared_memory.h"
#include "frontends/nnapi/operand.h"
#include "frontends/nnapi/outcome.h"

namespace nnferry::nnapi {

class Compilation;

enum class Side { kInput, kOutput };

// One input or output of a compilation.
struct Port {
  std::shared_ptr<const Compilation> compilation;
  Side side;
  uint32_t index;

  bool operator==(const Port&) const = default;
};

// What a memory will be used as.
class MemoryDescription {
 public:
  using Handle = ANeuralNetworksMemoryDesc;

  Outcome AddRole(const Port& port, float frequency);
  Outcome SetDimensions(uint32_t rank, const uint32_t* dimensions);
  Outcome Finish();

 private:
  friend class Memory;

  Outcome CheckUnfinished() const;
  Status Refine(std::optional<OperandType> type, const Dims& dims);

  std::vector<Port> roles_;
  std::optional<OperandType> type_;
  Dims dims_;
  bool finished_ = false;
};

// A mapped file, or the value of one operand. The API passes it as const even to write to it.
class Memory : public std::enable_shared_from_this<Memory> {
 public:
  using Handle = ANeuralNetworksMemory;

  // The value in a memory made from a description.
  struct Value {
    std::vector<Port> roles;
    OperandType type;  // With the dimensions of the description.
    Dims dims;         // Of what it holds now.
    Storage storage;
    bool is_initialised = false;
  };

  Outcome Map(size_t size, int protection, int descriptor, size_t offset);
  Outcome Allocate(const MemoryDescription& description);
  Outcome CopyTo(const Memory& target) const;

  // Null for a mapped file.
  Value* value() const { return value_.get(); }
  // A range of a mapped file, for a use that needs this protection.
  Result<std::span<std::byte>> Range(size_t offset, size_t length, int protection) const;
  // Likewise, and it keeps the mapping alive.
  Result<Buffer> Constant(size_t offset, size_t length) const;

 private:
  Status Receive(const Memory& source) const;

  Mapping mapping_;
  int protection_ = 0;
  std::unique_ptr<Value> value_;
};

}  // namespace nnferry::nnapi
