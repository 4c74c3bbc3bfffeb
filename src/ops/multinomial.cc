#include "ops/multinomial.h"

#include <cmath>
#include <cstring>
#include <random>

#include "ops/operands.h"

namespace nnferry {

Status Multinomial::Check(Types inputs, Types outputs) const {
  NNF_TRY(CheckSize("the number of samples", samples, 0));
  return CheckPlainTypes(inputs, {DataType::kFloat32, DataType::kInt32}, outputs,
                         {DataType::kInt32});
}

Result<Shapes> Multinomial::InferShapes(Inputs inputs) const {
  NNF_TRY(CheckRank("the input", inputs[0].shape, 2));
  NNF_TRY(CheckElements("the list of seeds", inputs[1].shape, 2));
  return Shapes{{inputs[0].shape[0], samples}};
}

size_t Multinomial::ScratchBytes(Inputs inputs) const {
  return inputs[0].shape[1] * sizeof(double);
}

Status Multinomial::Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> scratch) const {
  uint64_t seed = 0;
  std::memcpy(&seed, inputs[1].data, sizeof(seed));
  std::mt19937_64 generator(seed != 0 ? seed : std::random_device()());

  const int64_t classes = inputs[0].shape[1];
  auto* const sums = reinterpret_cast<double*>(scratch.data());
  for (int64_t row = 0; row < inputs[0].shape[0]; ++row) {
    const float* logits = inputs[0].as<float>() + row * classes;
    double greatest = -INFINITY;
    for (int64_t i = 0; i < classes; ++i) {
      if (std::isfinite(logits[i])) greatest = std::max<double>(greatest, logits[i]);
    }
    if (std::isinf(greatest)) return Invalid("row {} has no finite logit", row);
    double total = 0;
    for (int64_t i = 0; i < classes; ++i) {
      if (std::isfinite(logits[i])) total += std::exp(logits[i] - greatest);
      sums[i] = total;
    }
    std::uniform_real_distribution<double> uniform(0, total);
    for (int32_t& sample : std::span(outputs[0].as<int32_t>() + row * samples, samples)) {
      sample = static_cast<int32_t>(std::upper_bound(sums, sums + classes - 1, uniform(generator)) -
                                    sums);
    }
  }
  return {};
}

}  // namespace nnferry
