#include "cli/npy.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <sstream>

#include "cli/error.h"

namespace nnferry::cli {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr size_t kLengthOffset = kMagic.size() + 2;  // After the major and minor version.

struct Kind {
  char code;
  std::string_view name;
};
constexpr Kind kKinds[] = {
    {'f', "float"}, {'i', "int"}, {'u', "uint"}, {'b', "bool"}, {'c', "complex"}};

// "<f4" for float32.
std::string Descriptor(DataType type) {
  return fmt::format("{}{}{}", SizeOf(type) == 1 ? '|' : '<', NameOf(type).front(), SizeOf(type));
}

// "float64" for "<f8".
std::string NameOfDescriptor(const std::string& descriptor) {
  char order = 0;
  char code = 0;
  int16_t size = 0;
  std::istringstream(descriptor) >> order >> code >> size;
  for (const Kind& kind : kKinds) {
    if (kind.code != code) continue;
    return fmt::format("{}{}", kind.name, code == 'b' ? "" : std::to_string(size * 8));
  }
  return fmt::format("type '{}'", descriptor);
}

// The header is a Python dict. This gives the text from a key's value onwards.
std::string_view ValueOf(std::string_view header, std::string_view key) {
  const size_t colon = header.find(':', header.find(key));
  const size_t value =
      colon == std::string_view::npos ? colon : header.find_first_not_of(' ', colon + 1);
  if (value == std::string_view::npos) Fail("the .npy header has no '{}'", key);
  return header.substr(value);
}

std::string DescriptorIn(std::string_view header) {
  const std::string_view value = ValueOf(header, "descr");
  if (value.starts_with('[')) Fail("the array holds records, not numbers");
  return std::string(value.substr(1, value.find(value.front(), 1) - 1));
}

Dims ShapeIn(std::string_view header) {
  std::string text(ValueOf(header, "shape"));
  std::replace(text.begin(), text.end(), ',', ' ');
  std::istringstream stream(text);
  const bool opened = stream.get() == '(';
  Dims shape;
  for (int64_t dim = 0; (stream >> std::ws).peek() != ')' && stream >> dim;) shape.push_back(dim);
  if (!opened || stream.get() != ')') Fail("the .npy header's shape is not a tuple of numbers");
  return shape;
}

// Takes `size` bytes off the front.
std::string_view Take(std::string_view& file, size_t size) {
  if (size > file.size()) Fail("the .npy header is cut short");
  const std::string_view front = file.substr(0, size);
  file.remove_prefix(size);
  return front;
}

void SwapBytes(Array& array) {
  const size_t size = SizeOf(array.type) / (array.type == DataType::kComplex64 ? 2 : 1);
  for (size_t at = 0; at < array.bytes.size(); at += size) {
    std::ranges::reverse(std::span(array.bytes).subspan(at, size));
  }
}

// From Fortran's order, in which the first index changes fastest.
Array InRowOrder(const Array& array) {
  constexpr size_t kMostAxes = 64;  // As in NumPy.
  if (array.shape.size() > kMostAxes) Fail("the array has {} axes", array.shape.size());
  Array ordered = array;
  const size_t size = SizeOf(array.type);
  for (size_t from = 0; from < ElementCount(array.view()); ++from) {
    size_t to = 0;
    size_t rest = from;
    for (const int64_t dim : array.shape) {
      to = to * dim + rest % dim;
      rest /= dim;
    }
    std::memcpy(&ordered.bytes[to * size], &array.bytes[from * size], size);
  }
  return ordered;
}

// NumPy's default types are wider than most models take.
template <typename From, typename To>
Array Narrowed(const Array& wide, DataType type) {
  Array narrow = Array::Zeros(type, wide.shape);
  auto* to = reinterpret_cast<To*>(narrow.bytes.data());
  for (const From value : wide.view().as<From>()) {
    using Limits = std::numeric_limits<To>;
    if (std::isfinite(value) && (value > Limits::max() || value < Limits::lowest())) {
      Fail("the model takes {}, which cannot hold {}", NameOf(type), value);
    }
    *to++ = static_cast<To>(value);
  }
  return narrow;
}

}  // namespace

bool IsNpy(std::string_view file) { return file.starts_with(kMagic); }

Array DecodeNpy(std::string_view file, DataType type) {
  const int version = static_cast<unsigned char>(Take(file, kLengthOffset)[kMagic.size()]);
  if (version < 1 || version > 3) Fail(".npy version {} is not known", version);
  const std::string_view length_bytes = Take(file, version == 1 ? 2 : 4);
  uint32_t length = 0;
  std::memcpy(&length, length_bytes.data(), length_bytes.size());
  const std::string_view header = Take(file, length);

  const std::string descriptor = DescriptorIn(header);
  const std::string held = NameOfDescriptor(descriptor);
  const bool narrows =
      held == "float64" ? type == DataType::kFloat32 : held == "int64" && type == DataType::kInt32;
  if (held != NameOf(type) && !narrows) {
    Fail("the model takes {0}, not {1}: convert with astype('{0}')", NameOf(type), held);
  }
  // Until it is narrowed, a float64 is only eight bytes to move.
  Array array = Array::CopyOf(narrows ? DataType::kInt64 : type, ShapeIn(header), file, held);
  if (descriptor.starts_with('>')) SwapBytes(array);
  if (ValueOf(header, "fortran_order").starts_with("True")) array = InRowOrder(array);
  if (!narrows) return array;
  return type == DataType::kFloat32 ? Narrowed<double, float>(array, type)
                                    : Narrowed<int64_t, int32_t>(array, type);
}

std::string EncodeNpy(const TensorView& tensor) {
  std::string dims;
  for (const int64_t dim : tensor.shape) dims += fmt::format("{}, ", dim);
  std::string header = fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}), }}",
                                   Descriptor(tensor.type), dims);
  constexpr size_t kDataAlignment = 64;
  header.append(kDataAlignment - 1 - (kLengthOffset + 2 + header.size()) % kDataAlignment, ' ');
  header += '\n';

  std::string file(kMagic);
  file += {1, 0, static_cast<char>(header.size()), static_cast<char>(header.size() >> 8)};
  file += header;
  return file.append(reinterpret_cast<const char*>(tensor.bytes.data()), tensor.bytes.size());
}

}  // namespace nnferry::cli
