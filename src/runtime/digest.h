#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>

namespace nnferry {

// A 128-bit hash of a sequence of values. It guards against accidents, not against forgery.
class Digest {
 public:
  // Each call is one item of the sequence, so "ab" then "c" differs from "a" then "bc".
  Digest& AddBytes(std::span<const std::byte> bytes);
  Digest& AddText(std::string_view text) { return AddRange(text); }
  template <typename Range>
  Digest& AddRange(const Range& values) {
    return AddBytes(std::as_bytes(std::span(values.begin(), values.end())));
  }
  template <typename T>
  requires std::is_arithmetic_v<T> || std::is_enum_v<T> || std::is_same_v<T, Digest> Digest& Add(
      const T& value) {
    return AddBytes(std::as_bytes(std::span(&value, 1)));
  }

  std::string ToHex() const;
  bool operator==(const Digest&) const = default;

 private:
  std::array<uint64_t, 2> words_{};
};

}  // namespace nnferry
