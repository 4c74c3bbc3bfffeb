#include "frontends/nnapi/memory.h"

#include <fcntl.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstring>

#include "frontends/nnapi/compilation.h"

namespace nnferry::nnapi {
namespace {

std::optional<size_t> BytesWith(OperandType type, const Dims& dims) {
  type.dims = dims;
  return type.byte_size();
}

}  // namespace

Outcome MemoryDescription::CheckUnfinished() const {
  return finished_ ? BadState("the descriptor is already finished") : Outcome();
}

Status MemoryDescription::Refine(std::optional<OperandType> type, const Dims& dims) {
  Dims combined = NNF_TRY(Combine(dims_, dims));
  if (type) {
    const uint32_t* lengths = combined.empty() ? nullptr : combined.data();
    NNF_TRY(OperandType::From({type->code(), static_cast<uint32_t>(combined.size()), lengths,
                               type->scale, type->zero_point}));
    type->dims = combined;
  }
  type_ = std::move(type);
  dims_ = std::move(combined);
  return {};
}

Outcome MemoryDescription::AddRole(const Port& port, float frequency) {
  NNF_TRY(CheckUnfinished());
  if (!port.compilation->CheckFinished()) return Invalid("the compilation is not finished");
  const OperandType& type = *NNF_TRY(port.compilation->TypeOf(port.side, port.index));
  if (std::ranges::find(roles_, port) != roles_.end()) return Invalid("it has this role already");
  if (type_ && !type_->HasElementsOf(type)) {
    return Invalid("{} has another type or scale than an earlier role", type.ToString());
  }
  if (!(frequency > 0 && frequency <= 1))
    return Invalid("the frequency is {}, outside (0, 1]", frequency);
  NNF_TRY(Refine(type, type.dims));
  roles_.push_back(port);
  return {};
}

Outcome MemoryDescription::SetDimensions(uint32_t rank, const uint32_t* dimensions) {
  if (dimensions == nullptr) NNF_TRY(CheckBuffer(dimensions, rank));
  NNF_TRY(CheckUnfinished());
  NNF_TRY(Refine(type_, Dims(dimensions, dimensions + rank)));
  return {};
}

Outcome MemoryDescription::Finish() {
  NNF_TRY(CheckUnfinished());
  if (roles_.empty()) return Invalid("the descriptor has no role");
  finished_ = true;
  return {};
}

Outcome Memory::Map(size_t size, int protection, int descriptor, size_t offset) {
  if ((protection & ~(PROT_READ | PROT_WRITE)) != 0) {
    return Invalid("the protection may hold only PROT_READ and PROT_WRITE");
  }
  if (fcntl(descriptor, F_GETFD) < 0) return Invalid("descriptor {} is not open", descriptor);
  Result<Mapping> mapping = Mapping::Create(descriptor, offset, size, protection);
  if (!mapping) {
    const bool unmappable = mapping.error().code == ErrorCode::kIo;
    return tl::make_unexpected(Refusal(
        mapping.error(), unmappable ? ANEURALNETWORKS_UNMAPPABLE : ANEURALNETWORKS_BAD_DATA));
  }
  mapping_ = *std::move(mapping);
  protection_ = protection;
  return {};
}

Outcome Memory::Allocate(const MemoryDescription& description) {
  if (!description.finished_) return BadState("the descriptor is not finished");
  const OperandType& type = description.type_.value();
  value_ = std::make_unique<Value>(
      Value{description.roles_, type, type.dims, Storage(type.byte_size().value_or(0))});
  return {};
}

Result<std::span<std::byte>> Memory::Range(size_t offset, size_t length, int protection) const {
  if (value_) return Invalid("memory from a descriptor can only be used whole, in its roles");
  const size_t size = mapping_.bytes().size();
  if (length == 0 || offset > size || length > size - offset) {
    return Invalid("{} bytes at offset {} are not a range of a memory of {}", length, offset, size);
  }
  if ((protection_ & protection) == 0) {
    return Invalid("the memory was made without {}",
                   protection == PROT_WRITE ? "PROT_WRITE" : "PROT_READ");
  }
  return mapping_.bytes().subspan(offset, length);
}

Result<Buffer> Memory::Constant(size_t offset, size_t length) const {
  NNF_TRY(Range(offset, length, PROT_READ));
  return mapping_.AsBuffer().Slice(offset, length);
}

Status Memory::Receive(const Memory& source) const {
  const Value* from = source.value();
  if (from != nullptr && !from->is_initialised) return Invalid("the source holds no value yet");
  // A value of no known size has a length of zero.
  const std::span<const std::byte> bytes =
      from != nullptr
          ? std::span(from->storage.data(), BytesWith(from->type, from->dims).value_or(0))
          : NNF_TRY(source.Range(0, source.mapping_.bytes().size(), PROT_READ));
  if (value_ && from != nullptr) {
    if (!from->type.HasElementsOf(value_->type))
      return Invalid("the two have different types or scales");
    value_->dims = NNF_TRY(Combine(value_->type.dims, from->dims));
    if (value_->storage.size() < bytes.size()) value_->storage = Storage(bytes.size());
  } else {
    const std::optional<size_t> size = value_ ? value_->type.byte_size() : mapping_.bytes().size();
    if (!size) return Invalid("the target's dimensions are not known");
    if (*size != bytes.size())
      return Invalid("the source has {} bytes, and the target {}", bytes.size(), *size);
  }
  std::byte* to =
      value_ ? value_->storage.data() : NNF_TRY(Range(0, bytes.size(), PROT_WRITE)).data();
  std::memmove(to, bytes.data(), bytes.size());
  return {};
}

Outcome Memory::CopyTo(const Memory& target) const {
  if (this == &target) return {};
  const Status status = target.Receive(*this);
  if (target.value_) target.value_->is_initialised = status.has_value();
  NNF_TRY(status);
  return {};
}

}  // namespace nnferry::nnapi
