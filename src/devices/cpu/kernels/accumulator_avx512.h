#pragma once

#include "devices/cpu/kernels/accumulator.h"

// Accumulators for panels that would leave much of a wide vector idle. They take floats, or bytes
// where there is a dot product.
namespace nnferry::cpu::NNFERRY_ISA {

// For a panel whose last vector is at most half full, as with 24 columns. Two rows share that one.
template <typename Sums, int kRows, int kVectors>
class SharedTailAccumulator : public BroadcastAccumulator<Sums, kRows, kVectors> {
 public:
  static constexpr bool kIsHalfFull = true;

  HWY_INLINE explicit SharedTailAccumulator(Sums (&sums)[kRows * kVectors])
      : BroadcastAccumulator<Sums, kRows, kVectors>(sums) {
    NNFERRY_UNROLL
    for (int r = 0; r < kRows; r += 2) Tail(r) = hn::ConcatLowerLower(Tag(), Tail(r + 1), Tail(r));
  }

  HWY_INLINE void AddStep(const std::byte* const (&rows)[kRows], int64_t at,
                          const std::byte* packed) {
    Sums weights[kVectors];
    NNFERRY_UNROLL
    for (int v = 0; v < kLast; ++v) weights[v] = LoadPacked<Sums>(packed, v);
    const auto* half = reinterpret_cast<const __m256i*>(packed + kLast * kVectorBytes);
    weights[kLast] = hn::BitCast(Tag(), Ints{_mm512_broadcast_i32x8(*half)});
    NNFERRY_UNROLL
    for (int r = 0; r < kRows; r += 2) {
      const Sums two[] = {BroadcastStep<Sums>(rows[r] + at), BroadcastStep<Sums>(rows[r + 1] + at)};
      NNFERRY_UNROLL
      for (int i = 0; i < 2 * kLast; ++i) {
        this->Add(this->sums_[(r + i / kLast) * kVectors + i % kLast], two[i / kLast],
                  weights[i % kLast]);
      }
      this->Add(Tail(r), hn::IfThenElse(hn::FirstN(Tag(), kLanes / 2), two[0], two[1]),
                weights[kLast]);
    }
  }

  HWY_INLINE void Finish() {
    NNFERRY_UNROLL
    for (int r = 0; r < kRows; r += 2) Tail(r + 1) = hn::ConcatUpperUpper(Tag(), Tail(r), Tail(r));
  }

 private:
  static_assert(kRows % 2 == 0);
  static constexpr int kLast = kVectors - 1;
  using Tag = hn::DFromV<Sums>;

  HWY_INLINE Sums& Tail(int row) { return this->sums_[row * kVectors + kLast]; }
};

// For a panel of one vector, where each multiplication would wait for a load. Here a load serves
// two steps, which alternate along the lanes. If kIsHalfFull, so does a multiplication.
template <typename Sums, int kRows, bool kIsHalf>
class TwoStepAccumulator : public BroadcastAccumulator<Sums, kRows, 1> {
 public:
  static constexpr int kBlockSteps = 2;
  static constexpr bool kIsHalfFull = kIsHalf;

  HWY_INLINE explicit TwoStepAccumulator(Sums (&sums)[kRows])
      : BroadcastAccumulator<Sums, kRows, 1>(sums) {
    NNFERRY_UNROLL
    for (int r = 0; r < kRows; ++r) low_[r] = high_[r] = hn::Zero(Tag());
  }

  HWY_INLINE void AddBlock(const std::byte* const (&rows)[kRows], int64_t at,
                           const std::byte* packed) {
    const Ints first = LoadPacked<Ints>(packed, 0);
    const Ints second = LoadPacked<Ints>(packed, 1);
    const __m512i zip = _mm512_setr_epi32(0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
    const Ints low = kIsHalfFull ? Ints{_mm512_permutex2var_epi32(first.raw, zip, second.raw)}
                                 : hn::InterleaveLower(kI32, first, second);
    const Ints high = hn::InterleaveUpper(kI32, first, second);
    NNFERRY_UNROLL
    for (int r = 0; r < kRows; ++r) {
      const auto both = BroadcastStep<hn::Vec<hn::ScalableTag<int64_t>>>(rows[r] + at);
      this->Add(low_[r], hn::BitCast(Tag(), both), hn::BitCast(Tag(), low));
      if constexpr (!kIsHalfFull)
        this->Add(high_[r], hn::BitCast(Tag(), both), hn::BitCast(Tag(), high));
    }
  }

  HWY_INLINE void Finish() {
    NNFERRY_UNROLL
    for (int r = 0; r < kRows; ++r) {
      if constexpr (kIsHalfFull) {
        const Sums totals = low_[r] + hn::Shuffle2301(low_[r]);
        this->sums_[r] += hn::ConcatEven(Tag(), totals, totals);
      } else {
        const RawFloats low = hn::BitCast(kF32, low_[r]).raw;
        const RawFloats high = hn::BitCast(kF32, high_[r]).raw;
        this->sums_[r] += hn::BitCast(Tag(), Floats{_mm512_shuffle_ps(low, high, 0x88)}) +
                          hn::BitCast(Tag(), Floats{_mm512_shuffle_ps(low, high, 0xDD)});
      }
    }
  }

 private:
  using Tag = hn::DFromV<Sums>;

  Sums low_[kRows];
  Sums high_[kRows];
};

}  // namespace nnferry::cpu::NNFERRY_ISA
