#include "script.h"

namespace nnferry::fuzz {

void Script::Run(Bytes input, std::span<const Function> functions,
                 std::span<const Function> stand_ins) {
  Script script(input);
  while (!script.rest_.empty()) {
    const Function& function = functions[Take<uint8_t>(script.rest_) % functions.size()];
    const auto stand_in = std::ranges::find(stand_ins, function.name, &Function::name);
    (stand_in == stand_ins.end() ? function : *stand_in).call(script);
  }
  // The oldest go first, which is the order that programs use least.
  for (const Object& object : script.objects_) object.free();
}

Bytes Script::NextField() {
  const size_t size = Take<uint16_t>(rest_);
  const Bytes field = rest_.first(std::min(size, rest_.size()));
  rest_ = rest_.subspan(field.size());
  return field;
}

void* Script::Allocate(Bytes bytes, size_t size) {
  std::byte* data = memory_.emplace_back(size).data();
  std::fill(std::copy_n(bytes.data(), std::min(size, bytes.size()), data), data + size,
            std::byte{});
  return data;
}

const char* Script::Text(Bytes field) {
  char* text = Array<char>(field, field.size() + 1);
  const bool may_leave = std::strchr(text, '/') != nullptr || std::strstr(text, "..") != nullptr;
  return may_leave ? "." : text;
}

void Script::Forget(const void* address) {
  std::erase_if(objects_, [&](const Object& object) { return object.address == address; });
  std::erase_if(slots_, [&](const auto& slot) { return slot.second == address; });
}

}  // namespace nnferry::fuzz
