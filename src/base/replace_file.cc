#include "base/replace_file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>

namespace nnferry {
namespace {

bool WriteAll(int descriptor, std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) bytes = bytes.subspan(written);
  }
  return true;
}

// Whether we alone may write the draft. Its last writer may have renamed it since we opened it.
bool Claim(int descriptor, const std::string& draft) {
  struct stat opened {};
  struct stat named {};
  return flock(descriptor, LOCK_EX | LOCK_NB) == 0 && fstat(descriptor, &opened) == 0 &&
         stat(draft.c_str(), &named) == 0 && opened.st_ino == named.st_ino;
}

}  // namespace

// The draft has a fixed name, so the next writer reuses what a killed one left.
int ReplaceFile(const std::string& path, std::initializer_list<std::span<const std::byte>> parts) {
  const std::string draft = path + ".part";
  const int descriptor =
      open(draft.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, 0666);
  if (descriptor < 0) return errno;
  const auto write_part = [&](std::span<const std::byte> part) {
    return WriteAll(descriptor, part);
  };
  int error = 0;
  if (Claim(descriptor, draft) &&
      !(ftruncate(descriptor, 0) == 0 && std::ranges::all_of(parts, write_part) &&
        rename(draft.c_str(), path.c_str()) == 0)) {
    error = errno;
    unlink(draft.c_str());
  }
  close(descriptor);
  return error;
}

}  // namespace nnferry
