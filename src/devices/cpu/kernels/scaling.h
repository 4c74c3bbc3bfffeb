#pragma once

#include "devices/cpu/kernels/math.h"

namespace nnferry::cpu::NNFERRY_ISA {

// kNarrowed scales rows and columns to these Euclidean lengths, whose product fits int32. A row
// that is spread over kLeastSpread values has none above 0.71 of its length, so all fit int16.
inline constexpr float kNarrowedRowLength = 45000;
inline constexpr float kNarrowedColumnLength = 32000;
inline constexpr float kLeastSpread = 4;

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
