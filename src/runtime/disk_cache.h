#pragma once

#include <array>
#include <atomic>
#include <string>
#include <string_view>

#include "base/buffer.h"
#include "runtime/digest.h"

namespace nnferry {

// What one device keeps of one model from process to process. It is thread-safe, and never fails:
// an entry that is damaged is absent, and one that cannot be written is not.
class DiskCache {
 public:
  // `key` covers our build, the device, the options, and the model's structure and constants.
  DiskCache(const std::string& cache_dir, const Digest& key);

  // The key does not cover shapes or operators' attributes, so `name` must cover those that the
  // entry depends on. The bytes start on a cache line.
  Buffer Load(std::string_view name) const;
  // Replaces the entry at once, or not at all.
  void Store(std::string_view name, std::span<const std::byte> bytes) const;

  // For a vendor that keeps its own files. `content` covers all that the vendor was told.
  struct VendorSlot {
    std::string folder;  // Empty if it cannot be made.
    std::array<uint8_t, 32> token;
  };
  VendorSlot SlotFor(const Digest& content) const;

 private:
  Digest KeyOf(std::string_view name) const { return Digest(key_).AddText(name); }
  std::string PathOf(const Digest& entry) const { return folder_ + '/' + entry.ToHex(); }
  void WarnOnce(int error_number) const;

  Digest key_;
  std::string folder_;
  mutable std::atomic_flag warned_;
};

}  // namespace nnferry
