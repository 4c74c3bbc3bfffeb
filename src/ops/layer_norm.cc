#include "ops/layer_norm.h"

#include <cmath>
#include <numeric>

#include "ops/operands.h"

namespace nnferry {

std::string_view LayerNorm::name() const { return "LayerNorm"; }

Status LayerNorm::Check(Types inputs, Types outputs) const {
  NNF_TRY(CheckArity(inputs, outputs, {.required = 3}));
  for (const TensorType* input : inputs) NNF_TRY(CheckType("an input", *input, types::kFloat32));
  return CheckType("the output", *outputs[0], types::kFloat32);
}

Result<Shapes> LayerNorm::InferShapes(Inputs inputs) const {
  const Shape& shape = inputs[0].shape;
  NNF_TRY(CheckRank("the input", shape, 1, kMaxRank));
  NNF_TRY(CheckElements("the scale", inputs[1].shape, shape.back()));
  NNF_TRY(CheckElements("the offset", inputs[2].shape, shape.back()));
  return Shapes{shape};
}

Status LayerNorm::Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> /*scratch*/) const {
  const int64_t channels = inputs[0].shape.back();
  const auto count = static_cast<double>(channels);
  const auto* scale = inputs[1].as<float>();
  const auto* offset = inputs[2].as<float>();
  for (int64_t start = 0; start < inputs[0].shape.elements(); start += channels) {
    const float* row = inputs[0].as<float>() + start;
    const double mean = std::accumulate(row, row + channels, 0.0) / count;
    double squares = 0;
    for (int64_t i = 0; i < channels; ++i) squares += (row[i] - mean) * (row[i] - mean);
    const double inverse_deviation = 1 / std::sqrt(squares / count + epsilon);
    for (int64_t i = 0; i < channels; ++i) {
      outputs[0].as<float>()[start + i] =
          static_cast<float>((row[i] - mean) * inverse_deviation * scale[i] + offset[i]);
    }
  }
  return {};
}

}  // namespace nnferry
