#include "ops/top_k.h"

#include <numeric>

#include "ops/elements.h"
#include "ops/operands.h"

namespace nnferry {
namespace {

template <typename T>
bool IsLess(T a, T b) {
  if constexpr (std::is_floating_point_v<T>) return a < b || (std::isnan(a) && !std::isnan(b));
  return a < b;
}

template <typename T>
void Select(bool later_first, const Input& input, Outputs outputs, std::span<int64_t> order) {
  const int64_t k = outputs[0].shape.back();
  const T* row = input.as<T>();
  for (int64_t start = 0; start < outputs[0].shape.elements(); start += k, row += order.size()) {
    std::iota(order.begin(), order.end(), 0);
    std::partial_sort(order.begin(), order.begin() + k, order.end(), [=](int64_t a, int64_t b) {
      return IsLess(row[b], row[a]) || (!IsLess(row[a], row[b]) && (later_first ? b < a : a < b));
    });
    for (int64_t i = 0; i < k; ++i) outputs[0].as<T>()[start + i] = row[order[i]];
    Store(order.first(k), outputs[1], start);
  }
}

}  // namespace

Status TopK::Check(Types inputs, Types outputs) const {
  NNF_TRY(CheckArity(inputs, outputs, {.required = 2, .outputs = 2}));
  NNF_TRY(CheckMovement(inputs, outputs.first(1), {.required = 2}, types::kNumber));
  return CheckType("the indices", *outputs[1], types::kIndex);
}

Result<Shapes> TopK::InferShapes(Inputs inputs) const {
  Shape shape = inputs[0].shape;
  NNF_TRY(CheckRank("the input", shape, 1, kMaxRank));
  const int64_t k = NNF_TRY(ReadIndices("k", inputs[1], 1))[0];
  if (k < 0 || k > shape.back()) return Invalid("k is {}, but the input is {}", k, shape);
  shape.back() = k;
  return Shapes{shape, shape};
}

size_t TopK::ScratchBytes(Inputs inputs) const { return inputs[0].shape.back() * sizeof(int64_t); }

Status TopK::Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> scratch) const {
  const std::span order(reinterpret_cast<int64_t*>(scratch.data()), inputs[0].shape.back());
  const auto select = [&]<typename T>(T) { Select<T>(later_first, inputs[0], outputs, order); };
  VisitNumber(inputs[0].type->data_type, select);
  return {};
}

}  // namespace nnferry
