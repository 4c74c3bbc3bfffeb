#pragma once

#include <nanobind/nanobind.h>

#include <string_view>
#include <type_traits>
#include <utility>

#include "nnferry/model.h"

namespace nnferry::python {

namespace nb = nanobind;

// Text from a model's file need not be UTF-8.
nb::str ToText(std::string_view text);

// Each value is bytes, since a path need not be UTF-8 either.
Settings ToSettings(const nb::dict& options);

nb::object ToDtype(DataType type);

// The fields of the package's Tensor, Device and Signature.
nb::dict ToFields(const TensorDescription& tensor);
nb::dict ToFields(const DeviceDescription& device);
nb::dict ToFields(const Signature& signature);

// Throws the built-in exception that suits the error's code.
[[noreturn]] void Raise(const Error& error);

template <typename T>
T Check(Result<T> result) {
  if (!result) Raise(result.error());
  if constexpr (!std::is_void_v<T>) return *std::move(result);
}

}  // namespace nnferry::python
