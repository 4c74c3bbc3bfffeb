#include "ops/bitcast.h"

#include "ops/concat.h"
#include "ops/operands.h"
#include "ops/reshape.h"
#include "ops/split.h"

namespace nnferry {

Status Bitcast::Check(Types inputs, Types outputs) const {
  NNF_TRY(CheckArity(inputs, outputs, {}));
  NNF_TRY(CheckType("the input", *inputs[0], types::kAny));
  return CheckCopy("the output", *outputs[0], {to}, types::kAny & ~types::kBool);
}

Result<Shapes> Bitcast::InferShapes(Inputs inputs) const {
  const Shape& shape = inputs[0].shape;
  const int64_t before = inputs[0].type->element_size();
  const auto after = static_cast<int64_t>(SizeOf(to));
  if (before == after) return Shapes{shape};
  if (before > after) return Shapes{NNF_TRY(Join({shape, {before / after}}))};
  if (shape.rank() == 0 || shape.back() != after / before) {
    return Invalid("the last axis of {} does not make one {}", shape, NameOf(to));
  }
  return Shapes{Without(shape, shape.rank() - 1)};
}

Status Bitcast::Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> /*scratch*/) const {
  std::copy_n(inputs[0].as<std::byte>(), inputs[0].byte_size(), outputs[0].as<std::byte>());
  return {};
}

ComplexParts ComplexParts::Of(const Emitter& e, TensorId complex) {
  const TensorId pairs = e.Apply(Bitcast(DataType::kFloat32), {complex}, {});
  const std::vector<TensorId> parts = e.ApplyToParts(Unpack(-1, 2), {pairs}, {});
  return {parts[0], parts[1]};
}

TensorId ComplexParts::Joined(const Emitter& e) const {
  const auto column = [&](TensorId id) { return e.Apply(ExpandDims(), {id, e.Ints({-1})}, {}); };
  const TensorId pairs = e.Apply(Concat(-1), {column(real), column(imaginary)}, {});
  return e.Apply(Bitcast(DataType::kComplex64), {pairs}, {DataType::kComplex64});
}

}  // namespace nnferry
