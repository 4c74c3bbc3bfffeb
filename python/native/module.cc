// nnferry._native: the C++ API, for the package to build on. _native.pyi describes it.

#include <memory>

#include "array_runner.h"
#include "gil.h"
#include "nnferry/litert_delegate.h"

namespace nnferry::python {
namespace {

// The model reads its weights from the bytes, so they go last.
struct LoadedModel {
  LoadedModel(nb::bytes file, const nb::dict& options)
      : content(std::move(file)), model(Load(content, ToSettings(options))) {}

  static Model Load(const nb::bytes& content, const Settings& settings) {
    const auto bytes = std::as_bytes(std::span(content.c_str(), content.size()));
    return Check(WithoutGil([&] { return Model::FromBorrowedBytes(bytes, settings); }));
  }

  nb::bytes content;
  Model model;
};

struct Delegate {
  explicit Delegate(const nb::dict& options)
      : pointer(Check(CreateLiteRtDelegate(ToSettings(options))), &DestroyLiteRtDelegate) {}

  std::unique_ptr<TfLiteDelegate, void (*)(TfLiteDelegate*)> pointer;
};

template <typename Descriptions>
nb::list FieldsOfEach(const Descriptions& descriptions) {
  nb::list list;
  for (const auto& description : descriptions) list.append(ToFields(description));
  return list;
}

}  // namespace

NB_MODULE(_native, module) {
  // A daemon thread may still hold a model when the interpreter ends.
  nb::set_leak_warnings(false);

  module.attr("version") = ToText(Version());
  module.def("devices", [](const nb::dict& options) {
    return FieldsOfEach(Check(DescribeDevices(ToSettings(options))));
  });

  nb::class_<ArrayRunner>(module, "Runner")
      .def("run", &ArrayRunner::Run)
      .def("reset_state", &ArrayRunner::ResetState);

  using Self = const LoadedModel&;
  nb::class_<LoadedModel>(module, "Model")
      .def(nb::init<nb::bytes, const nb::dict&>())
      .def("inputs", [](Self self) { return FieldsOfEach(self.model.inputs()); })
      .def("outputs", [](Self self) { return FieldsOfEach(self.model.outputs()); })
      .def("device", [](Self self) { return ToFields(self.model.device()); })
      .def("has_state", [](Self self) { return self.model.has_state(); })
      .def("signatures", [](Self self) { return FieldsOfEach(self.model.signatures()); })
      .def(
          "new_runner",
          [](Self self, bool is_resizable) { return new ArrayRunner(self.model, is_resizable); },
          nb::keep_alive<0, 1>());

  // This one method is all that the interpreters of LiteRT and TensorFlow ask of a delegate.
  nb::class_<Delegate>(module, "Delegate")
      .def(nb::init<const nb::dict&>())
      .def("_get_native_delegate_pointer",
           [](const Delegate& self) { return reinterpret_cast<uintptr_t>(self.pointer.get()); });
}

}  // namespace nnferry::python
