#include "base/mapped_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "base/shared_memory.h"

namespace nnferry {
namespace {

Failure CannotRead(const std::string& path, std::string_view why) {
  return Failure(Error{ErrorCode::kIo, fmt::format("cannot read {}: {}", path, why)});
}

Failure CannotRead(const std::string& path, int error_number) {
  return CannotRead(path, std::generic_category().message(error_number));
}

struct OpenFile {
  Descriptor descriptor;
  size_t size;
};

Result<OpenFile> Open(const std::string& path) {
  // Without O_NONBLOCK, opening a pipe waits for a writer.
  Descriptor descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status {};
  if (descriptor.get() < 0 || fstat(descriptor.get(), &status) != 0) return CannotRead(path, errno);
  if (S_ISDIR(status.st_mode)) return CannotRead(path, EISDIR);
  if (!S_ISREG(status.st_mode)) return CannotRead(path, "it is a pipe or a device, not a file");
  return OpenFile{std::move(descriptor), static_cast<size_t>(status.st_size)};
}

}  // namespace

Result<Buffer> MapFile(const std::string& path) {
  const OpenFile file = NNF_TRY(Open(path));
  const size_t size = file.size;
  if (size == 0) return Buffer::Borrow({});
  void* data = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.descriptor.get(), 0);
  if (data == MAP_FAILED) return CannotRead(path, errno);
  std::shared_ptr<void> owner(data, [size](void* mapping) { munmap(mapping, size); });
  return Buffer({static_cast<const std::byte*>(data), size}, std::move(owner));
}

Result<Buffer> ReadFile(const std::string& path) {
  const OpenFile file = NNF_TRY(Open(path));
  Storage bytes(file.size);
  for (size_t done = 0; done < file.size;) {
    const ssize_t count =
        TEMP_FAILURE_RETRY(read(file.descriptor.get(), bytes.data() + done, file.size - done));
    if (count < 0) return CannotRead(path, errno);
    if (count == 0) return CannotRead(path, "it was shortened while it was being read");
    done += count;
  }
  return Buffer(std::move(bytes));
}

}  // namespace nnferry
