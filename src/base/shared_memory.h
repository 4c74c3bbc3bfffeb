#pragma once

#include <memory>
#include <span>
#include <utility>

#include "base/buffer.h"
#include "base/error.h"

namespace nnferry {

// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(other.Release()) {}
  Descriptor& operator=(Descriptor other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  // A second descriptor for the caller's file, which is closed on exec.
  static Result<Descriptor> Duplicate(int number);

  int get() const { return number_; }
  int Release() { return std::exchange(number_, -1); }

 private:
  int number_;
};

// A file of zeros that lives in memory alone, and whose size is sealed.
Result<Descriptor> CreateSharedMemory(const char* name, size_t size);

// A range of a file, which sees and makes changes to it. Copies share the mapping, and it outlives
// the descriptor.
class Mapping {
 public:
  Mapping() = default;
  // `offset` need not be a multiple of the page size. A range past the file's end is refused.
  // `protection` is that of mmap.
  static Result<Mapping> Create(int descriptor, size_t offset, size_t size, int protection);

  std::span<std::byte> bytes() const { return bytes_; }
  Buffer AsBuffer() const { return {bytes_, owner_}; }

 private:
  std::span<std::byte> bytes_;
  std::shared_ptr<void> owner_;
};

}  // namespace nnferry
