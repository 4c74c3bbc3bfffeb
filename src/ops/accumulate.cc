#include "ops/accumulate.h"

#include "ops/elements.h"
#include "ops/operands.h"

namespace nnferry {
namespace {

using Kind = Reduce::Kind;

constexpr uint32_t kPlainNumber = types::kFloat32 | types::kPlainInteger;

template <typename T>
T Combine(Kind kind, T a, T b) {
  if (kind == Kind::kMax) return std::max(a, b);
  if (kind == Kind::kMin) return std::min(a, b);
  if constexpr (std::is_floating_point_v<T>) {
    return kind == Kind::kSum ? a + b : a * b;
  } else {
    return static_cast<T>(kind == Kind::kSum ? WrappingAdd(a, b) : WrappingMultiply(a, b));
  }
}

template <typename T>
T NeutralFor(Kind kind) {
  if (kind == Kind::kMax) return std::numeric_limits<T>::lowest();
  if (kind == Kind::kMin) return std::numeric_limits<T>::max();
  return kind == Kind::kSum ? 0 : 1;
}

template <typename T>
void SumAlong(const CumulativeSum& op, const Shape& shape, int axis, const T* from, T* to) {
  const int64_t length = shape[axis];
  const int64_t inner = shape.Product(axis + 1, shape.rank());
  const int64_t step = op.reverse ? -inner : inner;
  for (int64_t block = 0; block < shape.elements(); block += length * inner) {
    int64_t at = block + (op.reverse ? (length - 1) * inner : 0);
    for (int64_t i = at; i < at + inner; ++i) to[i] = op.exclusive ? 0 : from[i];
    for (int64_t position = 1; position < length; ++position) {
      at += step;
      for (int64_t i = at; i < at + inner; ++i) {
        to[i] = Combine(Kind::kSum, to[i - step], from[op.exclusive ? i - step : i]);
      }
    }
  }
}

}  // namespace

Status CumulativeSum::Check(Types inputs, Types outputs) const {
  return CheckMovement(inputs, outputs, {.required = 2}, kPlainNumber);
}

Status CumulativeSum::Evaluate(Inputs inputs, Outputs outputs,
                               std::span<std::byte> /*scratch*/) const {
  const Input& input = inputs[0];
  const int axis = NNF_TRY(ReadAxis(inputs[1], input.shape.rank()));
  VisitNumber(input.type->data_type, [&]<typename T>(T) {
    SumAlong(*this, input.shape, axis, input.as<T>(), outputs[0].as<T>());
  });
  return {};
}

Status SegmentReduce::Check(Types inputs, Types outputs) const {
  if (kind == Kind::kMean) return Unsupported("segments have no mean");
  return CheckMovement(inputs, outputs, {.required = 3}, kPlainNumber);
}

Result<Shapes> SegmentReduce::InferShapes(Inputs inputs) const {
  const Shape& values = inputs[0].shape;
  const Shape& ids = inputs[1].shape;
  if (ids.rank() > values.rank() || Part(values, 0, ids.rank()) != ids) {
    return Invalid("the ids {} do not match the leading axes of {}", ids, values);
  }
  const Shape count = NNF_TRY(ReadIndices("the number of segments", inputs[2], 1));
  return Shapes{NNF_TRY(Join({count, Part(values, ids.rank(), values.rank())}))};
}

Status SegmentReduce::Evaluate(Inputs inputs, Outputs outputs,
                               std::span<std::byte> /*scratch*/) const {
  const Shape& shape = outputs[0].shape;
  const int64_t slices = inputs[1].shape.elements();
  for (int64_t slice = 0; slice < slices; ++slice) {
    const int64_t id = IndexAt(inputs[1], slice);
    if (id >= shape[0]) return Invalid("id {} is outside the {} segments", id, shape[0]);
  }
  const int64_t size = shape.Product(1, shape.rank());
  VisitNumber(inputs[0].type->data_type, [&]<typename T>(T) {
    std::fill_n(outputs[0].as<T>(), shape.elements(), NeutralFor<T>(kind));
    for (int64_t slice = 0; slice < slices; ++slice) {
      const int64_t id = IndexAt(inputs[1], slice);
      if (id < 0) continue;
      T* to = outputs[0].as<T>() + id * size;
      const T* from = inputs[0].as<T>() + slice * size;
      for (int64_t i = 0; i < size; ++i) to[i] = Combine(kind, to[i], from[i]);
    }
  });
  return {};
}

}  // namespace nnferry
