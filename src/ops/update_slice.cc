#include "ops/update_slice.h"

#include "ops/operands.h"
#include "ops/rows.h"

namespace nnferry {

Status UpdateSlice::Check(Types inputs, Types outputs) const {
  NNF_TRY(CheckArity(inputs, outputs, {.required = 3}));
  NNF_TRY(CheckCopy("the block", *inputs[1], *inputs[0]));
  return CheckMovement(std::array{inputs[0], inputs[2]}, outputs, {.required = 2});
}

Result<Shapes> UpdateSlice::InferShapes(Inputs inputs) const {
  const Shape& whole = inputs[0].shape;
  const Shape& block = inputs[1].shape;
  if (!std::ranges::equal(block, whole, std::less_equal())) {
    return Invalid("the block {} does not fit in {}", block, whole);
  }
  NNF_TRY(CheckElements("the list of first indices", inputs[2].shape, whole.rank()));
  return Shapes{whole};
}

Status UpdateSlice::Evaluate(Inputs inputs, Outputs outputs,
                             std::span<std::byte> /*scratch*/) const {
  const Shape& whole = inputs[0].shape;
  const Shape& block = inputs[1].shape;
  std::copy_n(inputs[0].as<std::byte>(), inputs[0].byte_size(), outputs[0].as<std::byte>());
  if (block.elements() == 0) return {};
  const Shape strides = whole.Strides();
  int64_t offset = 0;
  for (int axis = 0; axis < whole.rank(); ++axis) {
    offset +=
        strides[axis] * std::clamp<int64_t>(IndexAt(inputs[2], axis), 0, whole[axis] - block[axis]);
  }
  const int64_t size = inputs[0].type->element_size();
  CopyStrided(block, size, inputs[1].as<std::byte>(), block.Strides(),
              outputs[0].as<std::byte>() + offset * size, strides);
  return {};
}

}  // namespace nnferry
