#pragma once

#include <optional>

#include "ops/strided.h"

namespace nnferry {

// For each axis of a tensor.
struct Slicing {
  // Just past the last elements. Bit n of `open` is set where that is before the first element,
  // since an end of -1 would mean the last.
  struct Ends {
    Shape at;
    int64_t open = 0;
  };
  Ends ends() const;

  Shape begin;
  Shape size;
  Shape step;
};

// The walk as a slice, if each of its axes stays inside one of the source's, in the same order.
std::optional<Slicing> AsSlicing(const StridedRead& read, const Shape& source);

}  // namespace nnferry
