#include "conversions.h"

#include <nanobind/stl/string.h>

namespace nnferry::python {
namespace {

template <typename T>
nb::tuple ToTuple(const std::vector<T>& values) {
  nb::list list;
  for (const T& value : values) {
    if constexpr (std::is_same_v<T, std::string>) {
      list.append(ToText(value));
    } else {
      list.append(value);
    }
  }
  return nb::tuple(list);
}

PyObject* ExceptionFor(ErrorCode code) {
  switch (code) {
    case ErrorCode::kInvalid:
      return PyExc_ValueError;
    case ErrorCode::kUnsupported:
      return PyExc_NotImplementedError;
    case ErrorCode::kIo:
      return PyExc_OSError;
    case ErrorCode::kOutOfMemory:
      return PyExc_MemoryError;
    case ErrorCode::kTimedOut:
      return PyExc_TimeoutError;
    case ErrorCode::kInternal:
      break;
  }
  return PyExc_RuntimeError;
}

}  // namespace

nb::str ToText(std::string_view text) {
  PyObject* decoded = PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace");
  if (decoded == nullptr) throw nb::python_error();
  return nb::steal<nb::str>(decoded);
}

Settings ToSettings(const nb::dict& options) {
  Settings settings;
  for (const auto& [name, value] : options) {
    const auto bytes = nb::cast<nb::bytes>(value);
    settings.push_back({nb::cast<std::string>(name), {bytes.c_str(), bytes.size()}});
  }
  return settings;
}

nb::object ToDtype(DataType type) {
  return nb::module_::import_("numpy").attr("dtype")(ToText(NameOf(type)));
}

nb::dict ToFields(const TensorDescription& tensor) {
  nb::dict fields;
  fields["signature_name"] = ToText(tensor.signature_name);
  fields["tensor_name"] = ToText(tensor.name);
  fields["dtype"] = ToDtype(tensor.type);
  fields["shape"] = tensor.shape ? nb::object(ToTuple(*tensor.shape)) : nb::none();
  fields["dynamic_axes"] = ToTuple(tensor.dynamic_axes);
  fields["scales"] = ToTuple(tensor.scales);
  fields["zero_points"] = ToTuple(tensor.zero_points);
  fields["quantized_axis"] = tensor.quantized_axis;
  return fields;
}

nb::dict ToFields(const DeviceDescription& device) {
  nb::dict fields;
  fields["name"] = ToText(device.name);
  fields["type"] = ToText(device.type);
  fields["description"] = ToText(device.description);
  return fields;
}

nb::dict ToFields(const Signature& signature) {
  nb::dict fields;
  fields["key"] = ToText(signature.key);
  fields["inputs"] = ToTuple(signature.inputs);
  fields["outputs"] = ToTuple(signature.outputs);
  fields["is_default"] = signature.is_default;
  return fields;
}

void Raise(const Error& error) {
  PyErr_SetObject(ExceptionFor(error.code), ToText(error.message).ptr());
  throw nb::python_error();
}

}  // namespace nnferry::python
