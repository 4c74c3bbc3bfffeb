#pragma once

#include <algorithm>
#include <bit>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include <flatbuffers/flatbuffers.h>

#include "base/buffer.h"
#include "base/error.h"

// What the readers of FlatBuffers files share. A list or text that a file leaves out is empty.
namespace nnferry {

static_assert(std::endian::native == std::endian::little, "a file's numbers are read in place");

template <typename T>
using Tables = flatbuffers::Vector<flatbuffers::Offset<T>>;

template <typename T>
size_t CountOf(const flatbuffers::Vector<T>* list) {
  return list == nullptr ? 0 : list->size();
}

template <typename T>
std::span<const T> SpanOf(const flatbuffers::Vector<T>* list) {
  return {list == nullptr ? nullptr : list->data(), CountOf(list)};
}

// A copy, for numbers that the verifier does not hold to their alignment.
template <typename T>
std::vector<T> ListOf(const flatbuffers::Vector<T>* list) {
  std::vector<T> values(CountOf(list));
  if (!values.empty()) std::memcpy(values.data(), list->Data(), values.size() * sizeof(T));
  return values;
}

inline std::string_view TextOf(const flatbuffers::String* text) {
  return text == nullptr ? std::string_view() : std::string_view(text->c_str(), text->size());
}

template <typename T>
Result<const T*> Entry(const Tables<T>* tables, int64_t index, std::string_view what) {
  if (index < 0 || std::cmp_greater_equal(index, CountOf(tables))) {
    return Invalid("there is no {} {}", what, index);
  }
  return tables->Get(index);
}

// A FlatBuffer is below 2 GiB. What follows it in a larger file is reached by checked offsets.
flatbuffers::Verifier VerifierOf(const Buffer& file);

bool HasIdentifier(std::span<const std::byte> bytes, std::string_view identifier);

// A list's bytes, which share the file's unless they must move to have this alignment.
Buffer AlignedBytes(const Buffer& file, const flatbuffers::Vector<uint8_t>& list, size_t alignment);

// Names reach error messages, which are one line and may go to a terminal.
std::string Printable(std::string_view name);

}  // namespace nnferry
