#pragma once

#include "devices/cpu/kernels/gemm_rows.h"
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
      for (int v = 0; v < kVectors; ++v) Add(sums_[r * kVectors + v], input, weights[v]);
    }
  }

  HWY_INLINE void Finish() {}

 protected:
  static constexpr bool kIsFloat = std::is_same_v<Sums, Floats>;

  template <typename Weights>
  static HWY_INLINE void Add(Sums& sum, Sums input, const Weights& weights) {
    if constexpr (kIsFloat) {
      sum = AddProducts(sum, input, weights);
    } else {
      sum = Dot(sum, DotInputs(hn::BitCast(kU8, input)), weights);
    }
  }

  Sums (&sums_)[kRows * kVectors];
};

// For steps that are a float or two int16.
template <typename Sums, int kRows, int kVectors>
class WordAccumulator : public BroadcastAccumulator<Sums, kRows, kVectors> {
 public:
  using BroadcastAccumulator<Sums, kRows, kVectors>::BroadcastAccumulator;

  HWY_INLINE void AddStep(const std::byte* const (&rows)[kRows], int64_t at,
                          const std::byte* packed) {
    NNFERRY_UNROLL
    for (int i = 0; i < kRows * kVectors; ++i) {
      this->sums_[i] = AddProducts(this->sums_[i], BroadcastStep<Sums>(rows[i / kVectors] + at),
                                   LoadPacked<Sums>(packed, i % kVectors));
    }
  }
};

// For the paired kinds of arithmetic. A block keeps two adders and two multipliers equally busy.
template <typename Sums, int kRows, int kVectors>
class PairingAccumulator : public WordAccumulator<Sums, kRows, kVectors> {
 public:
  static constexpr int kBlockSteps = kPairingBlock;

  using WordAccumulator<Sums, kRows, kVectors>::WordAccumulator;

  HWY_INLINE void AddBlock(const std::byte* const (&rows)[kRows], int64_t at,
                           const std::byte* packed) {
    Sums weights[2 * kVectors];
    NNFERRY_UNROLL
    for (int i = 0; i < 2 * kVectors; ++i) weights[i] = LoadPacked<Sums>(packed, i);
    NNFERRY_UNROLL
    for (int r = 0; r < kRows; ++r) {
      const Sums first = BroadcastStep<Sums>(rows[r] + at);
      const Sums second = BroadcastStep<Sums>(rows[r] + at + 4);
      NNFERRY_UNROLL
      for (int v = 0; v < kVectors; ++v) {
        Sums& sum = this->sums_[r * kVectors + v];
        sum = AddProducts(sum, Plus(first, weights[kVectors + v]), Plus(second, weights[v]));
      }
    }
    this->AddStep(rows, at + 8, packed + 2 * kVectors * kVectorBytes);
  }

 private:
  static HWY_INLINE Floats Plus(Floats a, Floats b) { return a + b; }
  static HWY_INLINE Ints Plus(Ints a, Ints b) {
    return hn::BitCast(kI32, hn::BitCast(kI16, a) + hn::BitCast(kI16, b));
  }
};

}  // namespace nnferry::cpu::NNFERRY_ISA
