#pragma once

#include <optional>

#include "devices/nnrt/writer.h"

namespace nnferry::nnrt {

// A specialised graph in NNRT's terms, or the reason why it cannot be put in them.
Result<Translation> WriteGraph(const Graph& graph);

// The families of operators. Each writes the present node, or gives nothing if it is not theirs.
std::optional<Status> WriteElementwise(Writer& w);
std::optional<Status> WriteMovement(Writer& w);
std::optional<Status> WriteLayer(Writer& w);

// Calls the first of the functions that takes the present node's operator.
template <typename... Ops>
std::optional<Status> Dispatch(Writer& w, Status (*... writers)(Writer&, const Ops&)) {
  std::optional<Status> status;
  const auto attempt = [&]<typename T>(Status (*write)(Writer&, const T&)) {
    if (const T* op = w.node().As<T>(); op != nullptr && !status) status = write(w, *op);
  };
  (attempt(writers), ...);
  return status;
}

}  // namespace nnferry::nnrt
