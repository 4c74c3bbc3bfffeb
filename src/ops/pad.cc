#include "ops/pad.h"

#include <cstring>

#include "ops/operands.h"
#include "ops/rows.h"

namespace nnferry {
namespace {

void Fill(const Output& output, const Input& value) {
  auto* bytes = output.as<std::byte>();
  int64_t filled = output.type->element_size();
  if (value.present()) {
    std::memcpy(bytes, value.data, filled);
  } else {
    const int64_t zero = output.type->is_quantized() ? output.type->zero_point() : 0;
    Store(std::span(&zero, 1), output, 0);
  }
  // Doubling what is filled serves every element size at the speed of memcpy.
  for (const int64_t total = output.byte_size(); filled < total; filled *= 2) {
    std::memcpy(bytes + filled, bytes, std::min(filled, total - filled));
  }
}

}  // namespace

Result<Pad::Amounts> Pad::AmountsOf(Inputs inputs) {
  const int64_t rank = inputs[0].shape.rank();
  if (inputs[1].shape != Shape{rank, 2}) {
    return Invalid("the amounts are {}, not [{}, 2]", inputs[1].shape, rank);
  }
  Amounts amounts;
  for (int64_t i = 0; i < 2 * rank; ++i) {
    const int64_t amount = IndexAt(inputs[1], i);
    NNF_TRY(CheckSize("an amount of padding", amount, 0));
    (i % 2 == 0 ? amounts.before : amounts.after).push_back(amount);
  }
  return amounts;
}

std::string_view Pad::name() const { return "Pad"; }

Status Pad::Check(Types inputs, Types outputs) const {
  NNF_TRY(CheckMovement(inputs, outputs, {.required = 2, .optional = 1}));
  return inputs[2] == nullptr ? Status() : CheckCopy("the value", *inputs[2], *inputs[0]);
}

Result<Shapes> Pad::InferShapes(Inputs inputs) const {
  if (inputs[2].present()) NNF_TRY(CheckElements("the value", inputs[2].shape, 1));
  const Amounts amounts = NNF_TRY(AmountsOf(inputs));
  Shape shape = inputs[0].shape;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    shape[axis] += amounts.before[axis] + amounts.after[axis];
  }
  return Shapes{shape};
}

Status Pad::Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> /*scratch*/) const {
  const Input& input = inputs[0];
  const Output& output = outputs[0];
  if (output.shape.elements() > input.shape.elements()) Fill(output, inputs[2]);
  if (input.shape.elements() == 0) return {};
  const Shape before = NNF_TRY(AmountsOf(inputs)).before;
  const Shape strides = output.shape.Strides();
  int64_t offset = 0;
  for (int axis = 0; axis < strides.rank(); ++axis) offset += before[axis] * strides[axis];
  const int64_t size = output.type->element_size();
  CopyStrided(input.shape, size, input.as<std::byte>(), input.shape.Strides(),
              output.as<std::byte>() + offset * size, strides);
  return {};
}

}  // namespace nnferry
