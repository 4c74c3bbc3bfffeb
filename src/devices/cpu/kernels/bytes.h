#pragma once

#include "devices/cpu/kernels/instructions.h"

namespace nnferry::cpu::NNFERRY_ISA {

// Turns bytes into their real values.
class ByteReader {
 public:
  HWY_INLINE explicit ByteReader(const ByteInput& input)
      : zero_point_(hn::Set(kI32, input.zero_point)), scale_(Splat(input.scale)) {}

  HWY_INLINE Floats operator()(Ints stored) const {
    return hn::ConvertTo(kF32, stored - zero_point_) * scale_;
  }
  template <typename Count>
  HWY_INLINE Floats operator()(const uint8_t* from, Count count) const {
    return (*this)(LoadWidened(from, count));
  }

 private:
  Ints zero_point_;
  Floats scale_;
};

// Turns values in units of the output's scale into its bytes.
class BytePacker {
 public:
  HWY_INLINE explicit BytePacker(const ByteOutput& output)
      : zero_point_(hn::Set(kI16, static_cast<int16_t>(output.zero_point))),
        min_(hn::Set(kU8, static_cast<uint8_t>(output.min))),
        max_(hn::Set(kU8, static_cast<uint8_t>(output.max))) {}

  // In the order of PackBytes.
  HWY_INLINE Bytes Pack(const Ints (&four)[4]) const {
    return hn::Min(hn::Max(PackBytes(four, zero_point_), min_), max_);
  }

  // Stores steps(index, count) for each vector of a row.
  template <typename Steps>
  HWY_INLINE void StoreRow(uint8_t* row, int64_t length, const Steps& steps) const {
    int64_t index = 0;
    for (; index + kVectorBytes <= length; index += kVectorBytes) {
      Ints four[4];
      NNFERRY_UNROLL
      for (int v = 0; v < 4; ++v) {
        four[v] = RoundSaturated(steps(index + v * kLanes, Whole<kLanes>()));
      }
      hn::StoreU(InOrder(Pack(four)), kU8, row + index);
    }
    if (NNFERRY_AVX512 && length - index > kLanes) {
      Ints four[4];
      NNFERRY_UNROLL
      for (int v = 0; v < 4; ++v) {
        const int64_t left = length - index - v * kLanes;
        four[v] = left > 0 ? RoundSaturated(steps(index + v * kLanes, Least(kLanes, left)))
                           : hn::Zero(kI32);
      }
      return StoreFirst(InOrder(Pack(four)), kU8, row + index, length - index);
    }
    for (; index < length; index += kLanes) {
      const int64_t count = Least(kLanes, length - index);
      Store(steps(index, count), row + index, count);
    }
  }

  HWY_INLINE void Store(Floats steps, uint8_t* to, int64_t count) const {
    const Ints rounded = RoundSaturated(steps);
    StoreFirst(Piece<4>(InOrder(Pack({rounded, rounded, rounded, rounded})), 0), kNarrow, to,
               count);
  }

 private:
  Shorts zero_point_;
  Bytes min_;
  Bytes max_;
};

}  // namespace nnferry::cpu::NNFERRY_ISA
