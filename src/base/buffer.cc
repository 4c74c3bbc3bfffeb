#include "base/buffer.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <new>

namespace nnferry {

Storage::Storage(size_t size) : size_(size) {
  // Huge pages spare large arenas and weights most of their page faults and TLB misses.
  constexpr size_t kHugePage = size_t{2} << 20;
  const bool huge = size >= kHugePage;
  void* data = nullptr;
  if (posix_memalign(&data, huge ? kHugePage : kCacheLine, std::max<size_t>(size, 1)) != 0) {
    throw std::bad_alloc();
  }
  data_.reset(static_cast<std::byte*>(data));
  if (huge) madvise(data, size, MADV_HUGEPAGE);
}

void Storage::Free::operator()(std::byte* data) const { std::free(data); }

Buffer::Buffer(Storage storage)
    : bytes_(storage.data(), storage.size()),
      owner_(std::make_shared<const Storage>(std::move(storage))) {}

Buffer Buffer::Borrow(std::span<const std::byte> bytes) {
  return {bytes, std::make_shared<const char>()};
}

Buffer Buffer::Copy(std::span<const std::byte> bytes) {
  Storage storage(bytes.size());
  std::copy(bytes.begin(), bytes.end(), storage.data());
  return Buffer(std::move(storage));
}

}  // namespace nnferry
