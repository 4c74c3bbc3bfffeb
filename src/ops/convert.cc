#include "ops/convert.h"

#include "ops/elements.h"
#include "ops/operands.h"

namespace nnferry {
namespace {

constexpr uint32_t kRealTypes = types::kFloat32 | types::kFloat16 | types::kQuantized;

// Elements [first, first + count), which belong to one channel.
void TransferReals(const Input& input, const Output& output, int64_t first, int64_t count,
                   int64_t channel) {
  if (output.type->is_float32()) {
    return Load(input, {first}, std::span(output.as<float>() + first, count), channel);
  }
  ForEachRun<float>(count, [&](int64_t start, std::span<float> values) {
    Load(input, {first + start}, values, channel);
    Store(values, output, first + start);
  });
}

}  // namespace

std::string_view Convert::name() const { return "Convert"; }

Status Convert::Check(Types inputs, Types outputs) const {
  NNF_TRY(CheckArity(inputs, outputs, {}));
  NNF_TRY(
      CheckType("the input", *inputs[0], kRealTypes | types::kQuantizedWide | types::kPerChannel));
  return CheckType("the output", *outputs[0], kRealTypes);
}

Result<Shapes> Convert::InferShapes(Inputs inputs) const { return Shapes{inputs[0].shape}; }

Status Convert::Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> /*scratch*/) const {
  const Input& input = inputs[0];
  const Quantization& quantization = input.type->quantization;
  const int first_inner_axis = input.type->is_per_channel() ? quantization.axis + 1 : 0;
  const int64_t inner = input.shape.Product(first_inner_axis, input.shape.rank());
  const int64_t elements = input.shape.elements();
  int64_t channel = 0;
  for (int64_t first = 0; first < elements; first += inner) {
    TransferReals(input, outputs[0], first, inner, channel);
    if (++channel == std::ssize(quantization.scales)) channel = 0;
  }
  return {};
}

std::string_view Cast::name() const { return "Cast"; }

Status Cast::Check(Types inputs, Types outputs) const {
  NNF_TRY(CheckArity(inputs, outputs, {}));
  NNF_TRY(CheckType("the input", *inputs[0], types::kAny & ~types::kComplex));
  return CheckType("the output", *outputs[0], types::kAny & ~types::kComplex);
}

Result<Shapes> Cast::InferShapes(Inputs inputs) const { return Shapes{inputs[0].shape}; }

Status Cast::Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> /*scratch*/) const {
  const TensorType from{inputs[0].type->data_type};
  const TensorType to{outputs[0].type->data_type};
  const Input input{&from, inputs[0].shape, inputs[0].data};
  const Output output{&to, outputs[0].shape, outputs[0].data};
  if (IsReal(from)) {
    TransferReals(input, output, 0, input.shape.elements(), 0);
    return {};
  }
  ForEachRun<int64_t>(input.shape.elements(), [&](int64_t start, std::span<int64_t> values) {
    Load(input, {start}, values);
    Store(values, output, start);
  });
  return {};
}

}  // namespace nnferry
