#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>

#include "base/error.h"
#include "graph/limits.h"

namespace nnferry {

// Up to kMaxRank numbers, one for each axis, held without allocation.
class Shape {
 public:
  Shape() = default;
  Shape(std::initializer_list<int64_t> dims) {
    for (const int64_t dim : dims) push_back(dim);
  }
  // For dimensions from outside: checks the rank, then Validate().
  static Result<Shape> From(std::span<const int64_t> dims);
  static Result<Shape> From(std::span<const int32_t> dims);

  // Refuses negative dimensions and more than kMaxElements. An empty tensor's other dimensions
  // count too, so that no stride overflows.
  Status Validate() const;

  int rank() const { return rank_; }
  int64_t& operator[](int axis) { return dims_[axis]; }
  int64_t operator[](int axis) const { return dims_[axis]; }
  int64_t back() const { return dims_[rank_ - 1]; }
  int64_t& back() { return dims_[rank_ - 1]; }
  const int64_t* begin() const { return dims_.data(); }
  const int64_t* end() const { return dims_.data() + rank_; }
  // The caller makes sure that there is room.
  void push_back(int64_t dim) { dims_.at(rank_++) = dim; }

  // The product of the dimensions in [first, last).
  int64_t Product(int first, int last) const;
  int64_t elements() const { return Product(0, rank_); }
  // The distance between neighbours along each axis of a dense tensor, in elements.
  Shape Strides() const;
  std::string ToString() const;  // "[1, 224, 224, 3]"

  bool operator==(const Shape& other) const {
    return std::equal(begin(), end(), other.begin(), other.end());
  }

 private:
  std::array<int64_t, kMaxRank> dims_{};
  int rank_ = 0;
};

// Turns an axis in [-rank, rank) into one in [0, rank).
Result<int> ResolveAxis(int64_t axis, int rank);

// The shape that NumPy's broadcasting gives.
Result<Shape> Broadcast(const Shape& a, const Shape& b);

// Strides that read a dense tensor of shape `from` as one of shape `to`: 0 where it repeats.
Shape BroadcastStrides(const Shape& from, const Shape& to);

// The offset of the `index`-th element, in row-major order, of a tensor with these strides.
int64_t OffsetOf(int64_t index, const Shape& shape, const Shape& strides);

}  // namespace nnferry

template <>
struct fmt::formatter<nnferry::Shape> : fmt::formatter<fmt::string_view> {
  auto format(const nnferry::Shape& shape, fmt::format_context& context) const {
    return fmt::format_to(context.out(), "{}", shape.ToString());
  }
};
