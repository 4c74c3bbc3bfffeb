#include "ops/reduce.h"

#include "ops/operands.h"
#include "ops/reduction.h"

namespace nnferry {
namespace {

bool IsReduced(uint32_t axes, int axis) { return (axes >> axis & 1) != 0; }

template <typename T>
int64_t IndexOfBest(ArgReduce::Kind kind, const T* values, int64_t count, int64_t step) {
  int64_t best_index = 0;
  T best = values[0];
  for (int64_t i = 1; i < count; ++i) {
    const T value = values[i * step];
    bool better = kind == ArgReduce::Kind::kMax ? value > best : value < best;
    if constexpr (std::is_floating_point_v<T>) better |= std::isnan(best) && !std::isnan(value);
    best = better ? value : best;
    best_index = better ? i : best_index;
  }
  return best_index;
}

template <typename T>
void FindBest(ArgReduce::Kind kind, const Input& input, int axis, const Output& output) {
  const int64_t count = input.shape[axis];
  const int64_t inner = input.shape.Strides()[axis];
  const T* block = input.as<T>();
  int64_t column = 0;
  ForEachRun<int64_t>(output.shape.elements(), [&](int64_t start, std::span<int64_t> indices) {
    for (int64_t& index : indices) {
      index = IndexOfBest(kind, block + column, count, inner);
      if (++column < inner) continue;
      column = 0;
      block += count * inner;
    }
    Store(indices, output, start);
  });
}

}  // namespace

Result<uint32_t> Reduce::Axes(Inputs inputs) {
  uint32_t axes = 0;
  const int rank = inputs[0].shape.rank();
  // Converters name axis 0 of a scalar, and LiteRT then reduces nothing.
  if (rank == 0) return axes;
  for (int64_t i = 0; i < inputs[1].shape.elements(); ++i) {
    axes |= uint32_t{1} << NNF_TRY(ResolveAxis(IndexAt(inputs[1], i), rank));
  }
  return axes;
}

std::string_view Reduce::name() const {
  constexpr std::string_view kNames[] = {"Sum", "Mean", "ReduceMax", "ReduceMin", "Product"};
  return kNames[static_cast<size_t>(kind)];
}

Status Reduce::Check(Types inputs, Types outputs) const {
  NNF_TRY(CheckArity(inputs, outputs, {.required = 2}));
  uint32_t accepted = types::kNumber;
  if (kind == Kind::kMax || kind == Kind::kMin) accepted |= types::kBool;
  if (kind == Kind::kProduct) accepted &= ~types::kQuantized;
  NNF_TRY(CheckType("the input", *inputs[0], accepted));
  NNF_TRY(CheckType("the list of axes", *inputs[1], types::kIndex));
  NNF_TRY(CheckAlike("the output", *outputs[0], *inputs[0]));
  const TensorType& input = *inputs[0];
  const TensorType& output = *outputs[0];
  if (kind == Kind::kSum || kind == Kind::kMean || !input.is_quantized()) return {};
  if (output.scale() != input.scale() || output.zero_point() != input.zero_point()) {
    return Unsupported("the output's scale and zero point are {} and {}, not the input's {} and {}",
                       output.scale(), output.zero_point(), input.scale(), input.zero_point());
  }
  return CheckCopy("the output", output, input);
}

Result<Shapes> Reduce::InferShapes(Inputs inputs) const {
  const uint32_t axes = NNF_TRY(Axes(inputs));
  Shape shape;
  for (int axis = 0; axis < inputs[0].shape.rank(); ++axis) {
    if (!IsReduced(axes, axis)) {
      shape.push_back(inputs[0].shape[axis]);
    } else if (keep_dims) {
      shape.push_back(1);
    }
  }
  return Shapes{shape};
}

Status Reduce::Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> /*scratch*/) const {
  const Input& input = inputs[0];
  const uint32_t axes = NNF_TRY(Axes(inputs));
  Shape kept = input.shape;
  Shape reduced = input.shape;
  for (int axis = 0; axis < kept.rank(); ++axis) (IsReduced(axes, axis) ? kept : reduced)[axis] = 1;
  const Rows groups(kept, {input.shape.Strides()});
  const Rows group(reduced, {input.shape.Strides()});
  groups.ForEach([&](int64_t start, const Rows::Strides& at) {
    for (int64_t i = 0; i < groups.length(); ++i) {
      ReduceRows(kind, input, at[0].From(i).offset, group, outputs[0], start + i);
    }
  });
  return {};
}

Result<int> ArgReduce::Axis(Inputs inputs) { return ReadAxis(inputs[1], inputs[0].shape.rank()); }

std::string_view ArgReduce::name() const { return kind == Kind::kMax ? "ArgMax" : "ArgMin"; }

Status ArgReduce::Check(Types inputs, Types outputs) const {
  NNF_TRY(CheckArity(inputs, outputs, {.required = 2}));
  NNF_TRY(CheckType("the input", *inputs[0], types::kNumber | types::kBool));
  NNF_TRY(CheckType("the axis", *inputs[1], types::kIndex));
  return CheckType("the output", *outputs[0], types::kIndex);
}

Result<Shapes> ArgReduce::InferShapes(Inputs inputs) const {
  const int axis = NNF_TRY(Axis(inputs));
  if (inputs[0].shape[axis] == 0) return Invalid("axis {} of {} is empty", axis, inputs[0].shape);
  return Shapes{Without(inputs[0].shape, axis)};
}

Status ArgReduce::Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> /*scratch*/) const {
  const int axis = NNF_TRY(Axis(inputs));
  const auto find = [&]<typename T>(T) { FindBest<T>(kind, inputs[0], axis, outputs[0]); };
  inputs[0].type->is_float32() ? find(float{}) : VisitInteger(inputs[0].type->data_type, find);
  return {};
}

}  // namespace nnferry
