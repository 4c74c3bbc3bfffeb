#include "runtime/disk_cache.h"

#include <bit>
#include <filesystem>

#include "base/log.h"
#include "base/mapped_file.h"
#include "base/replace_file.h"

namespace nnferry {
namespace {

// An entry begins with a digest of its key and its contents, padded to a cache line. That makes it
// needless to wait for the disk: what a power cut leaves half written reads as damaged.
using Header = std::array<Digest, kCacheLine / sizeof(Digest)>;

Header HeaderOf(Digest key, std::span<const std::byte> contents) {
  return {key.AddBytes(contents)};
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
  const Header header = HeaderOf(key, bytes);
  int error = MakeFolder(folder_);
  if (error == 0) error = ReplaceFile(PathOf(key), {std::as_bytes(std::span(header)), bytes});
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
