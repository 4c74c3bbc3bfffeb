#pragma once

namespace nnferry {

// Apart from their operators, so that kernels can name them without including anything else.

enum class UnaryKind {
  kIdentity,  // With a clamp, the ReLU family.
  kAbs,
  kNegate,
  kSqrt,
  kRsqrt,
  kExp,
  kLogistic,
  kTanh,
  kGelu,
  kGeluTanh,
  kHardSwish,
  kSilu,
  kLeakyRelu,  // `alpha` is the slope below zero.
};

enum class BinaryKind {
  kAdd,
  kSubtract,
  kMultiply,
  kDivide,
  kFloorDivide,
  kMaximum,
  kMinimum,
  kSquaredDifference,
  kPrelu,  // a >= 0 ? a : a * b
};

}  // namespace nnferry
