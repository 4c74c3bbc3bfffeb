#pragma once

#include "devices/nnapi/writer.h"

namespace nnferry::nnapi::vendor {

// A specialised graph in NNAPI's terms, or the reason why it cannot be put in them.
Result<Blueprint> Translate(const Graph& graph, const Dialect& dialect);

// The families of operators. Each writes the present node, or gives false if it is not theirs.
bool WriteElementwise(Writer& w);
bool WriteMovement(Writer& w);
bool WriteProduct(Writer& w);
bool WriteSpatial(Writer& w);

// Calls the function if the present node's operator is a T.
template <typename T>
bool WriteIf(Writer& w, void (*write)(Writer&, const T&)) {
  const T* op = w.node().As<T>();
  if (op != nullptr) write(w, *op);
  return op != nullptr;
}

}  // namespace nnferry::nnapi::vendor
