#include "ops/blockwise_mat_mul.h"

#include "ops/operands.h"
#include "ops/product.h"

namespace nnferry {

Status BlockwiseMatMul::Check(Types inputs, Types outputs) const {
  constexpr DataType kReal = DataType::kFloat32;
  NNF_TRY(CheckArity(inputs, outputs, {.required = 3, .optional = 1}));
  NNF_TRY(nnferry::Check(clamp));
  if (inputs[3] != nullptr) NNF_TRY(CheckType("the bias", *inputs[3], types::kFloat32));
  return CheckPlainTypes(inputs.first(3), {kReal, DataType::kInt8, kReal}, outputs, {kReal});
}

Result<Shapes> BlockwiseMatMul::InferShapes(Inputs inputs) const {
  Shape shape = inputs[0].shape;
  const Shape& weights = inputs[1].shape;
  const Shape& scales = inputs[2].shape;
  NNF_TRY(CheckRank("the input", shape, 1, kMaxRank));
  NNF_TRY(CheckShape("the matrix of weights", weights, {kAnyLength, shape.back()}));
  NNF_TRY(CheckShape("the matrix of scales", scales, {weights[0], kAnyLength}));
  if (scales[1] == 0 || weights[1] % scales[1] != 0) {
    return Invalid("{} inputs do not make {} equal blocks", weights[1], scales[1]);
  }
  if (inputs[3].present()) NNF_TRY(CheckElements("the bias", inputs[3].shape, weights[0]));
  shape.back() = weights[0];
  return Shapes{shape};
}

size_t BlockwiseMatMul::ScratchBytes(Inputs inputs) const {
  return 2 * inputs[1].shape[1] * sizeof(int16_t);
}

Status BlockwiseMatMul::Evaluate(Inputs inputs, Outputs outputs,
                                 std::span<std::byte> scratch) const {
  const int64_t columns = inputs[1].shape[0];
  const int64_t depth = inputs[1].shape[1];
  const int64_t blocks = inputs[2].shape[1];
  const int64_t length = depth / blocks;
  const std::span steps(reinterpret_cast<int16_t*>(scratch.data()), depth);
  const std::span weights(steps.data() + depth, depth);
  for (int64_t row = 0; row * columns < outputs[0].shape.elements(); ++row) {
    const float scale = LoadDynamicRange(inputs[0], {row * depth}, steps);
    for (int64_t column = 0; column < columns; ++column) {
      LoadCentered(inputs[1], {column * depth}, 0, weights);
      double sum = 0;
      for (int64_t block = 0; block < blocks; ++block) {
        const auto exact = static_cast<int32_t>(
            Dot(steps.data() + block * length, weights.data() + block * length, length));
        sum += exact * double{inputs[2].as<float>()[column * blocks + block]};
      }
      const float bias = inputs[3].present() ? inputs[3].as<float>()[column] : 0;
      outputs[0].as<float>()[row * columns + column] =
          clamp(static_cast<float>(sum * scale + bias));
    }
  }
  return {};
}

}  // namespace nnferry
