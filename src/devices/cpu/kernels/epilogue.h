#pragma once

#include "devices/cpu/kernels/bytes.h"
#include "devices/cpu/kernels/math.h"

namespace nnferry::cpu::NNFERRY_ISA {

// The float half of an Epilogue, up to its residual, on kCount vectors.
template <int kCount>
HWY_API void Activate(const Epilogue& epilogue, Floats (&values)[kCount]) {
  const Floats min = Splat(epilogue.clamp.min);
  const Floats max = Splat(epilogue.clamp.max);
  NNFERRY_UNROLL
  for (Floats& value : values) value = Limit(value, min, max);
  if (epilogue.hard_swish) {
    NNFERRY_UNROLL
    for (Floats& value : values) value = HardSwish(value);
  }
}

HWY_API Floats AddResidual(const Epilogue& epilogue, Floats value, Floats residual) {
  return Limit(value + residual, Splat(epilogue.residual_clamp.min),
               Splat(epilogue.residual_clamp.max));
}

// Rounds each sum times multiplier(index).
template <int kCount, typename Multiplier>
HWY_API void Requantize(const Epilogue& epilogue, Ints (&sums)[kCount],
                        const Multiplier& multiplier) {
  if (HWY_UNLIKELY(epilogue.may_overflow)) {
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
}

}  // namespace nnferry::cpu::NNFERRY_ISA
