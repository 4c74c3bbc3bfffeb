#include "runtime/digest.h"

#include <fmt/core.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace nnferry {

Digest& Digest::AddBytes(std::span<const std::byte> bytes) {
  const XXH128_hash_t item = XXH3_128bits(bytes.data(), bytes.size());
  const uint64_t both[] = {words_[0], words_[1], item.low64, item.high64};
  const XXH128_hash_t chained = XXH3_128bits(both, sizeof(both));
  words_ = {chained.low64, chained.high64};
  return *this;
}

std::string Digest::ToHex() const { return fmt::format("{:016x}{:016x}", words_[1], words_[0]); }

}  // namespace nnferry
