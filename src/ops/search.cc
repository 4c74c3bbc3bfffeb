#include "ops/search.h"

#include <numeric>

#include "ops/elements.h"
#include "ops/operands.h"
#include "ops/slice.h"

namespace nnferry {
namespace {

// These two have room for the most that they could find, and their last output is the count, int32
// [1].

struct FindTrue final : Op {
  std::string_view name() const override { return "FindTrue"; }

  Status Check(Types inputs, Types outputs) const override {
    return CheckPlainTypes(inputs, {DataType::kBool}, outputs,
                           {DataType::kInt64, DataType::kInt32});
  }

  Result<Shapes> InferShapes(Inputs inputs) const override {
    return Shapes{{inputs[0].shape.elements(), inputs[0].shape.rank()}, {1}};
  }

  Status Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> /*scratch*/) const override {
    const Shape& shape = inputs[0].shape;
    const Shape strides = shape.Strides();
    const int64_t elements = shape.elements();
    auto* to = outputs[0].as<int64_t>();
    int32_t count = 0;
    for (int64_t i = 0; i < elements; ++i) {
      if (inputs[0].as<uint8_t>()[i] == 0) continue;
      for (int axis = 0; axis < shape.rank(); ++axis) *to++ = i / strides[axis] % shape[axis];
      ++count;
    }
    std::fill_n(to, (elements - count) * shape.rank(), 0);
    *outputs[1].as<int32_t>() = count;
    return {};
  }
};

struct FindDistinct final : Op {
  std::string_view name() const override { return "FindDistinct"; }

  Status Check(Types inputs, Types outputs) const override {
    NNF_TRY(CheckMovement(inputs, outputs.first(1), {}, types::kNumber));
    return CheckType("the list of places", *outputs[1], types::kIndex);
  }

  Result<Shapes> InferShapes(Inputs inputs) const override {
    NNF_TRY(CheckRank("the input", inputs[0].shape, 1));
    return Shapes{inputs[0].shape, inputs[0].shape, {1}};
  }

  size_t ScratchBytes(Inputs inputs) const override {
    return 2 * inputs[0].shape[0] * sizeof(int64_t);
  }

  Status Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> scratch) const override {
    const size_t size = inputs[0].shape[0];
    const std::span order(reinterpret_cast<int64_t*>(scratch.data()), size);
    const std::span places(order.data() + size, size);
    VisitNumber(inputs[0].type->data_type, [&]<typename T>(T) {
      const T* values = inputs[0].as<T>();
      PointAtFirstEqual(values, order, places);
      int32_t count = 0;
      for (int64_t i = 0; i < std::ssize(places); ++i) {
        if (places[i] == i) outputs[0].as<T>()[count] = values[i];
        places[i] = places[i] == i ? count++ : places[places[i]];
      }
      std::fill_n(outputs[0].as<T>() + count, size - count, 0);
      *outputs[2].as<int32_t>() = count;
    });
    Store(places, outputs[1], 0);
    return {};
  }

  template <typename T>
  static void PointAtFirstEqual(const T* values, std::span<int64_t> order,
                                std::span<int64_t> first) {
    const auto key = [&](int64_t i) {
      const bool is_nan = std::isnan(values[i]);
      return std::tuple(is_nan, is_nan ? T{} : values[i], i);
    };
    std::iota(order.begin(), order.end(), 0);
    std::sort(order.begin(), order.end(), [&](int64_t a, int64_t b) { return key(a) < key(b); });
    for (size_t i = 0; i < order.size(); ++i) {
      const bool repeats = i > 0 && values[order[i]] == values[order[i - 1]];
      first[order[i]] = repeats ? first[order[i - 1]] : order[i];
    }
  }
};

TensorId FirstRows(const Emitter& e, TensorId rows, TensorId count) {
  return e.Apply(StridedSlice({}), {rows, e.Ints({0}), count, e.Ints({1})}, e.type(rows));
}

}  // namespace

TensorId TrueCoordinates(const Emitter& e, TensorId bools) {
  const TensorId rows = e.graph.Add({.type = {DataType::kInt64}});
  const TensorId count = e.graph.Add({.type = {DataType::kInt32}});
  e.AddNode(std::make_shared<FindTrue>(), {bools}, {rows, count});
  return FirstRows(e, rows, count);
}

Distinct Distinct::Of(const Emitter& e, TensorId values, const TensorType& place_type) {
  const TensorId found = e.graph.Add({.type = e.type(values)});
  const TensorId places = e.graph.Add({.type = place_type});
  const TensorId count = e.graph.Add({.type = {DataType::kInt32}});
  e.AddNode(std::make_shared<FindDistinct>(), {values}, {found, places, count});
  return {FirstRows(e, found, count), places};
}

Status Bucketize::Check(Types inputs, Types outputs) const {
  if (!std::ranges::is_sorted(boundaries)) return Invalid("its boundaries are not in order");
  NNF_TRY(CheckArity(inputs, outputs, {}));
  NNF_TRY(CheckType("the input", *inputs[0], types::kFloat32 | types::kPlainInteger));
  return CheckCopy("the output", *outputs[0], {DataType::kInt32});
}

Status Bucketize::Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> /*scratch*/) const {
  ForEachRun<float>(inputs[0].shape.elements(), [&](int64_t start, std::span<float> values) {
    Load(inputs[0], {start}, values);
    std::ranges::transform(values, outputs[0].as<int32_t>() + start, [&](float value) {
      return static_cast<int32_t>(std::ranges::upper_bound(boundaries, value) - boundaries.begin());
    });
  });
  return {};
}

}  // namespace nnferry
