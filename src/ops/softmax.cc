#include "ops/softmax.h"

#include "ops/elements.h"
#include "ops/operands.h"

namespace nnferry {
namespace {

void SoftmaxRow(float beta, const float* input, float* output, int64_t columns) {
  const float greatest = *std::max_element(input, input + columns);
  double sum = 0;
  for (int64_t i = 0; i < columns; ++i) {
    output[i] = std::exp((input[i] - greatest) * beta);
    sum += output[i];
  }
  const double inverse = 1 / sum;
  for (int64_t i = 0; i < columns; ++i) output[i] = static_cast<float>(output[i] * inverse);
}

}  // namespace

std::string_view Softmax::name() const { return "Softmax"; }

Status Softmax::Check(Types inputs, Types outputs) const {
  NNF_TRY(CheckArity(inputs, outputs, {}));
  if (!std::isfinite(beta) || beta < 0)
    return Invalid("beta is {}, not a finite number from 0 up", beta);
  NNF_TRY(CheckType("the input", *inputs[0], types::kFloat32 | types::kQuantized));
  return CheckType("the output", *outputs[0],
                   inputs[0]->is_float32() ? types::kFloat32 : types::kQuantized);
}

Result<Shapes> Softmax::InferShapes(Inputs inputs) const {
  NNF_TRY(CheckRank("the input", inputs[0].shape, 1, kMaxRank));
  return Shapes{inputs[0].shape};
}

size_t Softmax::ScratchBytes(Inputs inputs) const { return inputs[0].shape.back() * sizeof(float); }

Status Softmax::Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> scratch) const {
  const Input& input = inputs[0];
  if (input.shape.elements() == 0) return {};
  const int64_t columns = input.shape.back();
  const int64_t rows = input.shape.elements() / columns;
  if (input.type->is_byte() && outputs[0].type->is_byte()) {
    QuantizedSoftmax(beta, *input.type, *outputs[0].type)
        .Run(input.data, outputs[0].data, rows, columns);
    return {};
  }
  const std::span values(reinterpret_cast<float*>(scratch.data()), columns);
  for (int64_t row = 0; row < rows; ++row) {
    Load(input, {row * columns}, values);
    SoftmaxRow(beta, values.data(), values.data(), columns);
    Store(values, outputs[0], row * columns);
  }
  return {};
}

QuantizedSoftmax::QuantizedSoftmax(float beta, const TensorType& input, const TensorType& output)
    : quantizer_(output), signed_input_(input.data_type == DataType::kInt8) {
  constexpr double kOne = 1 << 30;
  const double step = double{beta} * input.scale();
  for (size_t distance = 0; distance < exponentials_.size(); ++distance) {
    exponentials_[distance] =
        static_cast<int32_t>(std::lround(kOne * std::exp(-step * static_cast<double>(distance))));
  }
}

void QuantizedSoftmax::Run(const void* input, void* output, int64_t rows, int64_t columns) const {
  // Stores of bytes could alias the members, which would then be read again for each element.
  const Quantizer quantizer = quantizer_;
  const uint8_t flip = signed_input_ ? 0x80 : 0;
  const auto* from = static_cast<const uint8_t*>(input);
  auto* to = static_cast<uint8_t*>(output);
  for (int64_t row = 0; row < rows; ++row, from += columns, to += columns) {
    int greatest = 0;
    for (int64_t i = 0; i < columns; ++i) greatest = std::max(greatest, from[i] ^ flip);
    const auto exponential = [=, this](int64_t i) {
      return exponentials_[greatest - (from[i] ^ flip)];
    };
    int64_t sum = 0;
    for (int64_t i = 0; i < columns; ++i) sum += exponential(i);
    const float multiplier = quantizer.inverse_scale / static_cast<float>(sum);
    for (int64_t i = 0; i < columns; ++i) {
      to[i] = static_cast<uint8_t>(quantizer.Requantize(exponential(i), multiplier));
    }
  }
}

}  // namespace nnferry
