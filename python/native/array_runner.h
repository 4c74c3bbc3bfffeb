#pragma once

#include <vector>

#include "conversions.h"

namespace nnferry::python {

// An Instance that takes and gives NumPy arrays. One thread uses it at a time.
class ArrayRunner {
 public:
  ArrayRunner(const Model& model, bool is_resizable);

  // The arrays are in C order and have the inputs' types. They are read where they lie, and the
  // results are new arrays.
  nb::list Run(const nb::list& arrays);

  void ResetState() { Check(instance_.ResetState()); }

 private:
  nb::object CopyOf(const TensorView& output, const nb::object& dtype) const;

  Model model_;
  Instance instance_;
  bool is_resizable_;
  nb::object empty_ = nb::module_::import_("numpy").attr("empty");
  std::vector<nb::object> output_dtypes_;
};

}  // namespace nnferry::python
