#include "support/allocations.h"

#include <malloc.h>

#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <new>

namespace {
std::atomic<size_t> count = 0;
}  // namespace

size_t nnferry::test::AllocationCount() { return count; }

// These are weak, because ThreadSanitizer brings its own.
[[gnu::weak]] void* operator new(size_t size) {
  ++count;
  if (void* data = std::malloc(size)) return data;
  throw std::bad_alloc();
}
[[gnu::weak]] void* operator new(size_t size, const std::nothrow_t& /*tag*/) noexcept {
  ++count;
  return std::malloc(size);
}
[[gnu::weak]] void operator delete(void* data) noexcept { std::free(data); }
[[gnu::weak]] void operator delete(void* data, size_t /*size*/) noexcept { std::free(data); }

extern "C" int posix_memalign(void** memptr, size_t alignment, size_t size) noexcept {
  ++count;
  *memptr = memalign(alignment, size);
  return *memptr != nullptr ? 0 : ENOMEM;
}
