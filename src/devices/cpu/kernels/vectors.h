#pragma once

#include <cstring>
#include <type_traits>

#include <hwy/highway.h>

#include "devices/cpu/kernels/kernels.h"

namespace nnferry::cpu::NNFERRY_ISA {

// Tiles of registers are arrays, which stay in registers only if their loops are unrolled.
#define NNFERRY_UNROLL _Pragma("GCC unroll 36")
#define NNFERRY_AVX512 (HWY_TARGET <= HWY_AVX3)

namespace hn = hwy::HWY_NAMESPACE;

inline constexpr hn::ScalableTag<float> kF32;
inline constexpr hn::ScalableTag<int32_t> kI32;
inline constexpr hn::ScalableTag<int16_t> kI16;
inline constexpr hn::ScalableTag<uint16_t> kU16;
inline constexpr hn::ScalableTag<uint8_t> kU8;
// As many bytes as kF32 has floats.
inline constexpr hn::Rebind<uint8_t, hn::ScalableTag<float>> kNarrow;
inline constexpr hn::Full128<int32_t> kFourInts;

using Floats = hn::Vec<hn::ScalableTag<float>>;
using Ints = hn::Vec<hn::ScalableTag<int32_t>>;
using Shorts = hn::Vec<hn::ScalableTag<int16_t>>;
using Bytes = hn::Vec<hn::ScalableTag<uint8_t>>;

inline constexpr int64_t kVectorBytes = hn::MaxLanes(kU8);
inline constexpr int64_t kLanes = hn::MaxLanes(kF32);
inline constexpr int kRegisters = NNFERRY_AVX512 || HWY_ARCH_ARM_A64 ? 32 : 16;
// A tile of six rows then has 24 or 12 sums, which leaves registers for its operands.
inline constexpr int kPanelVectors = kRegisters / 8;
inline constexpr float kInfinity = __builtin_inff();

HWY_API int64_t Least(int64_t a, int64_t b) { return a < b ? a : b; }
HWY_API int64_t Greatest(int64_t a, int64_t b) { return a < b ? b : a; }
// Hides where a value came from, so that GCC does not work out every address that depends on it
// ahead of time, and spill them.
template <typename T>
HWY_API T Opaque(T value) {
  asm("" : "+r"(value));
  return value;
}

HWY_API Floats Splat(float value) { return hn::Set(kF32, value); }

template <typename T>
HWY_API const T* Row(const Source& source, int64_t row) {
  return reinterpret_cast<const T*>(source.data + row * source.pitch);
}
template <typename T>
HWY_API T* Row(const Target& target, int64_t row) {
  return reinterpret_cast<T*>(target.data + row * target.pitch);
}

// Copies fewer than 2 * kStep bytes, in at most two overlapping moves.
template <size_t kStep = kVectorBytes / 2>
HWY_API void CopyFew(void* to, const void* from, size_t bytes) {
  if (bytes >= kStep) {
    std::memcpy(to, from, kStep);
    std::memcpy(static_cast<char*>(to) + bytes - kStep,
                static_cast<const char*>(from) + bytes - kStep, kStep);
  } else if constexpr (kStep > 1) {
    CopyFew<kStep / 2>(to, from, bytes);
  }
}

[[maybe_unused]] static HWY_NOINLINE void CopyPartOfVector(void* to, const void* from,
                                                           size_t bytes) {
  CopyFew(to, from, bytes);
}

// These two touch `count` elements, from 0 to a whole vector, and nothing after. Other lanes are
// loaded as zero.
template <typename D>
HWY_API hn::Vec<D> LoadFirst(D tag, const hn::TFromD<D>* from, int64_t count) {
#if NNFERRY_AVX512
  return hn::MaskedLoad(hn::FirstN(tag, count & 127), tag, from);
#else
  if (HWY_LIKELY(count == static_cast<int64_t>(hn::MaxLanes(tag)))) return hn::LoadU(tag, from);
  hn::TFromD<D> lanes[hn::MaxLanes(D())] = {};
  CopyPartOfVector(lanes, from, count * sizeof(*from));
  return hn::LoadU(tag, lanes);
#endif
}

template <typename D>
HWY_API void StoreFirst(hn::Vec<D> values, D tag, hn::TFromD<D>* to, int64_t count) {
#if NNFERRY_AVX512
  // GCC would merge the extraction of a piece into the store, as an instruction that faults on
  // masked lanes too.
  asm("" : "+v"(values.raw));
  hn::BlendedStore(values, hn::FirstN(tag, count & 127), tag, to);
#else
  if (HWY_LIKELY(count == static_cast<int64_t>(hn::MaxLanes(tag)))) {
    return hn::StoreU(values, tag, to);
  }
  hn::TFromD<D> lanes[hn::MaxLanes(D())];
  hn::StoreU(values, tag, lanes);
  CopyPartOfVector(to, lanes, count * sizeof(*to));
#endif
}

// A count that is known to fill the vector, so that no mask is needed.
template <int64_t kCount>
struct Whole {
  constexpr operator int64_t() const { return kCount; }  // NOLINT(google-explicit-constructor)
};
template <typename D, int64_t kCount>
HWY_API hn::Vec<D> LoadFirst(D tag, const hn::TFromD<D>* from, Whole<kCount> /*count*/) {
  return hn::LoadU(tag, from);
}
template <typename D, int64_t kCount>
HWY_API void StoreFirst(hn::Vec<D> values, D tag, hn::TFromD<D>* to, Whole<kCount> /*count*/) {
  hn::StoreU(values, tag, to);
}

// Calls body(index, count) on [0, length) in pieces of kStep, of which the last may be shorter.
template <int64_t kStep = kLanes, typename Body>
HWY_API void ForEachVector(int64_t length, const Body& body) {
  int64_t index = 0;
  for (; index + kStep <= length; index += kStep) body(index, Whole<kStep>());
  if (index < length) body(index, length - index);
}

// Likewise, for a body that may see an element twice. Without masks, a last vector that overlaps
// the one before is far quicker than a partial one.
template <int64_t kStep = kLanes, typename Body>
HWY_API void CoverWithVectors(int64_t length, const Body& body) {
  if (NNFERRY_AVX512) return ForEachVector<kStep>(length, body);
  if (length < kStep) return body(int64_t{0}, length);
  for (int64_t index = 0; index < length; index += kStep)
    body(Least(index, length - kStep), Whole<kStep>());
}

// to[i] = function(from[i]), for a function whose instructions each wait for the one before. With
// four vectors in hand, the compiler can interleave them.
template <typename Function>
HWY_API void MapFloats(const float* from, float* to, int64_t length, const Function& function) {
  int64_t at = 0;
  for (; at + 4 * kLanes <= length; at += 4 * kLanes) {
    Floats four[4];
    NNFERRY_UNROLL
    for (int i = 0; i < 4; ++i) four[i] = hn::LoadU(kF32, from + at + i * kLanes);
    NNFERRY_UNROLL
    for (Floats& values : four) values = function(values, Whole<kLanes>());
    NNFERRY_UNROLL
    for (int i = 0; i < 4; ++i) hn::StoreU(four[i], kF32, to + at + i * kLanes);
  }
  for (; at < length; at += kLanes) {
    const int64_t count = Least(kLanes, length - at);
    StoreFirst(function(LoadFirst(kF32, from + at, count), count), kF32, to + at, count);
  }
}

template <typename Count>
HWY_API Ints LoadWidened(const uint8_t* from, Count count) {
  return hn::PromoteTo(kI32, LoadFirst(kNarrow, from, count));
}

// In every lane. Highway's portable target begins from the least finite value, and so loses
// infinity.
HWY_API Floats GreatestLane(Floats values) {
  if (HWY_TARGET == HWY_EMU128 && hn::AllTrue(kF32, values == Splat(-kInfinity))) return values;
  return hn::MaxOfLanes(kF32, values);
}
HWY_API Floats LeastLane(Floats values) { return hn::Neg(GreatestLane(hn::Neg(values))); }

// The greatest byte, in every lane.
HWY_API Bytes GreatestByte(Bytes bytes) {
  bytes = hn::Max(bytes, hn::BitCast(kU8, hn::ShiftRight<16>(hn::BitCast(kI32, bytes))));
  bytes = hn::Max(bytes, hn::BitCast(kU8, hn::ShiftRight<8>(hn::BitCast(kI32, bytes))));
  const Ints greatest = hn::MaxOfLanes(kI32, hn::BitCast(kI32, bytes) & hn::Set(kI32, 0xFF));
  return hn::BitCast(kU8, greatest * hn::Set(kI32, 0x01010101));
}

// Transposes each 4 by 4 block of 32-bit lanes that lies across the four vectors.
HWY_API void TransposeBlocks(Ints (&rows)[4]) {
  const hn::ScalableTag<int64_t> pairs;
  const auto low01 = hn::BitCast(pairs, hn::InterleaveLower(kI32, rows[0], rows[1]));
  const auto low23 = hn::BitCast(pairs, hn::InterleaveLower(kI32, rows[2], rows[3]));
  const auto high01 = hn::BitCast(pairs, hn::InterleaveUpper(kI32, rows[0], rows[1]));
  const auto high23 = hn::BitCast(pairs, hn::InterleaveUpper(kI32, rows[2], rows[3]));
  rows[0] = hn::BitCast(kI32, hn::InterleaveLower(pairs, low01, low23));
  rows[1] = hn::BitCast(kI32, hn::InterleaveUpper(pairs, low01, low23));
  rows[2] = hn::BitCast(kI32, hn::InterleaveLower(pairs, high01, high23));
  rows[3] = hn::BitCast(kI32, hn::InterleaveUpper(pairs, high01, high23));
}

// One of the kPieces equal pieces of a vector.
template <int kPieces, typename V>
HWY_API auto Piece(V whole, int index) {
  if constexpr (kPieces == 1) {
    return whole;
  } else {
    const hn::Half<hn::DFromV<V>> half;
    return Piece<kPieces / 2>(
        index < kPieces / 2 ? hn::LowerHalf(half, whole) : hn::UpperHalf(half, whole),
        index % (kPieces / 2));
  }
}

// Lane i is `combine` over all the lanes of rows[i]. Four at once cost little more than one.
template <typename Combine>
HWY_API auto CombineLanesOfFour(Ints (&rows)[4], const Combine& combine) {
  TransposeBlocks(rows);
  const Ints blocks = combine(combine(rows[0], rows[1]), combine(rows[2], rows[3]));
  constexpr int kBlocks = kLanes / 4;
  auto result = Piece<kBlocks>(blocks, 0);
  NNFERRY_UNROLL
  for (int block = 1; block < kBlocks; ++block) {
    result = combine(result, Piece<kBlocks>(blocks, block));
  }
  return result;
}

template <typename V>
HWY_API auto SumLanesOfFour(const V (&rows)[4]) {
  Ints bits[4];
  NNFERRY_UNROLL
  for (int i = 0; i < 4; ++i) bits[i] = hn::BitCast(kI32, rows[i]);
  const auto sums = CombineLanesOfFour(bits, [](auto a, auto b) {
    const hn::DFromV<decltype(a)> ints;
    const hn::Rebind<hn::TFromV<V>, decltype(ints)> tag;
    return hn::BitCast(ints, hn::BitCast(tag, a) + hn::BitCast(tag, b));
  });
  return hn::BitCast(hn::Full128<hn::TFromV<V>>(), sums);
}

}  // namespace nnferry::cpu::NNFERRY_ISA
