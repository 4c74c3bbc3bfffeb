#include "base/mapped_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace nnferry {
namespace {

Failure CannotRead(const std::string& path, std::string_view why) {
  return Failure(Error{ErrorCode::kIo, fmt::format("cannot read {}: {}", path, why)});
}

Failure CannotRead(const std::string& path, int error_number) {
  return CannotRead(path, std::generic_category().message(error_number));
}

Result<Buffer> Map(int descriptor, const std::string& path) {
  struct stat status {};
  if (fstat(descriptor, &status) != 0) return CannotRead(path, errno);
  if (S_ISDIR(status.st_mode)) return CannotRead(path, EISDIR);
  if (!S_ISREG(status.st_mode)) return CannotRead(path, "it is a pipe or a device, not a file");
  const auto size = static_cast<size_t>(status.st_size);
  if (size == 0) return Buffer::Borrow({});

  void* data = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  if (data == MAP_FAILED) return CannotRead(path, errno);
  std::shared_ptr<void> owner(data, [size](void* mapping) { munmap(mapping, size); });
  return Buffer({static_cast<const std::byte*>(data), size}, std::move(owner));
}

}  // namespace

Result<Buffer> MapFile(const std::string& path) {
  // Without O_NONBLOCK, opening a pipe waits for a writer.
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0) return CannotRead(path, errno);
  Result<Buffer> mapped = CatchAll([&] { return Map(descriptor, path); });
  close(descriptor);
  return mapped;
}

}  // namespace nnferry
