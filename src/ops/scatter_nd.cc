#include "ops/scatter_nd.h"

#include "ops/elements.h"
#include "ops/gather.h"
#include "ops/operands.h"

namespace nnferry {
namespace {

template <typename T, typename Add>
Status Scatter(const Input& indices, const Input& slices, const Output& output, Add add) {
  const Shape& shape = output.shape;
  const auto coordinates = static_cast<int>(indices.shape.back());
  const int64_t count = indices.shape.Product(0, indices.shape.rank() - 1);
  const int64_t length = shape.Product(coordinates, shape.rank());
  std::fill_n(output.as<T>(), shape.elements(), T{});
  for (int64_t slice = 0; slice < count; ++slice) {
    int64_t place = 0;
    for (int axis = 0; axis < coordinates; ++axis) {
      const int64_t index = IndexAt(indices, slice * coordinates + axis);
      if (index < 0 || index >= shape[axis]) {
        return Invalid("index {} is outside axis {} of {}", index, axis, shape);
      }
      place = place * shape[axis] + index;
    }
    T* sums = output.as<T>() + place * length;
    std::transform(sums, sums + length, slices.as<T>() + slice * length, sums, add);
  }
  return {};
}

}  // namespace

Status ScatterNd::Check(Types inputs, Types outputs) const {
  NNF_TRY(CheckArity(inputs, outputs, {.required = 3}));
  NNF_TRY(CheckType("the list of indices", *inputs[0], types::kIndex));
  NNF_TRY(CheckType("the list of slices", *inputs[1], types::kFloat32 | types::kPlainInteger));
  NNF_TRY(CheckType("the shape", *inputs[2], types::kIndex));
  return CheckAlike("the output", *outputs[0], *inputs[1]);
}

Result<Shapes> ScatterNd::InferShapes(Inputs inputs) const {
  const Shape shape = NNF_TRY(ReadIndices("the shape", inputs[2], inputs[2].shape.elements()));
  NNF_TRY(shape.Validate());
  const Input inverse[] = {{inputs[1].type, shape}, inputs[0]};
  const Shape slices = NNF_TRY(GatherNd().InferShapes(inverse))[0];
  if (inputs[1].shape != slices) {
    return Invalid("the slices are {}, not {}", inputs[1].shape, slices);
  }
  return Shapes{shape};
}

Status ScatterNd::Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> /*scratch*/) const {
  if (outputs[0].type->is_float32()) {
    return Scatter<float>(inputs[0], inputs[1], outputs[0], std::plus<>());
  }
  Status status;
  VisitInteger(outputs[0].type->data_type, [&]<typename T>(T) {
    status = Scatter<T>(inputs[0], inputs[1], outputs[0],
                        [](T a, T b) { return static_cast<T>(WrappingAdd(a, b)); });
  });
  return status;
}

}  // namespace nnferry
