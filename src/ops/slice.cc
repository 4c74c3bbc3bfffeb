#include "ops/slice.h"

#include <bit>

#include "ops/operands.h"

namespace nnferry {
namespace {

constexpr int64_t kMaxTerms = 31;  // The masks have a bit for each.

// Builds a walk by consuming the input's axes from first to last.
class Indexer {
 public:
  explicit Indexer(const Shape& input) : input_(input), strides_(input.Strides()) {}

  int64_t length() const { return input_[axis_]; }
  int axes_left() const { return input_.rank() - axis_; }
  const StridedRead& read() const { return read_; }

  void Range(int64_t first, int64_t count, int64_t step) {
    if (count > 0) read_.offset += first * strides_[axis_];
    Append(count, (count > 1 ? step : 1) * strides_[axis_]);
    ++axis_;
  }

  void Whole(int axes) {
    for (int i = 0; i < axes; ++i) Range(0, length(), 1);
  }

  Status Pick(int64_t index) {
    if (index < -length() || index >= length()) {
      return Invalid("index {} is outside axis {} of {}", index, axis_, input_);
    }
    read_.offset += (index < 0 ? index + length() : index) * strides_[axis_];
    ++axis_;
    return {};
  }

  void NewAxis() { Append(1, 0); }

 private:
  void Append(int64_t count, int64_t stride) {
    read_.shape.push_back(count);
    read_.strides.push_back(stride);
  }

  Shape input_;
  Shape strides_;
  int axis_ = 0;
  StridedRead read_;
};

// Beyond this, all values index alike, and within it no sum overflows.
int64_t Bounded(int64_t value) { return std::clamp(value, -2 * kMaxElements, 2 * kMaxElements); }

bool Has(uint32_t mask, int64_t term) { return (mask >> term & 1) != 0; }

// One term of the form begin:end:step, or a single index.
Status TakeTerm(const StridedSlice& op, Inputs inputs, int64_t term, Indexer& indexer) {
  const int64_t begin = IndexAt(inputs[1], term);
  const int64_t end = Bounded(IndexAt(inputs[2], term));
  const int64_t step = Bounded(IndexAt(inputs[3], term));
  if (step == 0) return Invalid("the stride of term {} is 0", term);
  if (Has(op.masks.shrink_axis, term)) return indexer.Pick(Has(op.masks.begin, term) ? 0 : begin);

  const int64_t length = indexer.length();
  const int64_t least = step > 0 ? 0 : -1;
  const int64_t greatest = least + length;
  const auto place = [&](int64_t index) {
    return std::clamp(index < 0 ? index + length : index, least, greatest);
  };
  int64_t first = place(begin);
  if (Has(op.masks.begin, term)) first = step > 0 ? least : greatest;
  int64_t last = op.offset ? std::clamp(first + end, least, greatest) : place(end);
  if (Has(op.masks.end, term)) last = step > 0 ? greatest : least;

  const int64_t distance = step > 0 ? last - first : first - last;
  indexer.Range(first, distance > 0 ? (distance - 1) / std::abs(step) + 1 : 0, step);
  return {};
}

// The number of axes that no term names, which an ellipsis stands for.
Result<int> CountUnnamedAxes(const StridedSlice::Masks& masks, int64_t terms, const Shape& input) {
  if (terms > kMaxTerms) return Unsupported("{} terms are above the limit of {}", terms, kMaxTerms);
  const uint32_t all = (uint32_t{1} << terms) - 1;
  const uint32_t ellipses = all & masks.ellipsis;
  const uint32_t new_axes = all & ~ellipses & masks.new_axis;
  const uint32_t named = all & ~ellipses & ~new_axes;
  if (std::popcount(ellipses) > 1) return Invalid("it has {} ellipses", std::popcount(ellipses));
  if (std::popcount(named) > input.rank()) {
    return Invalid("{} axes are indexed, but the input is {}", std::popcount(named), input);
  }
  const int rank =
      input.rank() + std::popcount(new_axes) - std::popcount(named & masks.shrink_axis);
  if (rank > kMaxRank) return Unsupported("rank {} is above the limit of {}", rank, kMaxRank);
  return input.rank() - std::popcount(named);
}

}  // namespace

Result<StridedRead> Slice::Read(Inputs inputs, size_t /*output*/) const {
  const Shape& input = inputs[0].shape;
  const Shape begin = NNF_TRY(ReadIndices("the beginning", inputs[1], input.rank()));
  const Shape size = NNF_TRY(ReadIndices("the size", inputs[2], input.rank()));
  Indexer indexer(input);
  for (int axis = 0; axis < input.rank(); ++axis) {
    const int64_t room = begin[axis] < 0 ? -1 : input[axis] - begin[axis];
    const int64_t count = size[axis] == -1 ? room : size[axis];
    if (count < 0 || count > room) {
      return Invalid("a slice of {} from {} is not inside {}", size, begin, input);
    }
    indexer.Range(begin[axis], count, 1);
  }
  return indexer.read();
}

std::string_view Slice::name() const { return "Slice"; }

Status Slice::Check(Types inputs, Types outputs) const {
  return CheckOperands(inputs, outputs, 3, 1);
}

Result<Shapes> Slice::InferShapes(Inputs inputs) const {
  return Shapes{NNF_TRY(Read(inputs, 0)).shape};
}

Result<StridedRead> StridedSlice::Read(Inputs inputs, size_t /*output*/) const {
  const int64_t terms = inputs[1].shape.elements();
  NNF_TRY(CheckElements("the end", inputs[2].shape, terms));
  NNF_TRY(CheckElements("the stride", inputs[3].shape, terms));
  const int unnamed_axes = NNF_TRY(CountUnnamedAxes(masks, terms, inputs[0].shape));
  Indexer indexer(inputs[0].shape);
  for (int64_t term = 0; term < terms; ++term) {
    if (Has(masks.ellipsis, term)) {
      indexer.Whole(unnamed_axes);
    } else if (Has(masks.new_axis, term)) {
      indexer.NewAxis();
    } else {
      NNF_TRY(TakeTerm(*this, inputs, term, indexer));
    }
  }
  indexer.Whole(indexer.axes_left());
  return indexer.read();
}

std::string_view StridedSlice::name() const { return "StridedSlice"; }

Status StridedSlice::Check(Types inputs, Types outputs) const {
  return CheckOperands(inputs, outputs, 4, 1);
}

Result<Shapes> StridedSlice::InferShapes(Inputs inputs) const {
  return Shapes{NNF_TRY(Read(inputs, 0)).shape};
}

}  // namespace nnferry
