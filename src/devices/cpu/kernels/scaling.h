#pragma once

#include "devices/cpu/kernels/math.h"

namespace nnferry::cpu::NNFERRY_ISA {

// kNarrowed scales each row and column to this Euclidean length. So every value fits int16, and no
// sum of products passes 2^30.
inline constexpr float kNarrowedLength = 32000;

// The greatest power of two that is no more than the square root, for a positive normal value.
template <typename V>
HWY_API V RoughRoot(V square) {
  const hn::RebindToUnsigned<hn::DFromV<V>> words;
  const auto exponent = hn::ShiftRight<24>(hn::BitCast(words, square) + hn::Set(words, 127 << 23));
  return hn::BitCast(hn::DFromV<V>(), hn::ShiftLeft<23>(exponent));
}

template <typename V>
HWY_API V InversePowerOfTwo(V power) {
  const hn::RebindToUnsigned<hn::DFromV<V>> words;
  return hn::BitCast(hn::DFromV<V>(), hn::Set(words, 254 << 23) - hn::BitCast(words, power));
}

}  // namespace nnferry::cpu::NNFERRY_ISA
