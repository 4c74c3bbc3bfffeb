#pragma once

#include "devices/cpu/kernels/accumulator.h"

namespace nnferry::cpu::NNFERRY_ISA {

#if defined(__AVX512VNNI__) || defined(__AVXVNNI__)

template <int kRows, int kVectors>
using ByteAccumulator = BroadcastAccumulator<Ints, kRows, kVectors>;

#else

// Widens four steps of a row at once, into memory, from where a broadcast needs no arithmetic.
// Taking a step's even bytes and then its odd ones leaves as many registers for sums as floats
// have.
template <int kRows, int kVectors>
class WideningAccumulator {
 public:
  static constexpr int kBlockSteps = 4;

  HWY_INLINE explicit WideningAccumulator(Ints (&sums)[kRows * kVectors]) : sums_(sums) {}

  HWY_INLINE void AddBlock(const std::byte* const (&rows)[kRows], int64_t at,
                           const std::byte* packed) {
    Add<kBlockSteps>(rows, at, packed);
  }
  HWY_INLINE void AddStep(const std::byte* const (&rows)[kRows], int64_t at,
                          const std::byte* packed) {
    Add<1>(rows, at, packed);
  }
  HWY_INLINE void Finish() {}

 private:
  template <int kSteps>
  HWY_INLINE void Add(const std::byte* const (&rows)[kRows], int64_t at, const std::byte* packed) {
    __m128i halves[2][kRows];
    NNFERRY_UNROLL
    for (int r = 0; r < kRows; ++r) {
      const __m128i bytes = kSteps == 1
                                ? _mm_loadu_si32(rows[r] + at)
                                : _mm_loadu_si128(reinterpret_cast<const __m128i*>(rows[r] + at));
      halves[0][r] = bytes & _mm_set1_epi16(0xFF);
      halves[1][r] = _mm_srli_epi16(bytes, 8);
    }
    // Or the compiler would replace the loads with shuffles.
    asm("" : "+m"(halves));
    NNFERRY_UNROLL
    for (int i = 0; i < 2 * kSteps; ++i) {
      const int step = i / 2;
      RawInts weights[kVectors];
      NNFERRY_UNROLL
      for (int v = 0; v < kVectors; ++v) {
        const EvenAndOdd both = DotWeights(LoadPacked<Ints>(packed, step * kVectors + v));
        weights[v] = i % 2 == 0 ? both.even : both.odd;
      }
      NNFERRY_UNROLL
      for (int r = 0; r < kRows; ++r) {
        const auto* row = reinterpret_cast<const std::byte*>(&halves[i % 2][r]);
        const RawInts input = Raw(BroadcastStep<Ints>(row + step * 4));
        NNFERRY_UNROLL
        for (int v = 0; v < kVectors; ++v) {
          sums_[r * kVectors + v] = AddHalf(sums_[r * kVectors + v], input, weights[v]);
        }
      }
      // The odd half loads the weights again, rather than hold them.
      asm("" : "+r"(packed));
    }
  }

  Ints (&sums_)[kRows * kVectors];
};

template <int kRows, int kVectors>
using ByteAccumulator = WideningAccumulator<kRows, kVectors>;

#endif

template <typename Sums, int kRows, int kVectors>
using Accumulator =
    std::conditional_t<std::is_same_v<Sums, Floats>, BroadcastAccumulator<Floats, kRows, kVectors>,
                       ByteAccumulator<kRows, kVectors>>;

// Beside the sums are a step's weights, one input, and a product if it is added separately.
template <typename Sums>
constexpr int MostRows(int vectors) {
  const int products = std::is_same_v<Sums, Ints> && !kHasDot ? 1 : 0;
  return (kRegisters - vectors - 1 - products) / vectors;
}

}  // namespace nnferry::cpu::NNFERRY_ISA
