#pragma once

#include <optional>

#include "ops/strided.h"

namespace nnferry {

// For each axis of a tensor.
struct Slicing {
  Shape begin;
  Shape size;
  Shape step;
};

// The walk as a slice, if each of its axes stays inside one of the source's, in the same order.
std::optional<Slicing> AsSlicing(const StridedRead& read, const Shape& source);

}  // namespace nnferry
