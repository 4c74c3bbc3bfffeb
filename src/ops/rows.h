#pragma once

#include <array>
#include <initializer_list>

#include "graph/shape.h"
#include "ops/elements.h"

namespace nnferry {

// Walks a shape in row-major order through up to three tensors, each with its own strides. Axes
// that all of them cross evenly are merged, so that the rows are as long as they can be.
class Rows {
 public:
  static constexpr size_t kMaxTensors = 3;
  using Strides = std::array<Stride, kMaxTensors>;

  Rows(const Shape& shape, std::initializer_list<Shape> strides);

  int64_t length() const { return length_; }
  int64_t elements() const { return count_ * length_; }

  // Calls visit(start, at) for each row. It holds elements [start, start + length()) of the walk,
  // which lie at `at[n]` in tensor n.
  template <typename Visit>
  void ForEach(const Visit& visit) const {
    Strides at = first_;
    std::array<int64_t, kMaxRank> position{};
    for (int64_t row = 0; row < count_; ++row) {
      visit(row * length_, at);
      for (int axis = rank_ - 1; axis >= 0; --axis) {
        const bool wraps = ++position[axis] == axes_[axis].length;
        const int64_t moves = wraps ? 1 - axes_[axis].length : 1;
        for (size_t n = 0; n < kMaxTensors; ++n) at[n].offset += moves * axes_[axis].steps[n];
        if (!wraps) break;
        position[axis] = 0;
      }
    }
  }

 private:
  struct Axis {
    int64_t length;
    std::array<int64_t, kMaxTensors> steps;
  };

  void Append(const Axis& axis);

  std::array<Axis, kMaxRank> axes_{};  // Those that lead from row to row.
  int rank_ = 0;
  int64_t count_ = 0;
  int64_t length_ = 1;
  Strides first_;
};

// Copies each element of `shape` between two strided layouts that do not overlap.
void CopyStrided(const Shape& shape, int64_t element_size, const std::byte* from,
                 const Shape& from_strides, std::byte* to, const Shape& to_strides);

// Calls visit(start, a_values, b_values) for runs of two inputs that are broadcast to `shape`.
template <typename T, typename Visit>
void ForEachBroadcastRun(const Input& a, const Input& b, const Shape& shape, const Visit& visit) {
  const Rows rows(shape, {BroadcastStrides(a.shape, shape), BroadcastStrides(b.shape, shape)});
  T b_run[kRunLength];
  rows.ForEach([&](int64_t row, const Rows::Strides& at) {
    ForEachRun<T>(rows.length(), [&](int64_t start, std::span<T> a_values) {
      const std::span<T> b_values(b_run, a_values.size());
      Load(a, at[0].From(start), a_values);
      Load(b, at[1].From(start), b_values);
      visit(row + start, a_values, std::span<const T>(b_values));
    });
  });
}

}  // namespace nnferry
