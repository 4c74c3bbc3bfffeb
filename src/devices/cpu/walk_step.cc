#include <algorithm>

#include "base/thread_pool.h"
#include "devices/cpu/movement_steps.h"
#include "passes/simplify.h"

namespace nnferry::cpu {
namespace {

// Copies the walk as planes: its last axis, by the other axis that is densest in the source.
class WalkStep final : public Step {
 public:
  WalkStep(const Context& context, const Node& node)
      : kernels_(context.kernels), source_(node.inputs[0]), result_(node.outputs[0]) {
    operations = {{context.graph, node, "walk"}};
    tensors = {source_, result_};
    workers = context.ThreadsFor(static_cast<double>(context.graph[result_].byte_size()) / 8);

    const int64_t size = context.type(source_).element_size();
    const StridedRead read = MergeAxes(node.As<Walk>()->read);
    const Shape dense = read.shape.Strides();
    offset_ = read.offset * size;
    // An unbroken last axis is one long element.
    const bool is_unbroken = read.strides.back() == 1;
    element_bytes_ = is_unbroken ? read.shape.back() * size : size;
    const int last = read.shape.rank() - (is_unbroken ? 2 : 1);
    int densest = -1;
    for (int axis = 0; axis < last; ++axis) {
      if (densest < 0 || std::abs(read.strides[axis]) <= std::abs(read.strides[densest]))
        densest = axis;
    }
    for (int axis = 0; axis <= last; ++axis) {
      const Axis walked{read.shape[axis], read.strides[axis] * size, dense[axis] * size};
      if (axis == last) {
        columns_ = walked;
      } else if (axis == densest) {
        rows_ = walked;
      } else {
        planes_.push_back(walked.size);
        source_strides_.push_back(walked.source_stride);
        result_strides_.push_back(walked.result_stride);
      }
    }
    parts_ = planes_.elements() < workers ? std::min<int64_t>(workers, rows_.size) : 1;
  }

  Status Run(const Frame& frame) const override {
    ParallelFor(workers, planes_.elements() * parts_, [&](int64_t task, int /*worker*/) {
      const int64_t plane = task / parts_;
      const int64_t first = rows_.size * (task % parts_) / parts_;
      const int64_t end = rows_.size * (task % parts_ + 1) / parts_;
      const std::byte* from =
          frame.Data(source_) + offset_ + OffsetOf(plane, planes_, source_strides_);
      std::byte* to = frame.Data(result_) + OffsetOf(plane, planes_, result_strides_);
      CopyPlane({from + first * rows_.source_stride, rows_.source_stride},
                {to + first * rows_.result_stride, rows_.result_stride},
                {end - first, columns_.size});
    });
    return {};
  }

 private:
  struct Axis {
    int64_t size = 1;
    int64_t source_stride = 0;
    int64_t result_stride = 0;
  };

  void CopyPlane(Source from, Target to, Extent extent) const {
    const int64_t step = columns_.source_stride;
    // The kernel reads vectors along the rows, and writes 16 bytes along the columns, unless one of
    // the two sides is a dense run of short pixels.
    const bool has_blocks = extent.rows >= 4 && extent.columns * element_bytes_ >= 4;
    const bool has_run = std::min(extent.rows, extent.columns) > 1 &&
                         (extent.rows > extent.columns ? to.pitch == extent.columns * element_bytes_
                                                       : step == extent.rows * element_bytes_);
    if ((element_bytes_ == 4 || element_bytes_ == 1) && from.pitch == element_bytes_ &&
        (has_blocks || has_run)) {
      return kernels_.transpose(element_bytes_, {from.data, step}, to,
                                {extent.columns, extent.rows});
    }
    // The longer side makes the inner loop.
    const bool is_wide = extent.columns >= std::min<int64_t>(extent.rows, 16);
    for (int64_t row = 0; is_wide && row < extent.rows; ++row) {
      kernels_.copy({from.data + row * from.pitch, step}, nullptr,
                    {to.data + row * to.pitch, element_bytes_}, {extent.columns, element_bytes_});
    }
    for (int64_t column = 0; !is_wide && column < extent.columns; ++column) {
      kernels_.copy({from.data + column * step, from.pitch}, nullptr,
                    {to.data + column * element_bytes_, to.pitch}, {extent.rows, element_bytes_});
    }
  }

  const Kernels& kernels_;
  TensorId source_;
  TensorId result_;
  int64_t offset_;
  int64_t element_bytes_;
  Axis rows_;
  Axis columns_;
  Shape planes_;
  Shape source_strides_;
  Shape result_strides_;
  int64_t parts_;  // Of each plane, where planes are too few to share among threads.
};

}  // namespace

std::unique_ptr<Step> MakeWalkStep(const Context& context, const Node& node) {
  return std::make_unique<WalkStep>(context, node);
}

}  // namespace nnferry::cpu
