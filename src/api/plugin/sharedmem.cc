#include "android/sharedmem.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <cerrno>

#include "base/shared_memory.h"
#include "nnferry/export.h"

namespace {

int Refuse() {
  errno = EINVAL;
  return -1;
}

}  // namespace

NNFERRY_API int ASharedMemory_create(const char* name, size_t size) {
  if (size == 0) return Refuse();
  auto memory = nnferry::CatchAll(
      [&] { return nnferry::CreateSharedMemory(name != nullptr ? name : "", size); });
  return memory ? memory->Release() : -1;
}

NNFERRY_API size_t ASharedMemory_getSize(int fd) {
  struct stat status {};
  const bool is_memory = fcntl(fd, F_GET_SEALS) >= 0 && fstat(fd, &status) == 0;
  return is_memory ? status.st_size : 0;
}

NNFERRY_API int ASharedMemory_setProt(int fd, int prot) {
  const int seals = fcntl(fd, F_GET_SEALS);
  if (seals < 0) return -1;
  if ((prot & PROT_WRITE) == 0) return fcntl(fd, F_ADD_SEALS, F_SEAL_FUTURE_WRITE);
  return (seals & F_SEAL_FUTURE_WRITE) == 0 ? 0 : Refuse();
}
