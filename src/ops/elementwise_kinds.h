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
  kElu,        // x >= 0 ? x : alpha * (exp(x) - 1)
  kFloor,
  kCeil,
  kRound,  // Half to even.
  kSign,
  kLog,
  kSin,
  kCos,
  kErf,
  kSoftplus,
  kNot,  // Of bools.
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
  kPower,
  kFloorMod,  // It has the sign of b.
  kAnd,       // Of bools.
  kOr,
};

}  // namespace nnferry
