#include "ops/pairwise.h"

#include "ops/operands.h"
#include "ops/rows.h"

namespace nnferry {
namespace {

Status CheckPair(Types inputs, Types outputs, uint32_t accepted) {
  NNF_TRY(CheckArity(inputs, outputs, {.required = 2}));
  NNF_TRY(CheckType("the first input", *inputs[0], accepted));
  NNF_TRY(CheckAlike("the second input", *inputs[1], *inputs[0]));
  return CheckAlike("the output", *outputs[0], *inputs[0]);
}

template <typename T, typename Function>
Status Zip(Inputs inputs, const Output& output, Function function) {
  ForEachBroadcastRun<T>(inputs[0], inputs[1], output.shape,
                         [&](int64_t start, std::span<T> a, std::span<const T> b) {
                           std::transform(a.begin(), a.end(), b.begin(), a.begin(), function);
                           Store(a, output, start);
                         });
  return {};
}

}  // namespace

Status Atan2::Check(Types inputs, Types outputs) const {
  return CheckPair(inputs, outputs, types::kFloat32);
}

Result<Shapes> Atan2::InferShapes(Inputs inputs) const {
  return Shapes{NNF_TRY(Broadcast(inputs[0].shape, inputs[1].shape))};
}

Status Atan2::Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> /*scratch*/) const {
  return Zip<float>(inputs, outputs[0], [](float y, float x) { return std::atan2(y, x); });
}

Status Bitwise::Check(Types inputs, Types outputs) const {
  return CheckPair(inputs, outputs, types::kPlainInteger);
}

Result<Shapes> Bitwise::InferShapes(Inputs inputs) const {
  return Shapes{NNF_TRY(Broadcast(inputs[0].shape, inputs[1].shape))};
}

Status Bitwise::Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> /*scratch*/) const {
  const int64_t most = 8 * inputs[0].type->element_size() - 1;
  return Zip<int64_t>(inputs, outputs[0], [&](int64_t a, int64_t b) {
    return kind == Kind::kXor ? a ^ b : a >> std::clamp<int64_t>(b, 0, most);
  });
}

}  // namespace nnferry
