#pragma once

#include <mutex>

#include "runtime/device.h"

namespace nnferry {

// A device that cannot say how fast it is, as a vendor's cannot. It is timed on a few small
// convolutions, once, and only if it has to compete for nodes.
class TimedDevice : public Device {
 public:
  Status Accepts(const Graph& graph, const Node& node) const override = 0;

  Result<Cost> Estimate(const Graph& graph, const Node& node) const final;
  Overhead overhead() const final { return speed().overhead; }

 private:
  struct Speed {
    Overhead overhead;
    // Zero for a type that could not be timed.
    double float_multiply_add_seconds = 0;
    double integer_multiply_add_seconds = 0;
  };

  const Speed& speed() const;

  mutable std::once_flag timed_;
  mutable Speed speed_;
};

}  // namespace nnferry
