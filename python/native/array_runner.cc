#include "array_runner.h"

#include <algorithm>

#include "gil.h"

namespace nnferry::python {
namespace {

// An array's memory, which cannot move while this lives. The buffer protocol serves every element
// type alike, in a fraction of the time that nb::ndarray takes.
class HeldArray {
 public:
  HeldArray() = default;
  HeldArray(const HeldArray&) = delete;
  HeldArray& operator=(const HeldArray&) = delete;
  ~HeldArray() { PyBuffer_Release(&buffer_); }

  void Hold(nb::handle array, int flags) {
    if (PyObject_GetBuffer(array.ptr(), &buffer_, flags) != 0) throw nb::python_error();
  }

  std::span<const int64_t> shape() const { return {buffer_.shape, buffer_.shape + buffer_.ndim}; }
  std::span<std::byte> bytes() const {
    return {static_cast<std::byte*>(buffer_.buf), static_cast<size_t>(buffer_.len)};
  }

 private:
  Py_buffer buffer_{};
};

}  // namespace

ArrayRunner::ArrayRunner(const Model& model, bool is_resizable)
    : model_(model), instance_(Check(model.NewInstance())), is_resizable_(is_resizable) {
  for (const TensorDescription& output : model.outputs()) {
    output_dtypes_.push_back(ToDtype(output.type));
  }
}

nb::list ArrayRunner::Run(const nb::list& arrays) {
  std::vector<HeldArray> held(model_.inputs().size());
  std::vector<TensorView> inputs(held.size());
  for (size_t i = 0; i < held.size(); ++i) {
    held[i].Hold(arrays[i], PyBUF_ND);
    inputs[i] = {model_.inputs()[i].type, held[i].shape(), held[i].bytes()};
    if (is_resizable_) Check(instance_.ResizeInput(i, inputs[i].shape));
  }
  Check(WithoutGil([&] { return instance_.Run(inputs); }));

  nb::list results;
  for (size_t i = 0; i < output_dtypes_.size(); ++i) {
    results.append(CopyOf(instance_.outputs()[i], output_dtypes_[i]));
  }
  return results;
}

nb::object ArrayRunner::CopyOf(const TensorView& output, const nb::object& dtype) const {
  nb::list shape;
  for (const int64_t length : output.shape) shape.append(length);
  nb::object array = empty_(shape, dtype);
  HeldArray held;
  held.Hold(array, PyBUF_WRITABLE);
  std::ranges::copy(output.bytes, held.bytes().begin());
  return array;
}

}  // namespace nnferry::python
