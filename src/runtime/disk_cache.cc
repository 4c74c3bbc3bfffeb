#include "runtime/disk_cache.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <bit>
#include <cerrno>
#include <filesystem>

#include "base/log.h"
#include "base/mapped_file.h"

namespace nnferry {
namespace {

// An entry begins with a digest of its key and its contents, padded to a cache line. That makes it
// needless to wait for the disk: what a power cut leaves half written reads as damaged.
using Header = std::array<Digest, kCacheLine / sizeof(Digest)>;

Header HeaderOf(Digest key, std::span<const std::byte> contents) {
  return {key.AddBytes(contents)};
}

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

// Returns an errno. The draft has a fixed name, so the next writer reuses what a killed one left.
int Replace(const std::string& path, const Header& header, std::span<const std::byte> contents) {
  const std::string draft = path + ".part";
  const int descriptor =
      open(draft.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, 0666);
  if (descriptor < 0) return errno;
  int error = 0;
  if (Claim(descriptor, draft) &&
      !(ftruncate(descriptor, 0) == 0 && WriteAll(descriptor, std::as_bytes(std::span(header))) &&
        WriteAll(descriptor, contents) && rename(draft.c_str(), path.c_str()) == 0)) {
    error = errno;
    unlink(draft.c_str());
  }
  close(descriptor);
  return error;
}

int MakeFolder(const std::string& path) {
  std::error_code error;
  std::filesystem::create_directories(path, error);
  return error.value();
}

}  // namespace

DiskCache::DiskCache(const std::string& cache_dir, const Digest& key)
    : key_(key), folder_(fmt::format("{}/nnferry-{}", cache_dir, key.ToHex())) {}

Buffer DiskCache::Load(std::string_view name) const {
  const Digest key = KeyOf(name);
  const std::string path = PathOf(key);
  const Result<Buffer> file = MapFile(path);
  if (file && file->size() >= sizeof(Header)) {
    Buffer contents = file->Slice(sizeof(Header), file->size() - sizeof(Header));
    if (file->as<Header>().front() == HeaderOf(key, contents.bytes())) {
      Log(LogLevel::kInfo, "cache hit: " + path);
      return contents;
    }
  }
  Log(LogLevel::kInfo, fmt::format("cache miss: {} is {}", path, file ? "damaged" : "absent"));
  return {};
}

void DiskCache::Store(std::string_view name, std::span<const std::byte> bytes) const {
  const Digest key = KeyOf(name);
  int error = MakeFolder(folder_);
  if (error == 0) error = Replace(PathOf(key), HeaderOf(key, bytes), bytes);
  if (error != 0) WarnOnce(error);
}

DiskCache::VendorSlot DiskCache::SlotFor(const Digest& content) const {
  const int error = MakeFolder(folder_);
  if (error != 0) WarnOnce(error);
  return {error == 0 ? folder_ : "",
          std::bit_cast<std::array<uint8_t, 32>>(std::array{key_, content})};
}

void DiskCache::WarnOnce(int error_number) const {
  if (warned_.test_and_set()) return;
  Log(LogLevel::kWarning, fmt::format("cannot write to the cache in {}: {}", folder_,
                                      std::generic_category().message(error_number)));
}

}  // namespace nnferry
