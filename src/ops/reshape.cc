#include "ops/reshape.h"

#include "ops/operands.h"

namespace nnferry {
namespace {

constexpr uint32_t kAccepted = types::kAny | types::kPerChannel;

// The requested shape, with its -1 worked out.
Result<Shapes> Fit(const Shape& input, const Shape& requested) {
  Shape shape = requested;
  const auto free_axis =
      static_cast<int>(std::find(shape.begin(), shape.end(), -1) - shape.begin());
  const bool has_free_axis = free_axis < shape.rank();
  if (has_free_axis) shape[free_axis] = 1;
  bool fits = shape.Validate().has_value();
  if (fits && has_free_axis) {
    fits = shape.elements() > 0;
    if (fits) shape[free_axis] = input.elements() / shape.elements();
  }
  if (!fits || shape.elements() != input.elements()) {
    return Invalid("{} cannot be reshaped to {}", input, requested);
  }
  return Shapes{shape};
}

}  // namespace

Status Reshaping::Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> /*scratch*/) const {
  std::copy_n(inputs[0].as<std::byte>(), inputs[0].byte_size(), outputs[0].as<std::byte>());
  return {};
}

Status Alias::Check(Types inputs, Types outputs) const {
  return CheckMovement(inputs, outputs, {}, kAccepted);
}

Result<Shapes> Alias::InferShapes(Inputs inputs) const {
  if (declared) NNF_TRY(CheckShape("the result", inputs[0].shape, *declared));
  return Shapes{inputs[0].shape};
}

std::string_view Reshape::name() const { return "Reshape"; }

Status Reshape::Check(Types inputs, Types outputs) const {
  return CheckMovement(inputs, outputs, {.required = 2}, kAccepted);
}

Result<Shapes> Reshape::InferShapes(Inputs inputs) const {
  const int64_t rank = inputs[1].shape.elements();
  return Fit(inputs[0].shape, NNF_TRY(ReadIndices("the new shape", inputs[1], rank)));
}

std::string_view Squeeze::name() const { return "Squeeze"; }

Status Squeeze::Check(Types inputs, Types outputs) const {
  return CheckMovement(inputs, outputs, {}, kAccepted);
}

Result<Shapes> Squeeze::InferShapes(Inputs inputs) const {
  const Shape& input = inputs[0].shape;
  std::array<bool, kMaxRank> named{};
  for (const int64_t given : axes) {
    const int axis = NNF_TRY(ResolveAxis(given, input.rank()));
    if (input[axis] != 1) return Invalid("axis {} of {} does not have length 1", given, input);
    named[axis] = true;
  }
  Shape shape;
  for (int axis = 0; axis < input.rank(); ++axis) {
    if (axes.empty() ? input[axis] != 1 : !named[axis]) shape.push_back(input[axis]);
  }
  return Shapes{shape};
}

std::string_view ExpandDims::name() const { return "ExpandDims"; }

Status ExpandDims::Check(Types inputs, Types outputs) const {
  return CheckMovement(inputs, outputs, {.required = 2}, kAccepted);
}

Result<Shapes> ExpandDims::InferShapes(Inputs inputs) const {
  const Shape& input = inputs[0].shape;
  const int axis = NNF_TRY(ReadAxis(inputs[1], input.rank() + 1));
  return Shapes{NNF_TRY(Join({Part(input, 0, axis), {1}, Part(input, axis, input.rank())}))};
}

std::string_view Flatten::name() const { return "Flatten"; }

Status Flatten::Check(Types inputs, Types outputs) const {
  NNF_TRY(CheckArity(inputs, outputs, {.required = 2}));
  return CheckMovement(inputs.first(1), outputs, {}, kAccepted);
}

Result<Shapes> Flatten::InferShapes(Inputs inputs) const {
  NNF_TRY(CheckRank("the filter", inputs[1].shape, 1, kMaxRank));
  return Fit(inputs[0].shape, {-1, inputs[1].shape.back()});
}

}  // namespace nnferry
