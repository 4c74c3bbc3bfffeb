#pragma once

#include "devices/cpu/kernels/bytes.h"
#include "devices/cpu/kernels/math.h"

namespace nnferry::cpu::NNFERRY_ISA {

// A tile has enough values that it pays to skip a bound that is infinite.
template <int kCount>
HWY_API void Clamp(const Bounds& bounds, Floats (&values)[kCount]) {
  constexpr bool kMaySkip = kCount > 4;
  if (!kMaySkip || bounds.min > -kInfinity) {
    NNFERRY_UNROLL
    for (Floats& value : values) value = Greater(Splat(bounds.min), value);
  }
  if (!kMaySkip || bounds.max < kInfinity) {
    NNFERRY_UNROLL
    for (Floats& value : values) value = Lesser(Splat(bounds.max), value);
  }
}

// The float half of an Epilogue, up to its residual, on kCount vectors.
template <int kCount>
HWY_API void Activate(const Epilogue& epilogue, Floats (&values)[kCount]) {
  Clamp(epilogue.clamp, values);
  if (epilogue.hard_swish) {
    NNFERRY_UNROLL
    for (Floats& value : values) value = HardSwish(value);
  }
}

// Rounds each sum times multiplier(index), and then calls finish(pack), where pack(four of the
// sums) gives bytes in the order of PackBytes.
template <int kCount, typename Multiplier, typename Finish>
HWY_API void Requantize(Rounding rounding, const BytePacker& packer, Ints (&sums)[kCount],
                        const Multiplier& multiplier, const Finish& finish) {
  if (rounding == Rounding::kRectified) {
    // Taking off 2^23 is exact either way, so the product is rounded once, as the rule has it.
    NNFERRY_UNROLL
    for (int i = 0; i < kCount; ++i) {
      const Floats biased = hn::BitCast(kF32, sums[i]);
      sums[i] = RoundToInts(HWY_NATIVE_FMA
                                ? hn::MulAdd(biased, multiplier(i), multiplier(i) * Splat(-0x1p23F))
                                : (biased - Splat(0x1p23F)) * multiplier(i));
    }
    return finish([](const Ints(&four)[4]) { return PackBytes(four); });
  }
  if (HWY_UNLIKELY(rounding == Rounding::kSaturated)) {
    NNFERRY_UNROLL
    for (int i = 0; i < kCount; ++i) {
      sums[i] = RoundSaturated(hn::ConvertTo(kF32, sums[i]) * multiplier(i));
    }
  } else {
    NNFERRY_UNROLL
    for (int i = 0; i < kCount; ++i) {
      sums[i] = RoundToInts(hn::ConvertTo(kF32, sums[i]) * multiplier(i));
    }
  }
  finish([&](const Ints(&four)[4]) { return packer.Pack(four); });
}

template <typename Multiplier>
HWY_API Bytes RequantizeFour(Rounding rounding, const BytePacker& packer, Ints (&four)[4],
                             const Multiplier& multiplier) {
  Bytes bytes;
  Requantize(rounding, packer, four, multiplier, [&](const auto& pack) { bytes = pack(four); });
  return bytes;
}

}  // namespace nnferry::cpu::NNFERRY_ISA
