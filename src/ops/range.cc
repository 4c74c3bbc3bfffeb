#include "ops/range.h"

#include <cmath>

#include "ops/compare.h"
#include "ops/composite.h"
#include "ops/elements.h"
#include "ops/operands.h"
#include "ops/reshape.h"
#include "ops/select.h"

namespace nnferry {
namespace {

// It holds any int64 exactly, on x86-64 and on aarch64.
long double ValueIn(const Input& input) {
  if (input.type->is_float32()) return *input.as<float>();
  return static_cast<long double>(IndexAt(input, 0));
}

}  // namespace

Status Range::Check(Types inputs, Types outputs) const {
  NNF_TRY(CheckArity(inputs, outputs, {.required = 3}));
  NNF_TRY(CheckType("the output", *outputs[0], types::kFloat32 | types::kPlainWide));
  for (const TensorType* input : inputs) NNF_TRY(CheckAlike("an input", *input, *outputs[0]));
  return {};
}

Result<Shapes> Range::InferShapes(Inputs inputs) const {
  for (const Input& input : inputs) NNF_TRY(CheckElements("an input", input.shape, 1));
  const long double start = ValueIn(inputs[0]);
  const long double limit = ValueIn(inputs[1]);
  const long double delta = ValueIn(inputs[2]);
  if (delta == 0) return Invalid("the step is 0");
  long double steps = (limit - start) / delta;
  if (inputs[0].type->is_float32()) steps = static_cast<float>(steps);
  if (std::isnan(steps) || steps > kMaxElements) {
    return Invalid("steps of {} from {} to {} are more than {}", delta, start, limit, kMaxElements);
  }
  return Shapes{{steps > 0 ? static_cast<int64_t>(std::ceil(steps)) : 0}};
}

Status Range::Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> /*scratch*/) const {
  const Output& output = outputs[0];
  for (int64_t i = 0; i < output.shape[0]; ++i) {
    if (output.type->is_float32()) {
      output.as<float>()[i] =
          *inputs[0].as<float>() + static_cast<float>(i) * *inputs[2].as<float>();
    } else {
      const int64_t value =
          WrappingAdd(IndexAt(inputs[0], 0), WrappingMultiply(i, IndexAt(inputs[2], 0)));
      Store(std::span(&value, 1), output, i);
    }
  }
  return {};
}

TensorId OneHot(const Emitter& e, TensorId indices, TensorId depth, TensorId on, TensorId off,
                int64_t axis) {
  const auto expand = [axis](Emitter& inner) -> Result<TensorId> {
    const int rank = inner.shape(inner.inputs[0]).rank() + 1;
    if (rank > kMaxRank) return Unsupported("rank {} is above the limit of {}", rank, kMaxRank);
    const int place = NNF_TRY(ResolveAxis(axis, rank));
    Shape along{-1};
    while (along.rank() < rank - place) along.push_back(1);
    const TensorType index = inner.type(inner.inputs[0]);
    const TensorId classes =
        inner.Apply(Range(), {inner.Ints({0}), inner.inputs[1], inner.Ints({1})}, index);
    const TensorId wanted =
        inner.Apply(ExpandDims(), {inner.inputs[0], inner.Ints({place})}, index);
    const TensorId hot = inner.Apply(Compare(Compare::Kind::kEqual),
                                     {wanted, inner.Reshaped(classes, along)}, {DataType::kBool});
    return inner.Apply(
        Select(), {hot, inner.Reshaped(inner.inputs[2], {}), inner.Reshaped(inner.inputs[3], {})},
        inner.output_type());
  };
  return Defer(e, {indices, depth, on, off}, e.type(on), expand, {1});
}

}  // namespace nnferry
