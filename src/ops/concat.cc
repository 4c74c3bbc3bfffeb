#include "ops/concat.h"

#include "ops/operands.h"
#include "ops/rows.h"

namespace nnferry {

std::string_view Concat::name() const { return "Concat"; }

Status Concat::Check(Types inputs, Types outputs) const {
  if (inputs.empty()) return Invalid("it has no inputs");
  NNF_TRY(CheckArity(inputs, outputs, {.required = inputs.size()}));
  for (const TensorType* input : inputs) NNF_TRY(CheckCopy("an input", *input, *inputs[0]));
  return CheckCopy("the output", *outputs[0], *inputs[0]);
}

Result<Shapes> Concat::InferShapes(Inputs inputs) const {
  const Shape& first = inputs[0].shape;
  const int joined = NNF_TRY(ResolveAxis(axis, first.rank()));
  Shape shape = first;
  for (const Input& input : inputs.subspan(1)) {
    if (input.shape.rank() != first.rank() ||
        Without(input.shape, joined) != Without(first, joined)) {
      return Invalid("{} and {} cannot be joined along axis {}", first, input.shape, axis);
    }
    shape[joined] += input.shape[joined];
  }
  return Shapes{shape};
}

Status Concat::Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> /*scratch*/) const {
  const Output& output = outputs[0];
  const int joined = NNF_TRY(ResolveAxis(axis, output.shape.rank()));
  const int64_t size = output.type->element_size();
  const Shape strides = output.shape.Strides();
  int64_t offset = 0;
  for (const Input& input : inputs) {
    if (input.shape.elements() == 0) continue;
    CopyStrided(input.shape, size, input.as<std::byte>(), input.shape.Strides(),
                output.as<std::byte>() + offset * size, strides);
    offset += input.shape[joined] * strides[joined];
  }
  return {};
}

}  // namespace nnferry
