#pragma once

#include <cstdint>

#include "base/error.h"

namespace nnferry {

// How a filter or pool slides along one spatial axis.
struct WindowAxis {
  int64_t stride = 1;
  int64_t dilation = 1;
  int64_t pad_before = 0;
  int64_t pad_after = 0;
  // Replaces the two paddings with those that make the output ceil(input / stride) long; an odd
  // total puts the extra one after. They depend on the input's size, which may change between runs.
  bool pad_same = false;
};

struct Window {
  WindowAxis y;
  WindowAxis x;
};

// A WindowAxis on an input of known size. Tap t of output o reads input Source(o, t), which is
// padding if it lies outside [0, input).
struct Sweep {
  int64_t input = 1;
  int64_t output = 1;
  int64_t taps = 1;
  int64_t stride = 1;
  int64_t dilation = 1;
  int64_t pad_before = 0;

  int64_t Source(int64_t output_index, int64_t tap) const {
    return output_index * stride + tap * dilation - pad_before;
  }
  // The length of input that `outputs` neighbouring outputs span, padding included.
  int64_t Span(int64_t outputs) const { return (outputs - 1) * stride + (taps - 1) * dilation + 1; }
  // The padding after the input that the sweep reaches, or less than zero if it stops short.
  int64_t PadAfter() const { return Span(output) - input - pad_before; }

  // The taps [first, last) of an output that are not padding. There are none if first >= last.
  struct Taps {
    int64_t first;
    int64_t last;
  };
  Taps Inside(int64_t output_index) const;
};

// Strides and dilations are at least 1, paddings at least 0, and all at most kMaxElements.
Status Check(const Window& window);

// Refuses a window that does not fit in the padded input, unless the input is empty: then the
// output is empty too.
Result<Sweep> Resolve(const WindowAxis& axis, int64_t input, int64_t taps);

// For the operators that have no dilation.
Status CheckUndilated(const Window& window);

}  // namespace nnferry
