#pragma once

#include "devices/cpu/kernels/epilogue.h"

namespace nnferry::cpu::NNFERRY_ISA {

// The two kinds of arithmetic take the taps of a filter row in groups: one float, or four bytes.
struct FloatArithmetic {
  using Tag = hn::ScalableTag<float>;
  using Sums = Floats;
  using Operand = Floats;
  using Weights = Floats;
  static constexpr int kGroupTaps = 1;
  // One strip has too few sums to hide the latency of the multiplier.
  static constexpr int kStripsAtOnce = kRegisters / 16;
  static constexpr bool kHasLargeFilters = true;
  static constexpr bool kIsBrisk = false;

  static HWY_INLINE Floats Padding(const DepthwiseArgs& /*args*/) { return hn::Zero(kF32); }
  static HWY_INLINE Sums Bias(const std::byte* pattern) {
    return hn::Load(kF32, reinterpret_cast<const float*>(pattern));
  }
  static HWY_INLINE Weights LoadWeights(const std::byte* pattern, int /*second_parts*/,
                                        int64_t group) {
    return hn::Load(kF32, reinterpret_cast<const float*>(pattern) + (1 + group) * kLanes);
  }
  template <typename Taps>
  static HWY_INLINE Operand Prepare(const Taps& taps) {
    return taps(0);
  }
  static HWY_INLINE void Add(Sums& sums, Operand input, Weights weights) {
    sums = AddProducts(sums, input, weights);
  }

  class Finisher {
   public:
    HWY_INLINE Finisher(const Epilogue& epilogue, const std::byte* /*pattern*/)
        : epilogue_{.clamp = epilogue.clamp, .hard_swish = epilogue.hard_swish} {}
    HWY_INLINE Floats operator()(Sums sums) const {
      Floats values[] = {sums};
      Activate(epilogue_, values);
      return values[0];
    }

   private:
    Epilogue epilogue_;
  };
};

// Interleaving four neighbouring taps gives each channel a 32-bit lane for the dot product, and
// the saturating packs at the end undo the order that it leaves the channels in.
template <int kParts, bool kIsRectified>
struct ByteArithmetic {
  using Tag = hn::ScalableTag<uint8_t>;
  struct Sums {
    Ints four[4];
  };
  struct Operand {
    decltype(DotInputs(Bytes())) four[4];
  };
  struct Weights {
    decltype(DotWeights(Ints())) four[4];
    const std::byte* second_part;  // Or null, as few weights need one.
  };
  static constexpr int kGroupTaps = 4;
  static constexpr int kStripsAtOnce = 1;
  // Two parts are found in old models, whose filters are 3 by 3.
  static constexpr bool kHasLargeFilters = kParts == 1;
  // Whether a 3 by 3 filter fits the registers, and waits for neither memory nor the multipliers.
  static constexpr bool kIsBrisk = kHasDot && kRegisters == 32;

  static HWY_INLINE Bytes Padding(const DepthwiseArgs& args) {
    return hn::Set(kU8, static_cast<uint8_t>(args.padding));
  }
  static HWY_INLINE Ints Vector(const std::byte* pattern, int64_t index) {
    return hn::Load(kI32, reinterpret_cast<const int32_t*>(pattern) + index * kLanes);
  }
  static HWY_INLINE Sums Bias(const std::byte* pattern) {
    return {{Vector(pattern, 0), Vector(pattern, 1), Vector(pattern, 2), Vector(pattern, 3)}};
  }
  static HWY_INLINE Weights LoadWeights(const std::byte* pattern, int second_parts, int64_t group) {
    Weights weights;
    NNFERRY_UNROLL
    for (int i = 0; i < 4; ++i) {
      weights.four[i] = DotWeights(Vector(pattern, 8 + group * 4 * kParts + i));
    }
    const bool has_second = kParts == 2 && (second_parts >> group % 8 & 1) != 0;
    weights.second_part = has_second ? pattern + (12 + group * 8) * kVectorBytes : nullptr;
    return weights;
  }
  template <typename Taps>
  static HWY_INLINE Operand Prepare(const Taps& taps) {
    const auto low01 = hn::BitCast(kU16, hn::InterleaveLower(kU8, taps(0), taps(1)));
    const auto low23 = hn::BitCast(kU16, hn::InterleaveLower(kU8, taps(2), taps(3)));
    const auto high01 = hn::BitCast(kU16, hn::InterleaveUpper(kU8, taps(0), taps(1)));
    const auto high23 = hn::BitCast(kU16, hn::InterleaveUpper(kU8, taps(2), taps(3)));
    return {{DotInputs(hn::BitCast(kU8, hn::InterleaveLower(kU16, low01, low23))),
             DotInputs(hn::BitCast(kU8, hn::InterleaveUpper(kU16, low01, low23))),
             DotInputs(hn::BitCast(kU8, hn::InterleaveLower(kU16, high01, high23))),
             DotInputs(hn::BitCast(kU8, hn::InterleaveUpper(kU16, high01, high23)))}};
  }
  static HWY_INLINE void Add(Sums& sums, const Operand& input, const Weights& weights) {
    NNFERRY_UNROLL
    for (int i = 0; i < 4; ++i) sums.four[i] = Dot(sums.four[i], input.four[i], weights.four[i]);
    if (kParts == 1 || weights.second_part == nullptr) return;
    NNFERRY_UNROLL
    for (int i = 0; i < 4; ++i) {
      sums.four[i] = Dot(sums.four[i], input.four[i], DotWeights(Vector(weights.second_part, i)));
    }
  }

  class Finisher {
   public:
    HWY_INLINE Finisher(const Epilogue& epilogue, const std::byte* pattern)
        : saturates_(epilogue.rounding == Rounding::kSaturated),
          packer_(epilogue.output),
          multipliers_{Multipliers(pattern, 0), Multipliers(pattern, 1), Multipliers(pattern, 2),
                       Multipliers(pattern, 3)} {}
    HWY_INLINE Bytes operator()(Sums sums) const {
      const Rounding rounding = kIsRectified ? Rounding::kRectified
                                : saturates_ ? Rounding::kSaturated
                                             : Rounding::kPlain;
      return RequantizeFour(rounding, packer_, sums.four, [&](int i) { return multipliers_[i]; });
    }

   private:
    static HWY_INLINE Floats Multipliers(const std::byte* pattern, int index) {
      return hn::BitCast(kF32, Vector(pattern, 4 + index));
    }

    bool saturates_;
    BytePacker packer_;
    Floats multipliers_[4];
  };
};

}  // namespace nnferry::cpu::NNFERRY_ISA
