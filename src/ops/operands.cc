#include "ops/operands.h"

#include <array>
#include <string>
#include <vector>

namespace nnferry {
namespace {

uint32_t ClassOf(const TensorType& type) {
  const bool quantized = type.is_quantized();
  switch (type.data_type) {
    case DataType::kFloat32:
      return types::kFloat32;
    case DataType::kFloat16:
      return types::kFloat16;
    case DataType::kInt8:
    case DataType::kUint8:
      return quantized ? types::kQuantizedByte : types::kPlainNarrow;
    case DataType::kInt16:
    case DataType::kUint16:
      return quantized ? types::kQuantizedInt16 : types::kPlainNarrow;
    case DataType::kInt32:
    case DataType::kInt64:
      return quantized ? types::kQuantizedWide : types::kPlainWide;
    case DataType::kUint32:
      return types::kPlainNarrow;
    case DataType::kComplex64:
      return types::kComplex;
    case DataType::kBool:
      break;
  }
  return types::kBool;
}

std::string Describe(uint32_t classes) {
  // In the order of the classes' bits.
  constexpr std::array<std::string_view, 9> kNames = {"float32",
                                                      "float16",
                                                      "quantised int8/uint8",
                                                      "quantised int16",
                                                      "quantised int32/int64",
                                                      "int8/uint8/int16",
                                                      "int32/int64",
                                                      "bool",
                                                      "complex64"};
  if (classes == types::kIndex) classes = types::kPlainWide;
  std::string text;
  for (size_t bit = 0; bit < kNames.size(); ++bit) {
    if ((classes >> bit & 1) == 0) continue;
    if (!text.empty()) text += " or ";
    text += kNames[bit];
  }
  return text;
}

Failure Mismatch(std::string_view what, const TensorType& type, const TensorType& model) {
  return Invalid("{} is {}, which does not go with {}", what, type.ToString(), model.ToString());
}

}  // namespace

Status CheckArity(Types inputs, Types outputs, const Arity& arity) {
  if (inputs.size() != arity.required + arity.optional) {
    return Invalid("it has {} inputs, not {}", inputs.size(), arity.required + arity.optional);
  }
  if (outputs.size() != arity.outputs) {
    return Invalid("it has {} outputs, not {}", outputs.size(), arity.outputs);
  }
  for (size_t i = 0; i < arity.required; ++i) {
    if (inputs[i] == nullptr) return Invalid("input {} is missing", i);
  }
  return {};
}

Status CheckType(std::string_view what, const TensorType& type, uint32_t accepted) {
  if ((ClassOf(type) & accepted) == 0) {
    return Unsupported("{} is {}, not {}", what, type.ToString(), Describe(accepted));
  }
  if (type.is_per_channel() && (accepted & types::kPerChannel) == 0) {
    return Unsupported("{} cannot be {}", what, type.ToString());
  }
  return {};
}

Status CheckAlike(std::string_view what, const TensorType& type, const TensorType& model) {
  if (type.is_quantized() != model.is_quantized() ||
      (!type.is_quantized() && type.data_type != model.data_type)) {
    return Mismatch(what, type, model);
  }
  return type.is_quantized() ? CheckType(what, type, types::kQuantized) : Status();
}

Status CheckCopy(std::string_view what, const TensorType& type, const TensorType& model,
                 uint32_t accepted) {
  if (type.data_type != model.data_type) return Mismatch(what, type, model);
  return CheckType(what, type, accepted);
}

Status CheckMovement(Types inputs, Types outputs, const Arity& arity, uint32_t accepted) {
  NNF_TRY(CheckArity(inputs, outputs, arity));
  NNF_TRY(CheckType("the input", *inputs[0], accepted));
  for (size_t i = 1; i < arity.required; ++i) {
    NNF_TRY(CheckType(fmt::format("input {}", i), *inputs[i], types::kIndex));
  }
  for (const TensorType* output : outputs) {
    NNF_TRY(CheckCopy("the output", *output, *inputs[0], accepted));
  }
  return {};
}

Status CheckPlainTypes(Types inputs, std::initializer_list<DataType> input_types, Types outputs,
                       std::initializer_list<DataType> output_types) {
  NNF_TRY(CheckArity(inputs, outputs,
                     {.required = input_types.size(), .outputs = output_types.size()}));
  const auto check = [](std::string_view side, Types operands, const DataType* wanted) -> Status {
    for (size_t i = 0; i < operands.size(); ++i) {
      if (*operands[i] == TensorType{wanted[i]}) continue;
      return Unsupported("{} {} is {}, not {}", side, i, operands[i]->ToString(),
                         NameOf(wanted[i]));
    }
    return {};
  };
  NNF_TRY(check("input", inputs, input_types.begin()));
  return check("output", outputs, output_types.begin());
}

Status Check(const Clamp& clamp) {
  if (clamp.min <= clamp.max) return {};
  return Invalid("the range [{}, {}] is empty", clamp.min, clamp.max);
}

Status CheckSize(std::string_view what, int64_t value, int64_t least) {
  if (value >= least && value <= kMaxElements) return {};
  return Invalid("{} is {}, outside [{}, {}]", what, value, least, kMaxElements);
}

Status CheckRank(std::string_view what, const Shape& shape, int least, int greatest) {
  if (shape.rank() >= least && shape.rank() <= greatest) return {};
  if (least == greatest) return Invalid("{} is {}, but must have rank {}", what, shape, least);
  return Invalid("{} is {}, but must have rank {} to {}", what, shape, least, greatest);
}

Status CheckShape(std::string_view what, const Shape& shape, const Shape& expected) {
  NNF_TRY(CheckRank(what, shape, expected.rank()));
  Shape wanted = expected;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (wanted[axis] == kAnyLength) wanted[axis] = shape[axis];
  }
  if (shape == wanted) return {};
  return Invalid("{} is {}, not {}", what, shape, wanted);
}

Status CheckElements(std::string_view what, const Shape& shape, int64_t elements) {
  if (shape.elements() == elements) return {};
  return Invalid("{} has {} elements, not {}", what, shape.elements(), elements);
}

Result<Shape> ReadIndices(std::string_view what, const Input& input, int64_t count) {
  NNF_TRY(CheckElements(what, input.shape, count));
  if (count > kMaxRank) return Unsupported("rank {} is above the limit of {}", count, kMaxRank);
  Shape indices;
  for (int64_t i = 0; i < count; ++i) indices.push_back(IndexAt(input, i));
  return indices;
}

Result<int> ReadAxis(const Input& input, int rank) {
  NNF_TRY(CheckElements("the axis", input.shape, 1));
  return ResolveAxis(IndexAt(input, 0), rank);
}

Shape Part(const Shape& shape, int first, int last) {
  Shape part;
  for (int axis = first; axis < last; ++axis) part.push_back(shape[axis]);
  return part;
}

Shape Without(const Shape& shape, int axis) {
  Shape rest = Part(shape, 0, axis);
  for (int later = axis + 1; later < shape.rank(); ++later) rest.push_back(shape[later]);
  return rest;
}

Result<Shape> Join(std::initializer_list<Shape> parts) {
  std::vector<int64_t> dims;
  for (const Shape& part : parts) {
    for (const int64_t dim : part) dims.push_back(dim);
  }
  return Shape::From(dims);
}

}  // namespace nnferry
