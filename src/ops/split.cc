#include "ops/split.h"

#include "ops/operands.h"

namespace nnferry {

Result<StridedRead> Split::Read(Inputs inputs, size_t output) const {
  const Shape& input = inputs[0].shape;
  const int axis = NNF_TRY(ReadAxis(inputs[1], input.rank()));
  if (input[axis] % count != 0) {
    return Invalid("axis {} of {} does not divide into {} parts", axis, input, count);
  }
  StridedRead read{.shape = input, .strides = input.Strides()};
  read.shape[axis] /= count;
  read.offset = static_cast<int64_t>(output) * read.shape[axis] * read.strides[axis];
  return read;
}

std::string_view Split::name() const { return "Split"; }

Status Split::Check(Types inputs, Types outputs) const {
  NNF_TRY(CheckSize("the number of parts", count, 1));
  return CheckOperands(inputs, outputs, 2, count);
}

Result<Shapes> Split::InferShapes(Inputs inputs) const {
  return Shapes(count, NNF_TRY(Read(inputs, 0)).shape);
}

Result<StridedRead> Unpack::Read(Inputs inputs, size_t output) const {
  const Shape& input = inputs[0].shape;
  const int dropped = NNF_TRY(ResolveAxis(axis, input.rank()));
  if (input[dropped] != count) {
    return Invalid("axis {} of {} does not have length {}", axis, input, count);
  }
  const Shape strides = input.Strides();
  return StridedRead{static_cast<int64_t>(output) * strides[dropped], Without(input, dropped),
                     Without(strides, dropped)};
}

std::string_view Unpack::name() const { return "Unpack"; }

Status Unpack::Check(Types inputs, Types outputs) const {
  NNF_TRY(CheckSize("the number of parts", count, 1));
  return CheckOperands(inputs, outputs, 1, count);
}

Result<Shapes> Unpack::InferShapes(Inputs inputs) const {
  return Shapes(count, NNF_TRY(Read(inputs, 0)).shape);
}

}  // namespace nnferry
