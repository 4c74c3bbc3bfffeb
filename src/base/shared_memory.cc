#include "base/shared_memory.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace nnferry {
namespace {

Failure SystemFailure(std::string_view action) {
  const int number = errno;
  return Failure(
      Error{number == ENOMEM ? ErrorCode::kOutOfMemory : ErrorCode::kIo,
            fmt::format("cannot {}: {}", action, std::generic_category().message(number))});
}

}  // namespace

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

Result<Descriptor> Descriptor::Duplicate(int number) {
  const int copy = fcntl(number, F_DUPFD_CLOEXEC, 0);
  if (copy < 0) return SystemFailure("duplicate the descriptor");
  return Descriptor(copy);
}

Result<Descriptor> CreateSharedMemory(const char* name, size_t size) {
  Descriptor file(memfd_create(name, MFD_CLOEXEC | MFD_ALLOW_SEALING));
  if (file.get() < 0 || ftruncate(file.get(), static_cast<off_t>(size)) != 0 ||
      fcntl(file.get(), F_ADD_SEALS, F_SEAL_GROW | F_SEAL_SHRINK) != 0) {
    return SystemFailure("create shared memory");
  }
  return file;
}

Result<Mapping> Mapping::Create(int descriptor, size_t offset, size_t size, int protection) {
  if (size == 0) return Invalid("the size is 0");
  struct stat status {};
  if (fstat(descriptor, &status) != 0) return SystemFailure("use the descriptor");
  // Touching a page past the end of a file would raise SIGBUS. Devices do not report their sizes.
  const size_t end = S_ISREG(status.st_mode) ? status.st_size : SIZE_MAX / 2;
  if (offset > end || size > end - offset) {
    return Invalid("{} bytes at offset {} do not fit in a file of {}", size, offset, end);
  }
  const size_t lead = offset % static_cast<size_t>(sysconf(_SC_PAGESIZE));
  const size_t length = lead + size;
  void* data =
      mmap(nullptr, length, protection, MAP_SHARED, descriptor, static_cast<off_t>(offset - lead));
  if (data == MAP_FAILED) return SystemFailure("map the file");
  Mapping mapping;
  mapping.owner_.reset(data, [length](void* start) { munmap(start, length); });
  mapping.bytes_ = {static_cast<std::byte*>(data) + lead, size};
  return mapping;
}

}  // namespace nnferry
