#include "ops/shape_of.h"

#include "ops/elements.h"
#include "ops/operands.h"

namespace nnferry {

std::string_view ShapeOf::name() const { return "ShapeOf"; }

Status ShapeOf::Check(Types inputs, Types outputs) const {
  NNF_TRY(CheckArity(inputs, outputs, {}));
  return CheckType("the output", *outputs[0], types::kIndex);
}

Result<Shapes> ShapeOf::InferShapes(Inputs inputs) const {
  return Shapes{Shape{inputs[0].shape.rank()}};
}

Status ShapeOf::Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> /*scratch*/) const {
  Store(std::span(inputs[0].shape.begin(), inputs[0].shape.end()), outputs[0], 0);
  return {};
}

}  // namespace nnferry
