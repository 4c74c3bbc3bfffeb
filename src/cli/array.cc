#include "cli/array.h"

#include <algorithm>
#include <cmath>
#include <complex>
#include <limits>

#include <fmt/format.h>

#include <fp16.h>

#include "cli/error.h"

namespace nnferry::cli {
namespace {

// IEEE binary16, for which Clang 14 has no type on x86-64.
struct Half {
  uint16_t bits;
};

template <typename Visitor>
auto VisitType(DataType type, const Visitor& visit) {
  switch (type) {
    case DataType::kFloat32:
      return visit(float{});
    case DataType::kFloat16:
      return visit(Half{});
    case DataType::kInt8:
      return visit(int8_t{});
    case DataType::kInt16:
      return visit(int16_t{});
    case DataType::kUint16:
      return visit(uint16_t{});
    case DataType::kInt32:
      return visit(int32_t{});
    case DataType::kUint32:
      return visit(uint32_t{});
    case DataType::kComplex64:
      return visit(std::complex<float>());
    case DataType::kInt64:
      return visit(int64_t{});
    case DataType::kUint8:
    case DataType::kBool:
      break;
  }
  return visit(uint8_t{});
}

template <typename T>
double ToDouble(T value) {
  return static_cast<double>(value);
}

double ToDouble(std::complex<float> value) { return std::abs(value); }

double ToDouble(Half value) { return fp16_ieee_to_fp32_value(value.bits); }

template <typename T>
void Store(double value, T& element) {
  using Limits = std::numeric_limits<T>;
  if (value >= static_cast<double>(Limits::max())) {
    element = Limits::max();
  } else {
    const double nearest = Limits::is_integer ? std::nearbyint(value) : value;
    element = static_cast<T>(std::max(nearest, static_cast<double>(Limits::lowest())));
  }
}

void Store(double value, std::complex<float>& element) { element = static_cast<float>(value); }

void Store(double value, Half& element) {
  constexpr double kLargest = 65504;
  const double held = std::clamp(value, -kLargest, kLargest);
  element.bits = fp16_ieee_from_fp32_value(static_cast<float>(held));
}

}  // namespace

size_t ByteSize(DataType type, std::span<const int64_t> shape) {
  size_t size = SizeOf(type);
  for (const int64_t dim : shape) {
    if (dim < 0 || __builtin_mul_overflow(size, dim, &size)) {
      Fail("shape {} is not valid", ToString(shape));
    }
  }
  return size;
}

std::string ToString(std::span<const int64_t> shape) {
  return fmt::format("[{}]", fmt::join(shape, ", "));
}

size_t ElementCount(const TensorView& tensor) { return tensor.bytes.size() / SizeOf(tensor.type); }

double ElementAt(const TensorView& tensor, size_t index) {
  return VisitType(tensor.type, [&]<typename T>(T) { return ToDouble(tensor.as<T>()[index]); });
}

Array Array::Zeros(DataType type, Dims shape) {
  std::vector<std::byte> bytes(ByteSize(type, shape));
  return {type, std::move(shape), std::move(bytes)};
}

Array Array::CopyOf(DataType type, Dims shape, std::string_view bytes, std::string_view name) {
  const size_t size = ByteSize(type, shape);
  if (bytes.size() != size) {
    Fail("{} {} takes {} bytes, but the file has {}", name.empty() ? NameOf(type) : name,
         ToString(shape), size, bytes.size());
  }
  const std::span<const std::byte> data = std::as_bytes(std::span(bytes));
  return {type, std::move(shape), {data.begin(), data.end()}};
}

void Array::Set(size_t index, double value) {
  VisitType(type, [&]<typename T>(T) { Store(value, reinterpret_cast<T*>(bytes.data())[index]); });
}

}  // namespace nnferry::cli
