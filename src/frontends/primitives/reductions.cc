// Reductions, and searches for the greatest values.

#include <numeric>

#include "frontends/primitives/rules.h"
#include "ops/elements.h"
#include "ops/operands.h"
#include "ops/rearrange.h"
#include "ops/reshape.h"
#include "ops/top_k.h"

namespace nnferry::primitives {
namespace {

// No axes means all.
Result<TensorId> ReducedAxes(const Builder& b) {
  const int rank = b.input_shape(0).rank();
  std::vector<int64_t> axes = NNF_TRY(b.ValuesOf(b.input(1)));
  if (b.given.Flag(Role::kToEnd) && axes.size() > 1) {
    return Invalid("it reduces to the end from {} axes, not one", axes.size());
  }
  if (axes.empty() || b.given.Flag(Role::kToEnd)) {
    const int first = axes.empty() ? 0 : NNF_TRY(ResolveAxis(axes[0], rank));
    axes.resize(rank - first);
    std::iota(axes.begin(), axes.end(), first);
  }
  return b.Longs(axes);
}

// A coefficient of 0 is how a model leaves it out.
float Coefficient(const Builder& b) {
  const float coefficient = b.given.Float(Role::kCoefficient);
  return coefficient == 0 ? 1 : coefficient;
}

Status GiveScaled(const Builder& b, TensorId value) {
  if (Coefficient(b) == 1) return b.Give(value);
  return b.Give(b.Zip(BinaryKind::kMultiply, b.Real(value), b.Float(Coefficient(b))));
}

Result<TensorId> Reduced(const Builder& b, Reduce::Kind kind, TensorId x, const TensorType& type) {
  return b.Apply(Reduce(kind, b.given.Flag(Role::kKeepDims)), {x, NNF_TRY(ReducedAxes(b))}, type);
}

template <Reduce::Kind kind>
Status LowerReduce(const Builder& b) {
  const TensorId x = b.inputs[0];
  const TensorType type = b.type(x);
  if (kind == Reduce::Kind::kMax || kind == Reduce::Kind::kMin) {
    return GiveScaled(b, NNF_TRY(Reduced(b, kind, x, type)));
  }
  if (kind != Reduce::Kind::kProduct && type.is_quantized_byte() &&
      b.output_type().is_quantized_byte() && Coefficient(b) == 1) {
    return b.Give(NNF_TRY(Reduced(b, kind, x, b.output_type())));
  }
  TensorType sums;
  if (!IsReal(type) && !IsReal(b.output_type())) sums = {DataType::kInt64};
  return GiveScaled(b, NNF_TRY(Reduced(b, kind, b.As(x, sums), sums)));
}

Status LowerAll(const Builder& b) {
  const TensorType truth{DataType::kBool};
  return b.Give(NNF_TRY(Reduced(b, Reduce::Kind::kMin, b.As(b.inputs[0], truth), truth)));
}

Status LowerL2(const Builder& b) {
  const TensorId x = b.Real(b.inputs[0]);
  const TensorId sum =
      NNF_TRY(Reduced(b, Reduce::Kind::kSum, b.Zip(BinaryKind::kMultiply, x, x), {}));
  return GiveScaled(b, b.Map(UnaryKind::kSqrt, sum));
}

struct Ranking {
  TensorId values;
  TensorId indices;
};

// The k greatest entries of `x`, which has the shape of input 0, along the given axis.
Result<Ranking> Rank(const Builder& b, TensorId x, TensorId k) {
  const int rank = b.input_shape(0).rank();
  const int axis = NNF_TRY(ResolveAxis(b.given.Int(Role::kAxis, -1), rank));
  std::vector<int32_t> swap(rank);
  std::iota(swap.begin(), swap.end(), 0);
  std::swap(swap[axis], swap.back());
  const auto swapped = [&](TensorId id) { return axis == rank - 1 ? id : b.Transposed(id, swap); };
  const Ranking best{b.graph.Add({.type = b.type(x)}), b.graph.Add({.type = {DataType::kInt32}})};
  b.AddNode(std::make_shared<TopK>(), {swapped(x), k}, {best.values, best.indices});
  if (b.given.Int(Role::kDescending, 1) != 0)
    return Ranking{swapped(best.values), swapped(best.indices)};
  const TensorId last = b.Ints({-1});
  return Ranking{swapped(Reverse(b, best.values, last)), swapped(Reverse(b, best.indices, last))};
}

Status LowerTopK(const Builder& b) {
  const Ranking best = NNF_TRY(Rank(b, b.inputs[0], b.Indices(b.inputs[1])));
  NNF_TRY(b.Give(best.values, 0));
  return b.Give(best.indices, 1);
}

// With two outputs, MindSpore gives the indices and then the values.
Status FindExtremes(const Builder& b, ArgReduce::Kind kind) {
  const int64_t count = b.given.Int(Role::kTopK, 1);
  NNF_TRY(CheckSize("the number of results", count, 1));
  const TensorId x = b.inputs[0];
  const bool least = kind == ArgReduce::Kind::kMin;
  Ranking best{};
  if (count == 1) {
    const TensorId axis = b.Dims({b.given.Int(Role::kAxis, -1)});
    const bool keep_dims = b.given.Flag(Role::kKeepDims);
    const TensorType index{DataType::kInt32};
    const Reduce::Kind extreme = least ? Reduce::Kind::kMin : Reduce::Kind::kMax;
    best = {b.Apply(Reduce(extreme, keep_dims), {x, axis}, b.type(x)),
            b.Apply(ArgReduce(kind), {x, axis}, index)};
    if (keep_dims) best.indices = b.Apply(ExpandDims(), {best.indices, axis}, index);
  } else if (least) {
    best = NNF_TRY(Rank(b, b.Map(UnaryKind::kNegate, b.Real(x)), b.Dims({count})));
    best.values = b.Map(UnaryKind::kNegate, best.values);
  } else {
    best = NNF_TRY(Rank(b, x, b.Dims({count})));
  }
  if (b.outputs.size() == 1)
    return b.Give(b.given.Flag(Role::kOutputValues) ? best.values : best.indices);
  NNF_TRY(b.Give(best.indices, 0));
  return b.Give(best.values, 1);
}

Status LowerArgMax(const Builder& b) { return LowerArgReduce(b, ArgReduce::Kind::kMax); }

}  // namespace

Status LowerArgReduce(const Builder& b, ArgReduce::Kind kind) {
  return b.WithShapes([kind](const Builder& known) { return FindExtremes(known, kind); });
}

std::span<const Rule> ReductionRules() {
  static constexpr Rule kRules[] = {
      {OH_NN_OPS_ALL, &WithShapes<LowerAll, 1>},
      {OH_NN_OPS_ARG_MAX, &LowerArgMax},
      {OH_NN_OPS_REDUCE_ALL, &WithShapes<LowerAll, 1>},
      {OH_NN_OPS_REDUCE_L2, &WithShapes<LowerL2, 1>},
      {OH_NN_OPS_REDUCE_MAX, &WithShapes<LowerReduce<Reduce::Kind::kMax>, 1>},
      {OH_NN_OPS_REDUCE_MEAN, &WithShapes<LowerReduce<Reduce::Kind::kMean>, 1>},
      {OH_NN_OPS_REDUCE_MIN, &WithShapes<LowerReduce<Reduce::Kind::kMin>, 1>},
      {OH_NN_OPS_REDUCE_PROD, &WithShapes<LowerReduce<Reduce::Kind::kProduct>, 1>},
      {OH_NN_OPS_REDUCE_SUM, &WithShapes<LowerReduce<Reduce::Kind::kSum>, 1>},
      {OH_NN_OPS_TOP_K, &WithShapes<LowerTopK, 1>},
  };
  return kRules;
}

}  // namespace nnferry::primitives
