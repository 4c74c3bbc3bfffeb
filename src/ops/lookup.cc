#include "ops/lookup.h"

#include "ops/operands.h"

namespace nnferry {
namespace {

Status CheckByte(std::string_view what, const TensorType& type) {
  if (!type.is_byte()) return Unsupported("{} is {}, not int8/uint8", what, type.ToString());
  return CheckType(what, type, types::kAny);
}

}  // namespace

std::string_view Lookup::name() const { return "Lookup"; }

Status Lookup::Check(Types inputs, Types outputs) const {
  NNF_TRY(CheckArity(inputs, outputs, {}));
  NNF_TRY(CheckByte("the input", *inputs[0]));
  return CheckByte("the output", *outputs[0]);
}

Result<Shapes> Lookup::InferShapes(Inputs inputs) const { return Shapes{inputs[0].shape}; }

Status Lookup::Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> /*scratch*/) const {
  const auto* bytes = inputs[0].as<uint8_t>();
  std::transform(bytes, bytes + inputs[0].shape.elements(), outputs[0].as<uint8_t>(),
                 [this](uint8_t byte) { return table[byte]; });
  return {};
}

}  // namespace nnferry
