#pragma once

// What the operators' checks and shape rules share. `what` names an operand, as in "the filter".

#include <string_view>

#include "graph/op.h"
#include "ops/arithmetic.h"

namespace nnferry {

// Each type belongs to one of these classes. A set of them is their bitwise or.
namespace types {
inline constexpr uint32_t kFloat32 = 1 << 0;
inline constexpr uint32_t kFloat16 = 1 << 1;
inline constexpr uint32_t kQuantizedByte = 1 << 2;
inline constexpr uint32_t kQuantizedInt16 = 1 << 3;
inline constexpr uint32_t kQuantizedWide = 1 << 4;
inline constexpr uint32_t kPlainNarrow = 1 << 5;  // And uint32, which is no index.
inline constexpr uint32_t kPlainWide = 1 << 6;
inline constexpr uint32_t kBool = 1 << 7;
inline constexpr uint32_t kComplex = 1 << 8;  // It is moved, but not computed on.
// Added to a set, it lets the set's quantised types be per channel.
inline constexpr uint32_t kPerChannel = 1 << 9;

inline constexpr uint32_t kQuantized = kQuantizedByte | kQuantizedInt16;
inline constexpr uint32_t kPlainInteger = kPlainNarrow | kPlainWide;
inline constexpr uint32_t kNumber = kFloat32 | kQuantized | kPlainInteger;
// Old converters leave quantisation on indices and sizes, where it means nothing.
inline constexpr uint32_t kIndex = kPlainWide | kQuantizedWide;
inline constexpr uint32_t kAny = kPerChannel - 1;
}  // namespace types

struct Arity {
  size_t required = 1;
  size_t optional = 0;  // They follow the required inputs.
  size_t outputs = 1;
};

Status CheckArity(Types inputs, Types outputs, const Arity& arity);

Status CheckType(std::string_view what, const TensorType& type, uint32_t accepted);

// For operands that take part in one calculation: both quantised, or else of one data type.
Status CheckAlike(std::string_view what, const TensorType& type, const TensorType& model);

// For operands between which bytes are copied: they have one data type, in any quantisation.
Status CheckCopy(std::string_view what, const TensorType& type, const TensorType& model,
                 uint32_t accepted = types::kAny);

// For an operator that copies from input 0 to each output, steered by integer inputs.
Status CheckMovement(Types inputs, Types outputs, const Arity& arity,
                     uint32_t accepted = types::kAny);

// For an operator whose operands are all required, and each of one type without quantisation.
Status CheckPlainTypes(Types inputs, std::initializer_list<DataType> input_types, Types outputs,
                       std::initializer_list<DataType> output_types);

Status Check(const Clamp& clamp);

// That an attribute is in [least, kMaxElements].
Status CheckSize(std::string_view what, int64_t value, int64_t least);

Status CheckRank(std::string_view what, const Shape& shape, int least, int greatest);
inline Status CheckRank(std::string_view what, const Shape& shape, int rank) {
  return CheckRank(what, shape, rank, rank);
}

inline constexpr int64_t kAnyLength = -1;
Status CheckShape(std::string_view what, const Shape& shape, const Shape& expected);
Status CheckElements(std::string_view what, const Shape& shape, int64_t elements);

// An element of an int32 or int64 input.
inline int64_t IndexAt(const Input& input, int64_t position) {
  return input.type->data_type == DataType::kInt32 ? input.as<int32_t>()[position]
                                                   : input.as<int64_t>()[position];
}

// The `count` elements, at most kMaxRank, of an int32 or int64 input.
Result<Shape> ReadIndices(std::string_view what, const Input& input, int64_t count);

// The one element of an int32 or int64 input, as an axis in [0, rank).
Result<int> ReadAxis(const Input& input, int rank);

// The dimensions in [first, last).
Shape Part(const Shape& shape, int first, int last);

Shape Without(const Shape& shape, int axis);

// The parts, one after another. It refuses a shape above the limits.
Result<Shape> Join(std::initializer_list<Shape> parts);

}  // namespace nnferry
