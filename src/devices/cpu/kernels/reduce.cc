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
    return kReduction == Reduction::kMax ? GreatestLane(total) : LeastLane(total);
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

template <Reduction kReduction>
class ByteExtreme {
 public:
  using T = uint8_t;
  using Tag = hn::ScalableTag<uint8_t>;

  explicit ByteExtreme(const ReduceArgs& args) : output_(args.output) {}

  static HWY_INLINE Bytes Start() { return hn::Set(kU8, kIsMax ? 0 : 255); }
  template <typename Count>
  static HWY_INLINE Bytes Load(const T* from, Count count) {
    return LoadFirst(kU8, from, count);
  }
  static HWY_INLINE Bytes Combine(Bytes total, Bytes value) {
    return kIsMax ? hn::Max(total, value) : hn::Min(total, value);
  }
  static HWY_INLINE Bytes CombineLanes(Bytes total) {
    return GreatestByte(total ^ Start()) ^ Start();
  }
  template <typename Count>
  HWY_INLINE void Store(Bytes total, int64_t /*terms*/, float /*multiplier*/, T* to,
                        Count count) const {
    const auto bound = [](int32_t value) { return hn::Set(kU8, static_cast<uint8_t>(value)); };
    StoreFirst(hn::Min(hn::Max(total, bound(output_.min)), bound(output_.max)), kU8, to, count);
  }

 private:
  static constexpr bool kIsMax = kReduction == Reduction::kMax;

  ByteOutput output_;
};

template <typename Reducer>
constexpr int64_t kWidth = hn::MaxLanes(typename Reducer::Tag());

template <typename Reducer>
HWY_NOINLINE HWY_FLATTEN void PoolRow(const Reducer reducer, const PoolArgs args, Target output) {
  using T = typename Reducer::T;

  const int64_t row_pitch = args.input_pixels.columns * args.input.pitch;
  // Loops over a window of constant size are unrolled.
  const auto pool = [&](int64_t x, int64_t left, auto height, auto width) {
    const int64_t rows = height;
    const int64_t columns = width;
    const int64_t terms = rows * columns;
    const float multiplier = args.input_scale / (args.output_scale * static_cast<float>(terms));
    CoverWithVectors<kWidth<Reducer>>(args.channels, [&](int64_t channel, auto count) {
      auto total = reducer.Start();
      _Pragma("GCC unroll 3")
      for (int64_t y = 0; y < rows; ++y) {
        const Source row{args.input.data + y * row_pitch, args.input.pitch};
        _Pragma("GCC unroll 3")
        for (int64_t i = 0; i < columns; ++i) {
          total = Reducer::Combine(total, Reducer::Load(Row<T>(row, left + i) + channel, count));
        }
      }
      reducer.Store(total, terms, multiplier, Row<T>(output, x) + channel, count);
    });
  };
  for (int64_t x = 0; x < args.output_width; ++x) {
    const int64_t start = x * args.stride - args.pad_before;
    const int64_t left = Greatest(start, 0);
    const int64_t width = Least(start + args.window_width, args.input_pixels.columns) - left;
    const int64_t height = args.input_pixels.rows;
    if (height == 2 && width == 2) {
      pool(x, left, Whole<2>(), Whole<2>());
    } else if (height == 3 && width == 3) {
      pool(x, left, Whole<3>(), Whole<3>());
    } else {
      pool(x, left, height, width);
    }
  }
}

// Combines load(0) to load(count - 1). Four totals hide the latency of an addition.
template <typename Reducer, typename Load>
HWY_INLINE auto CombineAll(const Reducer& reducer, int64_t count, const Load& load) {
  decltype(reducer.Start()) totals[4];
  NNFERRY_UNROLL
  for (auto& total : totals) total = reducer.Start();
  int64_t i = 0;
  for (; i + 4 <= count; i += 4) {
    NNFERRY_UNROLL
    for (int k = 0; k < 4; ++k) totals[k] = Reducer::Combine(totals[k], load(i + k));
  }
  for (; i < count; ++i) totals[0] = Reducer::Combine(totals[0], load(i));
  return Reducer::Combine(Reducer::Combine(totals[0], totals[1]),
                          Reducer::Combine(totals[2], totals[3]));
}

template <typename Reducer>
HWY_NOINLINE HWY_FLATTEN void Columns(const Reducer reducer, float multiplier, Source input,
                                      Extent extent, std::byte* output) {
  using T = typename Reducer::T;
  CoverWithVectors<kWidth<Reducer>>(extent.columns, [&](int64_t column, auto count) {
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
  const int64_t whole = extent.columns / kWidth<Reducer>;
  const int64_t rest = extent.columns % kWidth<Reducer>;
  for (int64_t row = 0; row < extent.rows; ++row) {
    const T* from = Row<T>(input, row);
    auto total = CombineAll(reducer, whole, [&](int64_t vector) {
      return Reducer::Load(from + vector * kWidth<Reducer>, Whole<kWidth<Reducer>>());
    });
    if (rest > 0) {
      total = hn::IfThenElse(
          hn::FirstN(typename Reducer::Tag(), rest),
          Reducer::Combine(total, Reducer::Load(from + whole * kWidth<Reducer>, rest)), total);
    }
    reducer.Store(Reducer::CombineLanes(total), extent.columns, multiplier,
                  reinterpret_cast<T*>(output) + row, int64_t{1});
  }
}

template <typename Body>
void WithReducer(const ReduceArgs& args, const Body& body) {
  constexpr Reduction kMax = Reduction::kMax;
  constexpr Reduction kMin = Reduction::kMin;
  if (args.reduction == kMax)
    return args.quantized ? body(ByteExtreme<kMax>(args)) : body(FloatReducer<kMax>(args));
  if (args.reduction == kMin)
    return args.quantized ? body(ByteExtreme<kMin>(args)) : body(FloatReducer<kMin>(args));
  return args.quantized ? body(ByteSummer(args)) : body(FloatReducer<Reduction::kSum>(args));
}

}  // namespace

void Pool(const PoolArgs& args, Target output) {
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
