#include "ops/gather.h"

#include <cstring>

#include "ops/operands.h"

namespace nnferry {
namespace {

struct GatherAxes {
  int axis;
  int batch_dims;
};

Result<GatherAxes> ResolveAxes(const Gather& op, const Shape& values, const Shape& indices) {
  const int axis = NNF_TRY(ResolveAxis(op.axis, values.rank()));
  const int64_t batch_dims = op.batch_dims < 0 ? op.batch_dims + indices.rank() : op.batch_dims;
  if (batch_dims < 0 || batch_dims > std::min(axis, indices.rank())) {
    return Invalid("{} batch axes do not fit axis {} and indices {}", op.batch_dims, axis, indices);
  }
  return GatherAxes{axis, static_cast<int>(batch_dims)};
}

// The indices are coordinates in axes [first, first + count) of `values`, one set after another.
Status CheckIndices(const Input& indices, const Shape& values, int first, int count) {
  const int64_t elements = indices.shape.elements();
  for (int64_t start = 0; start < elements; start += count) {
    for (int i = 0; i < count; ++i) {
      const int64_t index = IndexAt(indices, start + i);
      if (index < 0 || index >= values[first + i]) {
        return Invalid("index {} is outside axis {} of {}", index, first + i, values);
      }
    }
  }
  return {};
}

}  // namespace

std::string_view Gather::name() const { return "Gather"; }

Status Gather::Check(Types inputs, Types outputs) const {
  return CheckMovement(inputs, outputs, {.required = 2});
}

Result<Shapes> Gather::InferShapes(Inputs inputs) const {
  const Shape& values = inputs[0].shape;
  const Shape& indices = inputs[1].shape;
  const GatherAxes axes = NNF_TRY(ResolveAxes(*this, values, indices));
  if (Part(values, 0, axes.batch_dims) != Part(indices, 0, axes.batch_dims)) {
    return Invalid("{} and {} differ in their {} batch axes", values, indices, axes.batch_dims);
  }
  return Shapes{
      NNF_TRY(Join({Part(values, 0, axes.axis), Part(indices, axes.batch_dims, indices.rank()),
                    Part(values, axes.axis + 1, values.rank())}))};
}

Status Gather::Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> /*scratch*/) const {
  const Shape& values = inputs[0].shape;
  const Input& indices = inputs[1];
  const GatherAxes axes = NNF_TRY(ResolveAxes(*this, values, indices.shape));
  NNF_TRY(CheckIndices(indices, values, axes.axis, 1));
  if (outputs[0].shape.elements() == 0) return {};

  const int64_t batches = values.Product(0, axes.batch_dims);
  const int64_t tables = values.Product(axes.batch_dims, axes.axis);
  const int64_t picks = indices.shape.Product(axes.batch_dims, indices.shape.rank());
  const int64_t bytes =
      values.Product(axes.axis + 1, values.rank()) * inputs[0].type->element_size();
  const auto* from = inputs[0].as<std::byte>();
  auto* to = outputs[0].as<std::byte>();
  for (int64_t batch = 0; batch < batches; ++batch) {
    for (int64_t table = 0; table < tables; ++table, from += values[axes.axis] * bytes) {
      for (int64_t pick = 0; pick < picks; ++pick, to += bytes) {
        std::memcpy(to, from + IndexAt(indices, batch * picks + pick) * bytes, bytes);
      }
    }
  }
  return {};
}

std::string_view GatherNd::name() const { return "GatherNd"; }

Status GatherNd::Check(Types inputs, Types outputs) const {
  return CheckMovement(inputs, outputs, {.required = 2});
}

Result<Shapes> GatherNd::InferShapes(Inputs inputs) const {
  const Shape& values = inputs[0].shape;
  const Shape& indices = inputs[1].shape;
  NNF_TRY(CheckRank("the list of indices", indices, 1, kMaxRank));
  if (indices.back() > values.rank()) {
    return Invalid("{} coordinates are too many for {}", indices.back(), values);
  }
  return Shapes{NNF_TRY(Join({Part(indices, 0, indices.rank() - 1),
                              Part(values, static_cast<int>(indices.back()), values.rank())}))};
}

Status GatherNd::Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> /*scratch*/) const {
  const Shape& values = inputs[0].shape;
  const Input& indices = inputs[1];
  const auto coordinates = static_cast<int>(indices.shape.back());
  NNF_TRY(CheckIndices(indices, values, 0, coordinates));
  if (outputs[0].shape.elements() == 0) return {};

  const int64_t picks = indices.shape.Product(0, indices.shape.rank() - 1);
  const int64_t bytes = values.Product(coordinates, values.rank()) * inputs[0].type->element_size();
  for (int64_t pick = 0; pick < picks; ++pick) {
    int64_t slice = 0;
    for (int axis = 0; axis < coordinates; ++axis) {
      slice = slice * values[axis] + IndexAt(indices, pick * coordinates + axis);
    }
    std::memcpy(outputs[0].as<std::byte>() + pick * bytes,
                inputs[0].as<std::byte>() + slice * bytes, bytes);
  }
  return {};
}

}  // namespace nnferry
