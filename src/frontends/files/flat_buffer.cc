#include "frontends/files/flat_buffer.h"

namespace nnferry {

flatbuffers::Verifier VerifierOf(const Buffer& file) {
  return {reinterpret_cast<const uint8_t*>(file.data()),
          std::min<size_t>(file.size(), FLATBUFFERS_MAX_BUFFER_SIZE - 1)};
}

bool HasIdentifier(std::span<const std::byte> bytes, std::string_view identifier) {
  constexpr size_t kOffset = 4;
  return bytes.size() >= kOffset + identifier.size() &&
         std::memcmp(bytes.data() + kOffset, identifier.data(), identifier.size()) == 0;
}

Buffer AlignedBytes(const Buffer& file, const flatbuffers::Vector<uint8_t>& list,
                    size_t alignment) {
  const std::span<const std::byte> bytes = std::as_bytes(SpanOf(&list));
  const bool aligned = reinterpret_cast<uintptr_t>(bytes.data()) % alignment == 0;
  return aligned ? Buffer(bytes, file.owner()) : Buffer::Copy(bytes);
}

std::string Printable(std::string_view name) {
  std::string text(name);
  std::replace_if(
      text.begin(), text.end(), [](unsigned char c) { return c < ' ' || c == 0x7f; }, '?');
  return text;
}

}  // namespace nnferry
