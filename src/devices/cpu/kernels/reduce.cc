#include "devices/cpu/kernels/bytes.h"
#include "devices/cpu/kernels/entry_points.h"
#include "devices/cpu/kernels/math.h"

namespace nnferry::cpu::NNFERRY_ISA {
namespace {

// A reducer says how to load kWidth elements, combine them, and store the result of `terms` of
// them.

template <Reduction kReduction>
class FloatReducer {
 public:
  using T = float;
  using Tag = hn::ScalableTag<float>;

  explicit FloatReducer(const ReduceArgs& args) : clamp_(args.clamp) {}

  static HWY_INLINE Floats Start() {
    return Splat(kReduction == Reduction::kSum   ? 0
                 : kReduction == Reduction::kMax ? -kInfinity
                                                 : kInfinity);
  }
  template <typename Count>
  static HWY_INLINE Floats Load(const T* from, Count count) {
    return LoadFirst(kF32, from, count);
  }
  static HWY_INLINE Floats Combine(Floats total, Floats value) {
    if constexpr (kReduction == Reduction::kSum) return total + value;
    return kReduction == Reduction::kMax ? Larger(value, total) : Smaller(value, total);
  }
  static HWY_INLINE Floats CombineLanes(Floats total) {
    if constexpr (kReduction == Reduction::kSum) return hn::SumOfLanes(kF32, total);
    return kReduction == Reduction::kMax ? hn::MaxOfLanes(kF32, total)
                                         : hn::MinOfLanes(kF32, total);
  }
  template <typename Count>
  HWY_INLINE void Store(Floats total, int64_t /*terms*/, float multiplier, T* to,
                        Count count) const {
    if constexpr (kReduction == Reduction::kSum) total *= Splat(multiplier);
    StoreFirst(Limit(total, Splat(clamp_.min), Splat(clamp_.max)), kF32, to, count);
  }

 private:
  Bounds clamp_;
};

class ByteSummer {
 public:
  using T = uint8_t;
  using Tag = hn::ScalableTag<int32_t>;

  explicit ByteSummer(const ReduceArgs& args)
      : packer_(args.output), zero_point_(args.input_zero_point) {}

  static HWY_INLINE Ints Start() { return hn::Zero(kI32); }
  template <typename Count>
  static HWY_INLINE Ints Load(const T* from, Count count) {
    return LoadWidened(from, count);
  }
  static HWY_INLINE Ints Combine(Ints total, Ints value) { return total + value; }
  static HWY_INLINE Ints CombineLanes(Ints total) { return hn::SumOfLanes(kI32, total); }
  HWY_INLINE void Store(Ints total, int64_t terms, float multiplier, T* to, int64_t count) const {
    const Ints centred = total - hn::Set(kI32, static_cast<int32_t>(terms * zero_point_));
    packer_.Store(hn::ConvertTo(kF32, centred) * Splat(multiplier), to, count);
  }

 private:
  BytePacker packer_;
  int32_t zero_point_;
};

class ByteMaximiser {
 public:
  using T = uint8_t;
  using Tag = hn::ScalableTag<uint8_t>;

  explicit ByteMaximiser(const ReduceArgs& args) : output_(args.output) {}

  HWY_INLINE Bytes Start() const { return hn::Set(kU8, static_cast<uint8_t>(output_.min)); }
  template <typename Count>
  static HWY_INLINE Bytes Load(const T* from, Count count) {
    return LoadFirst(kU8, from, count);
  }
  static HWY_INLINE Bytes Combine(Bytes total, Bytes value) { return hn::Max(total, value); }
  template <typename Count>
  HWY_INLINE void Store(Bytes total, int64_t /*terms*/, float /*multiplier*/, T* to,
                        Count count) const {
    StoreFirst(hn::Min(total, hn::Set(kU8, static_cast<uint8_t>(output_.max))), kU8, to, count);
  }

 private:
  ByteOutput output_;
};

template <typename Reducer>
constexpr int64_t kWidth = hn::MaxLanes(typename Reducer::Tag());

template <typename Reducer>
HWY_NOINLINE HWY_FLATTEN void PoolRow(const Reducer reducer, const PoolArgs args, Target output) {
  using T = typename Reducer::T;
  const auto [height, width] = args.input_pixels;
  for (int64_t x = 0; x < args.output_width; ++x) {
    const int64_t start = x * args.stride - args.pad_before;
    const int64_t left = Greatest(start, 0);
    const int64_t right = Least(start + args.window_width, width);
    const int64_t terms = height * (right - left);
    const float multiplier = args.input_scale / (args.output_scale * static_cast<float>(terms));
    ForEachVector<kWidth<Reducer>>(args.channels, [&](int64_t channel, auto count) {
      auto total = reducer.Start();
      for (int64_t row = 0; row < height * width; row += width) {
        for (int64_t pixel = row + left; pixel < row + right; ++pixel) {
          total =
              Reducer::Combine(total, Reducer::Load(Row<T>(args.input, pixel) + channel, count));
        }
      }
      reducer.Store(total, terms, multiplier, Row<T>(output, x) + channel, count);
    });
  }
}

// Combines load(0) to load(count - 1). Four totals hide the latency of an addition.
template <typename Reducer, typename Load>
HWY_INLINE auto CombineAll(const Reducer& reducer, int64_t count, const Load& load) {
  decltype(reducer.Start()) totals[4];
  NNFERRY_UNROLL for (auto& total : totals) total = reducer.Start();
  int64_t i = 0;
  for (; i + 4 <= count; i += 4) {
    NNFERRY_UNROLL for (int k = 0; k < 4; ++k) totals[k] = Reducer::Combine(totals[k], load(i + k));
  }
  for (; i < count; ++i) totals[0] = Reducer::Combine(totals[0], load(i));
  return Reducer::Combine(Reducer::Combine(totals[0], totals[1]),
                          Reducer::Combine(totals[2], totals[3]));
}

template <typename Reducer>
HWY_NOINLINE HWY_FLATTEN void Columns(const Reducer reducer, float multiplier, Source input,
                                      Extent extent, std::byte* output) {
  using T = typename Reducer::T;
  ForEachVector<kWidth<Reducer>>(extent.columns, [&](int64_t column, auto count) {
    const auto total = CombineAll(reducer, extent.rows, [&](int64_t row) {
      return Reducer::Load(Row<T>(input, row) + column, count);
    });
    reducer.Store(total, extent.rows, multiplier, reinterpret_cast<T*>(output) + column, count);
  });
}

template <typename Reducer>
HWY_NOINLINE HWY_FLATTEN void Rows(const Reducer reducer, float multiplier, Source input,
                                   Extent extent, std::byte* output) {
  using T = typename Reducer::T;
  const int64_t whole = extent.columns / kLanes;
  const int64_t rest = extent.columns % kLanes;
  for (int64_t row = 0; row < extent.rows; ++row) {
    const T* from = Row<T>(input, row);
    auto total = CombineAll(reducer, whole, [&](int64_t vector) {
      return Reducer::Load(from + vector * kLanes, Whole<kLanes>());
    });
    if (rest > 0) {
      total = hn::IfThenElse(hn::FirstN(typename Reducer::Tag(), rest),
                             Reducer::Combine(total, Reducer::Load(from + whole * kLanes, rest)),
                             total);
    }
    reducer.Store(Reducer::CombineLanes(total), extent.columns, multiplier,
                  reinterpret_cast<T*>(output) + row, int64_t{1});
  }
}

// Bytes are summed here: the pool alone takes their maximum.
template <typename Body>
void WithReducer(const ReduceArgs& args, const Body& body) {
  if (args.quantized) return body(ByteSummer(args));
  switch (args.reduction) {
    case Reduction::kSum:
      return body(FloatReducer<Reduction::kSum>(args));
    case Reduction::kMax:
      return body(FloatReducer<Reduction::kMax>(args));
    case Reduction::kMin:
      return body(FloatReducer<Reduction::kMin>(args));
  }
}

}  // namespace

void Pool(const PoolArgs& args, Target output) {
  if (args.reduce.quantized && args.reduce.reduction == Reduction::kMax) {
    return PoolRow(ByteMaximiser(args.reduce), args, output);
  }
  WithReducer(args.reduce, [&](const auto& reducer) { PoolRow(reducer, args, output); });
}

void ReduceColumns(const ReduceArgs& args, Source input, Extent extent, std::byte* output) {
  WithReducer(
      args, [&](const auto& reducer) { Columns(reducer, args.multiplier, input, extent, output); });
}

void ReduceRows(const ReduceArgs& args, Source input, Extent extent, std::byte* output) {
  WithReducer(args,
              [&](const auto& reducer) { Rows(reducer, args.multiplier, input, extent, output); });
}

}  // namespace nnferry::cpu::NNFERRY_ISA
