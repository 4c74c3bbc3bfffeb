#include "graph/shape.h"

#include <fmt/format.h>

#include "base/integer_math.h"

namespace nnferry {
namespace {

template <typename Dim>
Result<Shape> CheckedShape(std::span<const Dim> dims) {
  if (dims.size() > kMaxRank) {
    return Unsupported("rank {} is above the limit of {}", dims.size(), kMaxRank);
  }
  Shape shape;
  for (const Dim dim : dims) shape.push_back(dim);
  NNF_TRY(shape.Validate());
  return shape;
}

}  // namespace

Result<Shape> Shape::From(std::span<const int64_t> dims) { return CheckedShape(dims); }
Result<Shape> Shape::From(std::span<const int32_t> dims) { return CheckedShape(dims); }

Status Shape::Validate() const {
  int64_t extent = 1;
  for (const int64_t dim : *this) {
    if (dim < 0) return Invalid("shape {} has a negative dimension", *this);
    extent = CheckedMul(extent, std::max<int64_t>(dim, 1)).value_or(kMaxElements + 1);
    if (extent > kMaxElements) {
      return Unsupported("shape {} is above the limit of {} elements", *this, kMaxElements);
    }
  }
  return {};
}

int64_t Shape::Product(int first, int last) const {
  int64_t product = 1;
  for (int axis = first; axis < last; ++axis) product *= dims_[axis];
  return product;
}

Shape Shape::Strides() const {
  Shape strides = *this;
  int64_t stride = 1;
  for (int axis = rank_ - 1; axis >= 0; --axis) {
    strides[axis] = stride;
    stride *= dims_[axis];
  }
  return strides;
}

std::string Shape::ToString() const { return fmt::format("[{}]", fmt::join(begin(), end(), ", ")); }

Result<int> ResolveAxis(int64_t axis, int rank) {
  if (axis < -rank || axis >= rank) return Invalid("axis {} is outside rank {}", axis, rank);
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

Result<Shape> Broadcast(const Shape& a, const Shape& b) {
  const bool a_is_longer = a.rank() >= b.rank();
  Shape result = a_is_longer ? a : b;
  const Shape& shorter = a_is_longer ? b : a;
  for (int axis = 0; axis < shorter.rank(); ++axis) {
    int64_t& dim = result[axis + result.rank() - shorter.rank()];
    if (dim == 1) {
      dim = shorter[axis];
    } else if (shorter[axis] != 1 && shorter[axis] != dim) {
      return Invalid("shapes {} and {} do not broadcast", a, b);
    }
  }
  return result;
}

Shape BroadcastStrides(const Shape& from, const Shape& to) {
  const Shape dense = from.Strides();
  Shape strides;
  for (int axis = from.rank() - to.rank(); axis < from.rank(); ++axis) {
    strides.push_back(axis < 0 || from[axis] == 1 ? 0 : dense[axis]);
  }
  return strides;
}

int64_t OffsetOf(int64_t index, const Shape& shape, const Shape& strides) {
  int64_t offset = 0;
  for (int axis = shape.rank() - 1; axis >= 0 && index > 0; --axis) {
    offset += index % shape[axis] * strides[axis];
    index /= shape[axis];
  }
  return offset;
}

}  // namespace nnferry
