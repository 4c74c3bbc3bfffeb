#pragma once

#include "devices/cpu/kernels/accumulator.h"

namespace nnferry::cpu::NNFERRY_ISA {

// Loads four steps of each row as one vector, and multiplies by one lane of it after another.
template <typename Sums, int kRows, int kVectors>
class LaneAccumulator : public BroadcastAccumulator<Sums, kRows, kVectors> {
 public:
  static constexpr int kBlockSteps = 4;

  using BroadcastAccumulator<Sums, kRows, kVectors>::BroadcastAccumulator;

  HWY_INLINE void AddBlock(const std::byte* const (&rows)[kRows], int64_t at,
                           const std::byte* packed) {
    Inputs inputs[kRows];
    NNFERRY_UNROLL
    for (int r = 0; r < kRows; ++r) inputs[r] = LoadInputs(rows[r] + at);
    AddLane<0>(inputs, packed);
    AddLane<1>(inputs, packed);
    AddLane<2>(inputs, packed);
    AddLane<3>(inputs, packed);
  }

 private:
  static constexpr bool kIsFloat = std::is_same_v<Sums, Floats>;
  using Inputs = std::conditional_t<kIsFloat, Floats, Bytes>;

  static HWY_INLINE Inputs LoadInputs(const std::byte* from) {
    const Bytes bytes = hn::LoadU(kU8, reinterpret_cast<const uint8_t*>(from));
    if constexpr (kIsFloat) {
      return hn::BitCast(kF32, bytes);
    } else {
      return LessOffset(bytes);
    }
  }

  template <int kLane>
  HWY_INLINE void AddLane(const Inputs (&inputs)[kRows], const std::byte* packed) {
    Sums weights[kVectors];
    NNFERRY_UNROLL
    for (int v = 0; v < kVectors; ++v) {
      weights[v] = LoadPacked<Sums>(packed, kLane * kVectors + v);
    }
    NNFERRY_UNROLL
    for (int v = 0; v < kVectors; ++v) {
      NNFERRY_UNROLL
      for (int r = 0; r < kRows; ++r) {
        Sums& sum = this->sums_[r * kVectors + v];
        sum = MulAddLane<kLane>(sum, inputs[r], weights[v]);
      }
    }
  }
};

// Beside the sums are a vector for each row, a step's weights and the sign bits.
constexpr int MostLaneRows(int vectors) { return (kRegisters - vectors - 1) / (vectors + 1); }

#if defined(__ARM_FEATURE_MATMUL_INT8)

// usmmla multiplies two steps of two rows by two steps of two columns, and so does the work of two
// dot products. Its sums are 2 by 2 blocks, and its weights are zipped from the packed ones.
template <int kRows, int kVectors>
class MatrixAccumulator {
 public:
  static constexpr int kBlockSteps = 2;

  HWY_INLINE explicit MatrixAccumulator(Ints (&sums)[kRows * kVectors]) : sums_(sums) {
    SwapHalves();
  }

  HWY_INLINE void AddBlock(const std::byte* const (&rows)[kRows], int64_t at,
                           const std::byte* packed) {
    Add([&](int r) { return vld1_u8(reinterpret_cast<const uint8_t*>(rows[r] + at)); }, packed,
        [&](int v) { return LoadPacked<Ints>(packed, kVectors + v); });
  }

  // As a block whose second step has weights of zero.
  HWY_INLINE void AddStep(const std::byte* const (&rows)[kRows], int64_t at,
                          const std::byte* packed) {
    Add(
        [&](int r) {
          return vreinterpret_u8_s32(vget_low_s32(BroadcastStep<Ints>(rows[r] + at).raw));
        },
        packed, [](int /*v*/) { return hn::Zero(kI32); });
  }

  HWY_INLINE void Finish() { SwapHalves(); }

 private:
  template <typename RowSteps, typename SecondWeights>
  HWY_INLINE void Add(const RowSteps& row_steps, const std::byte* packed,
                      const SecondWeights& second_weights) {
    uint8x16_t inputs[kRows / 2];
    NNFERRY_UNROLL
    for (int r = 0; r < kRows; r += 2) {
      inputs[r / 2] = vcombine_u8(row_steps(r), row_steps(r + 1));
    }
    NNFERRY_UNROLL
    for (int v = 0; v < kVectors; ++v) {
      const Ints first = LoadPacked<Ints>(packed, v);
      const Ints second = second_weights(v);
      const int8x16_t columns[] = {DotWeights(hn::InterleaveLower(kI32, first, second)),
                                   DotWeights(hn::InterleaveUpper(kI32, first, second))};
      NNFERRY_UNROLL
      for (int r = 0; r < kRows; ++r) {
        Ints& sum = sums_[r * kVectors + v];
        sum = Ints(vusmmlaq_s32(sum.raw, inputs[r / 2], columns[r % 2]));
      }
    }
  }

  // From two rows of four columns to two blocks, or back.
  HWY_INLINE void SwapHalves() {
    const hn::ScalableTag<int64_t> halves;
    NNFERRY_UNROLL
    for (int i = 0; i < kRows / 2 * kVectors; ++i) {
      Ints* const pair = sums_ + i / kVectors * 2 * kVectors + i % kVectors;
      const auto upper = hn::BitCast(halves, pair[0]);
      const auto lower = hn::BitCast(halves, pair[kVectors]);
      pair[0] = hn::BitCast(kI32, hn::InterleaveLower(halves, upper, lower));
      pair[kVectors] = hn::BitCast(kI32, hn::InterleaveUpper(halves, upper, lower));
    }
  }

  Ints (&sums_)[kRows * kVectors];
};

template <int kRows, int kVectors>
using ByteAccumulator = std::conditional_t<kRows % 2 == 0, MatrixAccumulator<kRows, kVectors>,
                                           LaneAccumulator<Ints, kRows, kVectors>>;

// Beside the sums are a vector for each two rows, and five for zipping weights.
constexpr int MostByteRows(int vectors) { return (kRegisters - 5) / (2 * vectors + 1) * 2; }

#elif defined(__ARM_FEATURE_DOTPROD)

template <int kRows, int kVectors>
using ByteAccumulator = LaneAccumulator<Ints, kRows, kVectors>;

constexpr int MostByteRows(int vectors) { return MostLaneRows(vectors); }

#else

// One product fits 16 bits but two may not, so each smull is followed by sadalp. That leaves two
// sums for each column, which are added only at the end.
template <int kRows, int kVectors>
class PairAccumulator {
 public:
  static constexpr int kBlockSteps = 1;

  HWY_INLINE explicit PairAccumulator(Ints (&sums)[kRows * kVectors]) : sums_(sums) {
    NNFERRY_UNROLL
    for (int i = 0; i < kRows * kVectors; ++i) {
      pairs_[i][0] = vzip1q_s32(sums[i].raw, vdupq_n_s32(0));
      pairs_[i][1] = vzip2q_s32(sums[i].raw, vdupq_n_s32(0));
    }
  }

  HWY_INLINE void AddStep(const std::byte* const (&rows)[kRows], int64_t at,
                          const std::byte* packed) {
    NNFERRY_UNROLL
    for (int r = 0; r < kRows; ++r) {
      const int8x16_t input =
          vreinterpretq_s8_u8(LessOffset(hn::BitCast(kU8, BroadcastStep<Ints>(rows[r] + at))).raw);
      // All of a row's products come first, so that an in-order core need not wait for any.
      int16x8_t products[kVectors][2];
      NNFERRY_UNROLL
      for (int v = 0; v < kVectors; ++v) {
        const int8x16_t weights = vreinterpretq_s8_s32(LoadPacked<Ints>(packed, v).raw);
        products[v][0] = vmull_s8(vget_low_s8(input), vget_low_s8(weights));
        products[v][1] = vmull_high_s8(input, weights);
      }
      NNFERRY_UNROLL
      for (int i = 0; i < 2 * kVectors; ++i) {
        int32x4_t& pair = pairs_[r * kVectors + i / 2][i % 2];
        pair = vpadalq_s16(pair, products[i / 2][i % 2]);
      }
    }
  }

  HWY_INLINE void Finish() {
    NNFERRY_UNROLL
    for (int i = 0; i < kRows * kVectors; ++i) {
      sums_[i] = Ints(vpaddq_s32(pairs_[i][0], pairs_[i][1]));
    }
  }

 private:
  Ints (&sums_)[kRows * kVectors];
  int32x4_t pairs_[kRows * kVectors][2];
};

template <int kRows, int kVectors>
using ByteAccumulator = PairAccumulator<kRows, kVectors>;

// Beside the sums are a step's weights, a row's products, its input and the sign bits.
constexpr int MostByteRows(int vectors) { return (kRegisters - 3 * vectors - 2) / (2 * vectors); }

#endif

template <typename Sums, int kRows, int kVectors>
using Accumulator =
    std::conditional_t<std::is_same_v<Sums, Floats>, LaneAccumulator<Floats, kRows, kVectors>,
                       ByteAccumulator<kRows, kVectors>>;

template <typename Sums>
constexpr int MostRows(int vectors) {
  return std::is_same_v<Sums, Floats> ? MostLaneRows(vectors) : MostByteRows(vectors);
}

}  // namespace nnferry::cpu::NNFERRY_ISA
