#pragma once

#include "devices/cpu/kernels/instructions.h"

namespace nnferry::cpu::NNFERRY_ISA {

// An accumulator is the inner loop of a matrix tile: it adds steps to kRows by kVectors sums.
//
// AddStep(rows, at, packed) reads four bytes at offset `at` of each row, and one step's weights.
// AddBlock does the same for kBlockSteps steps, if that is more than one.
// Finish() must be called before the sums are read.
//
// Each architecture's header chooses an Accumulator<Sums, kRows, kVectors>, and gives
// MostRows<Sums>(vectors), the height at which it runs out of registers.

template <typename V>
HWY_API V LoadPacked(const std::byte* packed, int vector) {
  return hn::Load(hn::DFromV<V>(),
                  reinterpret_cast<const hn::TFromV<V>*>(packed) + vector * kLanes);
}

// One step of a row, in every lane.
template <typename V>
HWY_API V BroadcastStep(const std::byte* from) {
  hn::TFromV<V> word;
  std::memcpy(&word, from, sizeof(word));
  return hn::Set(hn::DFromV<V>(), word);
}

// Holds a step's weights, and multiplies them by one row's input after another.
template <typename Sums, int kRows, int kVectors>
class BroadcastAccumulator {
 public:
  static constexpr int kBlockSteps = 1;

  HWY_INLINE explicit BroadcastAccumulator(Sums (&sums)[kRows * kVectors]) : sums_(sums) {}

  HWY_INLINE void AddStep(const std::byte* const (&rows)[kRows], int64_t at,
                          const std::byte* packed) {
    const auto load_weights = [&](int v) {
      if constexpr (kIsFloat) {
        return LoadPacked<Floats>(packed, v);
      } else {
        return DotWeights(LoadPacked<Ints>(packed, v));
      }
    };
    decltype(load_weights(0)) weights[kVectors];
    NNFERRY_UNROLL
    for (int v = 0; v < kVectors; ++v) weights[v] = load_weights(v);
    NNFERRY_UNROLL
    for (int r = 0; r < kRows; ++r) {
      const Sums input = BroadcastStep<Sums>(rows[r] + at);
      NNFERRY_UNROLL
      for (int v = 0; v < kVectors; ++v) {
        Sums& sum = sums_[r * kVectors + v];
        if constexpr (kIsFloat) {
          sum = MultiplyAdd(input, weights[v], sum);
        } else {
          sum = Dot(sum, DotInputs(hn::BitCast(kU8, input)), weights[v]);
        }
      }
    }
  }

  HWY_INLINE void Finish() {}

 protected:
  static constexpr bool kIsFloat = std::is_same_v<Sums, Floats>;

  Sums (&sums_)[kRows * kVectors];
};

// For Arithmetic::kShort.
template <int kRows, int kVectors>
class ShortAccumulator : public BroadcastAccumulator<Ints, kRows, kVectors> {
 public:
  using BroadcastAccumulator<Ints, kRows, kVectors>::BroadcastAccumulator;

  HWY_INLINE void AddStep(const std::byte* const (&rows)[kRows], int64_t at,
                          const std::byte* packed) {
    NNFERRY_UNROLL
    for (int i = 0; i < kRows * kVectors; ++i) {
      this->sums_[i] = DotPairs(this->sums_[i], BroadcastStep<Ints>(rows[i / kVectors] + at),
                                LoadPacked<Ints>(packed, i % kVectors));
    }
  }
};

}  // namespace nnferry::cpu::NNFERRY_ISA
