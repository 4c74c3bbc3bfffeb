#include "frontends/primitives/builder.h"

#include "ops/composite.h"
#include "ops/convert.h"
#include "ops/elements.h"
#include "ops/operands.h"

namespace nnferry::primitives {

TensorId Builder::As(TensorId id, const TensorType& to) const {
  if (id == kNoTensor || type(id) == to) return id;
  const TensorType from = type(id);
  if (IsReal(from) && IsReal(to)) return Converted(id, to);
  if (!from.is_quantized() && !to.is_quantized()) return Apply(Cast(), {id}, to);
  return As(from.is_quantized() ? Converted(id) : Apply(Cast(), {id}, {}), to);
}

TensorId Builder::Indices(TensorId id) const {
  if (id == kNoTensor || type(id) == TensorType{DataType::kInt32}) return id;
  return As(id, {DataType::kInt64});
}

TensorId Builder::Longs(std::span<const int64_t> values) const {
  return graph.AddConstant({DataType::kInt64}, {std::ssize(values)}, Buffer::CopyOf(values));
}

TensorId Builder::Clamped(TensorId id, Clamp clamp) const {
  return clamp == Clamp() ? id : Map(UnaryKind::kIdentity, id, clamp);
}

Result<std::vector<int64_t>> Builder::ValuesOf(TensorId id) const {
  if (id == kNoTensor) return {};
  const Tensor& tensor = graph[id];
  const int64_t count = tensor.shape.value().elements();
  if (count > kMaxRank) return Unsupported("{} axes are above the limit of {}", count, kMaxRank);
  std::vector<int64_t> values(count);
  const TensorType wide{DataType::kInt64};
  const Input from{&tensor.type, {count}, tensor.data.data()};
  const Output to{&wide, {count}, values.data()};
  NNF_TRY(Cast().Evaluate({&from, 1}, {&to, 1}, {}));
  return values;
}

Result<TensorId> Builder::AlignedAt(TensorId id, int64_t axis, int rank) const {
  Shape dims = shape(id);
  const int first = NNF_TRY(ResolveAxis(axis, rank));
  if (first + dims.rank() > rank) {
    return Invalid("{} does not fit from axis {} of rank {}", dims, axis, rank);
  }
  while (first + dims.rank() < rank) dims.push_back(1);
  return Real(Reshaped(id, dims));
}

Result<Clamp> Builder::Activation() const {
  switch (const int64_t code = given.Int(Role::kActivation)) {
    case OH_NN_FUSED_NONE:
      return Clamp();
    case OH_NN_FUSED_RELU:
      return Clamp{.min = 0};
    case OH_NN_FUSED_RELU6:
      return Clamp{0, 6};
    default:
      return Invalid("{} is not an activation", code);
  }
}

Status Builder::Give(TensorId value, size_t output) const {
  Yield(As(value, type(outputs[output])), output);
  return {};
}

Status Builder::WithShapes(std::function<Status(const Builder&)> lower,
                           std::vector<size_t> deciding) const {
  std::erase_if(deciding, [&](size_t index) { return input(index) == kNoTensor; });
  auto expand = [lower = std::move(lower), parameters = given](Emitter& e) {
    return lower(Builder{e, parameters});
  };
  return Finish(Composite(std::move(expand), TypesOfOutputs(), std::move(deciding)), inputs);
}

}  // namespace nnferry::primitives
