#include "devices/cpu/kernels/depthwise_arithmetic.h"
#include "devices/cpu/kernels/entry_points.h"

namespace nnferry::cpu::NNFERRY_ISA {
namespace {

template <typename D, typename T>
HWY_NOINLINE hn::Vec<D> LoadLanes(const T* from, int64_t begin, int64_t end, hn::Vec<D> padding) {
  T lanes[hn::MaxLanes(D())];
  hn::StoreU(padding, D(), lanes);
  std::memcpy(lanes + begin, from + begin, (end - begin) * sizeof(T));
  return hn::LoadU(D(), lanes);
}

// The lanes of a vector that lie inside a row of `length` elements, if it begins at `offset`.
template <typename D>
struct Inside {
  static constexpr int64_t kCount = hn::MaxLanes(D());

  Inside() = default;
  HWY_INLINE Inside(int64_t offset, int64_t length)
      : begin(Least(Greatest(-offset, 0), kCount)),
        end(Greatest(Least(length - offset, kCount), begin)),
        mask(hn::AndNot(hn::FirstN(D(), begin & 127), hn::FirstN(D(), end & 127))) {}

  int64_t begin;
  int64_t end;
  hn::Mask<D> mask;
};

// At an edge, the lanes outside the row hold the padding.
template <bool kAtEdge, typename D, typename T>
HWY_INLINE hn::Vec<D> LoadTap([[maybe_unused]] const DepthwiseArgs& args, const T* from,
                              const Inside<D>& inside, hn::Vec<D> padding) {
  if constexpr (!kAtEdge) return hn::LoadU(D(), from);
#if NNFERRY_AVX512
  if constexpr (hwy::IsFloat<T>()) {
    return hn::MaskedLoad(inside.mask, D(), from);
  } else {
    return Bytes{_mm512_mask_loadu_epi8(padding.raw, inside.mask.raw, from)};
  }
#else
  // The other lanes lie in neighbouring rows, except at the two ends of the input.
  if (from >= Row<T>(args.input, 0) &&
      from + inside.kCount <= Row<T>(args.input, args.input_rows)) {
    return hn::IfThenElse(inside.mask, hn::LoadU(D(), from), padding);
  }
  return LoadLanes<D>(from, inside.begin, inside.end, padding);
#endif
}

// A column of the output, one vector wide. Offsets count elements from the start of a row.
struct Strip {
  int64_t input_offset;
  int64_t output_offset;
  int64_t count;
};

// The strips that share one pattern of weights. Neighbours among them read the same input.
struct Strips {
  const std::byte* pattern;
  int second_parts;
  Strip first;
  int64_t total;
  int64_t input_step;
  int64_t output_step;
  int64_t output_end;

  HWY_INLINE Strip operator[](int64_t index) const {
    const int64_t output_offset = first.output_offset + index * output_step;
    return {first.input_offset + index * input_step, output_offset,
            Least(first.count, output_end - output_offset)};
  }
};

// Calls body(strips) for the patterns from `begin` to `end`, a stretch of the row at a time.
template <typename Arithmetic, typename Body>
HWY_INLINE void ForEachPattern(const DepthwiseArgs& args, int64_t begin, int64_t end,
                               const Body& body) {
  constexpr int64_t kElements = hn::MaxLanes(typename Arithmetic::Tag());
  const int64_t cycle = args.period * kElements;
  const int64_t input_step = args.runs == 1 ? cycle : args.run_step;
  const int64_t output_step = args.runs == 1 ? cycle : args.run_length;
  const int64_t output_end = args.runs * args.run_length;
  // Only the first `longer` patterns have as many as `most` strips.
  const int64_t most = args.runs == 1 ? (args.run_length + cycle - 1) / cycle : args.runs;
  const int64_t longer = (output_end - (most - 1) * output_step + kElements - 1) / kElements;
  for (int64_t first = 0; first < most; first += args.stretch) {
    for (int64_t pattern = begin; pattern < end; ++pattern) {
      const int64_t at = pattern * kElements;
      body(Strips{args.weights + args.pattern_offsets[pattern],
                  args.second_parts[pattern],
                  {at + first * input_step - args.pad_before, at + first * output_step,
                   Least(kElements, args.run_length - at)},
                  Least(args.stretch, (pattern < longer ? most : most - 1) - first),
                  input_step,
                  output_step,
                  output_end});
    }
  }
}

// Calls body(kWidth strips, whether any reads past an end of the rows). The last strip may repeat.
template <typename Arithmetic, int kWidth, typename Body>
HWY_INLINE void ForEachFew(const DepthwiseArgs& args, const Strips& strips, const Body& body) {
  constexpr int64_t kElements = hn::MaxLanes(typename Arithmetic::Tag());
  const int64_t last_inside = args.input_length - kElements - (args.taps_x - 1) * args.tap_step;
  for (int64_t index = 0; index < strips.total; index += kWidth) {
    Strip few[kWidth];
    NNFERRY_UNROLL
    for (int s = 0; s < kWidth; ++s) few[s] = strips[Least(index + s, strips.total - 1)];
    if (few[0].input_offset >= 0 && few[kWidth - 1].input_offset <= last_inside) {
      body(few, std::false_type());
    } else {
      body(few, std::true_type());
    }
  }
}

// Adds an input row to the sums of each wanted age, for which it is filter row age * kStride +
// phase.
template <typename Arithmetic, int kStride, typename V, int kWidth, int kSize, int kLive,
          typename IsWanted, typename WeightsAt>
HWY_INLINE void AddInputRow(const V (&taps)[kWidth][kSize], int phase, const IsWanted& is_wanted,
                            const WeightsAt& weights_at,
                            typename Arithmetic::Sums (&sums)[kLive][kWidth]) {
  constexpr int kGroupTaps = Arithmetic::kGroupTaps;
  constexpr int kGroups = (kSize + kGroupTaps - 1) / kGroupTaps;
  typename Arithmetic::Operand operands[kGroups][kWidth];
  NNFERRY_UNROLL
  for (int i = 0; i < kGroups * kWidth; ++i) {
    operands[i / kWidth][i % kWidth] = Arithmetic::Prepare(
        [&](int tap) { return taps[i % kWidth][Least(i / kWidth * kGroupTaps + tap, kSize - 1)]; });
  }
  NNFERRY_UNROLL
  for (int age = 0; age < kLive; ++age) {
    const int tap_y = age * kStride + phase;
    if (tap_y >= kSize || HWY_UNLIKELY(!is_wanted(age))) continue;
    NNFERRY_UNROLL
    for (int group = 0; group < kGroups; ++group) {
      // GCC keeps a const structure in memory.
      auto weights = weights_at(tap_y * kGroups + group);
      NNFERRY_UNROLL
      for (int s = 0; s < kWidth; ++s) Arithmetic::Add(sums[age][s], operands[group][s], weights);
    }
  }
}

// Walks down kWidth strips at once. Each input row is loaded once, and added to the sums of all the
// output rows that it belongs to. With dilation, every dilation-th row from `first` is one walk.
template <typename Arithmetic, int kSize, int kStride, bool kAtEdge, int kWidth, typename WeightsAt>
HWY_INLINE void Walk(const DepthwiseArgs& args, const std::byte* pattern,
                     const Strip (&strips)[kWidth], int64_t first, int64_t rows,
                     const WeightsAt& weights_at, const typename Arithmetic::Finisher& finish) {
  using Tag = typename Arithmetic::Tag;
  using T = hn::TFromD<Tag>;
  constexpr int kLive = (kSize + kStride - 1) / kStride;
  const auto padding = Arithmetic::Padding(args);
  const int64_t tap_step = args.tap_step;
  const int64_t input_length = args.input_length;
  const int64_t row_step = args.dilation_y * input_length;
  const auto input_size = static_cast<uint64_t>(args.input_rows * input_length);
  const T* input = Row<T>(args.input, 0);
  const int64_t output_step = args.dilation_y * args.runs * args.run_length;
  T* output = Row<T>(args.output, first);

  const auto offset_of = [&](int i) {
    return strips[i / kSize].input_offset + i % kSize * tap_step;
  };
  Inside<Tag> inside[kWidth * kSize];
  NNFERRY_UNROLL
  for (int i = 0; i < kWidth * kSize; ++i) inside[i] = Inside<Tag>(offset_of(i), input_length);

  // sums[age] belongs to output row `row - age`.
  typename Arithmetic::Sums sums[kLive][kWidth];
  NNFERRY_UNROLL
  for (int i = 0; i < kLive * kWidth; ++i) {
    sums[i / kWidth][i % kWidth] = Arithmetic::Bias(pattern);
  }
  int64_t at = (args.first_row + first) * input_length;
  const auto step = [&](bool completes_row, const auto& is_wanted) __attribute__((always_inline)) {
    NNFERRY_UNROLL
    for (int phase = 0; phase < kStride; ++phase, at += row_step) {
      hn::Vec<Tag> taps[kWidth][kSize];
      if (HWY_LIKELY(static_cast<uint64_t>(at) < input_size)) {
        NNFERRY_UNROLL
        for (int i = 0; i < kWidth * kSize; ++i) {
          taps[i / kSize][i % kSize] =
              LoadTap<kAtEdge>(args, input + at + offset_of(i), inside[i], padding);
        }
      } else {
        NNFERRY_UNROLL
        for (int i = 0; i < kWidth * kSize; ++i) taps[i / kSize][i % kSize] = padding;
      }
      AddInputRow<Arithmetic, kStride>(taps, phase, is_wanted, weights_at, sums);
    }
    if (HWY_LIKELY(completes_row)) {
      NNFERRY_UNROLL
      for (int s = 0; s < kWidth; ++s) {
        StoreFirst(finish(sums[kLive - 1][s]), Tag(), output + strips[s].output_offset,
                   strips[s].count);
      }
      output += output_step;
    }
    NNFERRY_UNROLL
    for (int i = kLive * kWidth - 1; i >= 0; --i) {
      sums[i / kWidth][i % kWidth] =
          i < kWidth ? Arithmetic::Bias(pattern) : sums[i / kWidth - 1][i % kWidth];
    }
  };

  if constexpr (kSize > 3 || !Arithmetic::kIsBrisk) {
    for (int64_t row = 0; row < rows + kLive - 1; ++row) {
      step(row >= kLive - 1,
           [&](int age) { return static_cast<uint64_t>(row - age) < static_cast<uint64_t>(rows); });
    }
  } else {
    // This has too little arithmetic to hide those tests, so its ends are spelled out.
    NNFERRY_UNROLL
    for (int row = 0; row < kLive - 1; ++row) step(false, [&](int age) { return age <= row; });
    // After kLive steps, the sums are back in the registers where they began.
    const auto always = [](int /*age*/) { return true; };
    int64_t left = rows - (kLive - 1);
    for (; left >= kLive; left -= kLive) {
      NNFERRY_UNROLL
      for (int i = 0; i < kLive; ++i) step(true, always);
    }
    for (; left > 0; --left) step(true, always);
    NNFERRY_UNROLL
    for (int past = 0; past < kLive - 1; ++past) {
      if (rows + past >= kLive - 1) step(true, [&](int age) { return age > past; });
    }
  }
}

template <typename Arithmetic, int kSize, int kStride>
HWY_INLINE void SquareFilter(const DepthwiseArgs& args, const Strips& strips) {
  constexpr int kWidth = Arithmetic::kStripsAtOnce;
  constexpr int kCount = kSize * ((kSize + Arithmetic::kGroupTaps - 1) / Arithmetic::kGroupTaps);
  using Weights = typename Arithmetic::Weights;
  // Weights are loaded once if they fit the registers, or take work to widen.
  constexpr bool kHeld = kCount * sizeof(Weights) <= kRegisters / 2 * kVectorBytes ||
                         (Arithmetic::kGroupTaps > 1 && !kHasDot);
  Weights held[kCount];
  NNFERRY_UNROLL
  for (int i = 0; i < kCount; ++i)
    held[i] = Arithmetic::LoadWeights(strips.pattern, strips.second_parts, i);
  const auto weights_at = [&](int i) {
    return kHeld ? held[i] : Arithmetic::LoadWeights(strips.pattern, strips.second_parts, i);
  };
  const typename Arithmetic::Finisher finish(args.epilogue, strips.pattern);

  for (int64_t first = 0; first < Least(args.dilation_y, args.output_rows); ++first) {
    const int64_t rows = args.dilation_y == 1
                             ? args.output_rows
                             : (args.output_rows - first + args.dilation_y - 1) / args.dilation_y;
    ForEachFew<Arithmetic, kWidth>(args, strips, [&](const Strip(&few)[kWidth], auto at_edge) {
      Walk<Arithmetic, kSize, kStride, at_edge>(args, strips.pattern, few, first, rows, weights_at,
                                                finish);
    });
  }
}

// One output row of kWidth strips, for a filter of any shape.
template <typename Arithmetic, bool kAtEdge, int kWidth>
HWY_INLINE void AnyFilterRow(const DepthwiseArgs& args, const std::byte* pattern, int second_parts,
                             const Strip (&strips)[kWidth], int64_t row) {
  using Tag = typename Arithmetic::Tag;
  using T = hn::TFromD<Tag>;
  constexpr int kGroupTaps = Arithmetic::kGroupTaps;
  const auto padding = Arithmetic::Padding(args);
  const int64_t groups = (args.taps_x + kGroupTaps - 1) / kGroupTaps;
  typename Arithmetic::Sums sums[kWidth];
  NNFERRY_UNROLL
  for (auto& strip_sums : sums) strip_sums = Arithmetic::Bias(pattern);
  const auto add_filter_row = [&](int64_t tap_y, const auto& load) {
    for (int64_t group = 0; group < groups; ++group) {
      const auto weights = Arithmetic::LoadWeights(pattern, second_parts, tap_y * groups + group);
      NNFERRY_UNROLL
      for (int s = 0; s < kWidth; ++s) {
        const auto tap = [&](int i) {
          return load(strips[s].input_offset +
                      Least(group * kGroupTaps + i, args.taps_x - 1) * args.tap_step);
        };
        Arithmetic::Add(sums[s], Arithmetic::Prepare(tap), weights);
      }
    }
  };
  for (int64_t tap_y = 0; tap_y < args.taps_y; ++tap_y) {
    const int64_t input_row = args.first_row + row * args.stride_y + tap_y * args.dilation_y;
    if (input_row < 0 || input_row >= args.input_rows) {
      add_filter_row(tap_y, [&](int64_t /*offset*/) { return padding; });
      continue;
    }
    add_filter_row(tap_y, [&](int64_t offset) {
      return LoadTap<kAtEdge>(args, Row<T>(args.input, input_row) + offset,
                              Inside<Tag>(offset, args.input_length), padding);
    });
  }
  const typename Arithmetic::Finisher finish(args.epilogue, pattern);
  NNFERRY_UNROLL
  for (int s = 0; s < kWidth; ++s) {
    StoreFirst(finish(sums[s]), Tag(), Row<T>(args.output, row) + strips[s].output_offset,
               strips[s].count);
  }
}

template <typename Arithmetic>
HWY_INLINE void AnyFilter(const DepthwiseArgs& args, const Strips& strips) {
  // Float sums are one vector each, and it takes several to hide the latency of the multiplier.
  constexpr int kWidth = Arithmetic::kGroupTaps == 1 ? 4 : 1;
  ForEachFew<Arithmetic, kWidth>(args, strips, [&](const Strip(&few)[kWidth], auto at_edge) {
    for (int64_t row = 0; row < args.output_rows; ++row)
      AnyFilterRow<Arithmetic, at_edge>(args, strips.pattern, strips.second_parts, few, row);
  });
}

// A size of 0 is any filter. The arguments are a copy, which no store can change.
template <typename Arithmetic, int kSize = 0, int kStride = 0>
HWY_NOINLINE HWY_FLATTEN void Filter(const DepthwiseArgs args, int64_t begin, int64_t end) {
  ForEachPattern<Arithmetic>(
      args, begin, end, [&](const Strips& strips) __attribute__((always_inline)) {
        if constexpr (kSize == 0) {
          AnyFilter<Arithmetic>(args, strips);
        } else {
          SquareFilter<Arithmetic, kSize, kStride>(args, strips);
        }
      });
}

template <typename Arithmetic>
void Run(const DepthwiseArgs& args, int64_t begin, int64_t end) {
  const bool is_square = args.taps_y == args.taps_x;
  const bool steps_one = is_square && args.stride_y == 1;
  const bool steps_two = is_square && args.stride_y == 2 && args.dilation_y == 1;
  if (args.taps_y == 3 && steps_one) return Filter<Arithmetic, 3, 1>(args, begin, end);
  if (args.taps_y == 3 && steps_two) return Filter<Arithmetic, 3, 2>(args, begin, end);
  if constexpr (Arithmetic::kHasLargeFilters) {
    if (args.taps_y == 5 && steps_one) return Filter<Arithmetic, 5, 1>(args, begin, end);
    if (args.taps_y == 5 && steps_two) return Filter<Arithmetic, 5, 2>(args, begin, end);
  }
  Filter<Arithmetic>(args, begin, end);
}

template <int kParts>
void RunBytes(const DepthwiseArgs& args, int64_t begin, int64_t end) {
  (args.epilogue.rounding == Rounding::kRectified
       ? Run<ByteArithmetic<kParts, true>>
       : Run<ByteArithmetic<kParts, false>>)(args, begin, end);
}

}  // namespace

void Depthwise(const DepthwiseArgs& args) {
  if (!args.quantized) return Run<FloatArithmetic>(args, 0, args.period);
  for (int64_t begin = 0, end = 0; begin < args.period; begin = end) {
    const bool has_one_part = args.second_parts[begin] == 0;
    while (end < args.period && (args.second_parts[end] == 0) == has_one_part) ++end;
    (has_one_part ? RunBytes<1> : RunBytes<2>)(args, begin, end);
  }
}

}  // namespace nnferry::cpu::NNFERRY_ISA
