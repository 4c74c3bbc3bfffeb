#include "frontends/nnapi/argument.h"

#include <sys/mman.h>

#include <algorithm>

#include "frontends/nnapi/compilation.h"

namespace nnferry::nnapi {
namespace {

Status CheckSpecified(const OperandType& type) {
  if (type.is_specified()) return {};
  return Invalid("an input needs all its dimensions, but is {}", type.ToString());
}

}  // namespace

Result<Argument> Argument::Typed(const Port& port, const ANeuralNetworksOperandType* given) {
  const OperandType& declared = *NNF_TRY(port.compilation->TypeOf(port.side, port.index));
  if (given == nullptr) return Argument(declared);
  OperandType type = NNF_TRY(OperandType::From(*given));
  type.channels = declared.channels;
  if (!type.HasElementsOf(declared)) {
    return Invalid("the model has {} with the scale {} and zero point {}, not {} with {} and {}",
                   declared.info->name, declared.scale, declared.zero_point, type.info->name,
                   type.scale, type.zero_point);
  }
  if (NNF_TRY(Combine(declared.dims, type.dims)) != type.dims) {
    return Invalid("{} leaves out dimensions of the model's {}", type.ToString(),
                   declared.ToString());
  }
  return Argument(std::move(type));
}

Status Argument::Take(Side side, std::span<std::byte> bytes, bool padded) {
  if (side == Side::kInput) {
    NNF_TRY(CheckSpecified(type_));
    shape_ = NNF_TRY(type_.shape());
  }
  if (bytes.size() > UINT32_MAX)
    return Invalid("a length of {} is above the limit of 4 GiB", bytes.size());
  const size_t needed = type_.byte_size().value_or(bytes.size());
  if (bytes.size() < needed || (bytes.size() > needed && !padded)) {
    return Invalid("{} takes {} bytes, not {}", type_.ToString(), needed, bytes.size());
  }
  bytes_ = bytes.first(needed);
  return {};
}

Result<Argument> Argument::InBuffer(const Port& port, const ANeuralNetworksOperandType* given,
                                    std::span<std::byte> bytes, bool padded) {
  Argument argument = NNF_TRY(Typed(port, given));
  if (!bytes.empty()) NNF_TRY(argument.Take(port.side, bytes, padded));
  return argument;
}

Result<Argument> Argument::InMemory(const Port& port, const ANeuralNetworksOperandType* given,
                                    const Memory& memory, size_t offset, size_t length,
                                    bool padded) {
  Argument argument = NNF_TRY(Typed(port, given));
  argument.memory_ = memory.shared_from_this();
  const bool is_input = port.side == Side::kInput;
  const Memory::Value* value = memory.value();
  if (value == nullptr || offset != 0 || length != 0) {
    const auto bytes = NNF_TRY(memory.Range(offset, length, is_input ? PROT_READ : PROT_WRITE));
    NNF_TRY(argument.Take(port.side, bytes, padded));
    return argument;
  }
  if (std::ranges::find(value->roles, port) == value->roles.end()) {
    return Invalid("the memory's descriptor did not have this role");
  }
  if (is_input) {
    NNF_TRY(CheckSpecified(argument.type_));
    argument.shape_ = NNF_TRY(argument.type_.shape());
  }
  argument.type_.dims = NNF_TRY(Combine(argument.type_.dims, value->type.dims));
  return argument;
}

Result<InputBuffer> Argument::AsInput() const {
  const Memory::Value* held = value();
  if (held == nullptr) return InputBuffer{shape_, bytes_.data()};
  if (!held->is_initialised) return Invalid("its memory holds no value yet");
  if (held->dims != type_.dims)
    return Invalid("its memory holds a value that is not {}", type_.ToString());
  return InputBuffer{shape_, held->storage.data()};
}

OutputBuffer Argument::AsOutput() const {
  return {bytes_, value() != nullptr ? &value()->storage : nullptr};
}

Status Argument::CheckResult(const OutputBuffer& output) const {
  if (is_omitted() || type_.Admits(output.shape)) return {};
  return Invalid("it is {}, but was declared as {}", output.shape, type_.ToString());
}

void Argument::Record(const OutputBuffer* output) const {
  Memory::Value* held = value();
  if (held == nullptr) return;
  held->is_initialised = output != nullptr;
  if (output != nullptr) held->dims.assign(output->shape.begin(), output->shape.end());
}

}  // namespace nnferry::nnapi
