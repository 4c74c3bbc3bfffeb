#include "devices/cpu/kernels/entry_points.h"
#include "devices/cpu/kernels/epilogue.h"

namespace nnferry::cpu::NNFERRY_ISA {
namespace {

// Loads a vector at one place in any row, with the padding in the lanes that lie outside the row.
template <typename D>
class EdgeLoader {
 public:
  using T = hn::TFromD<D>;

  EdgeLoader() = default;
  HWY_INLINE EdgeLoader(int64_t offset, int64_t length)
      : begin_(Least(Greatest(-offset, 0), kCount)),
        end_(Greatest(Least(length - offset, kCount), begin_)),
        inside_(hn::AndNot(hn::FirstN(D(), begin_), hn::FirstN(D(), end_))) {}

  HWY_INLINE hn::Vec<D> Load([[maybe_unused]] const DepthwiseArgs& args, const T* from,
                             hn::Vec<D> padding) const {
#if NNFERRY_AVX512
    if constexpr (hwy::IsFloat<T>()) {
      return hn::MaskedLoad(inside_, D(), from);
    } else {
      return Bytes{_mm512_mask_loadu_epi8(padding.raw, inside_.raw, from)};
    }
#else
    // The other lanes lie in neighbouring rows, except at the two ends of the input.
    if (from >= Row<T>(args.input, 0) && from + kCount <= Row<T>(args.input, args.input_rows)) {
      return hn::IfThenElse(inside_, hn::LoadU(D(), from), padding);
    }
    return LoadAtEnd(from, padding);
#endif
  }

 private:
  static constexpr int64_t kCount = hn::MaxLanes(D());

  HWY_NOINLINE hn::Vec<D> LoadAtEnd(const T* from, hn::Vec<D> padding) const {
    T lanes[kCount];
    hn::StoreU(padding, D(), lanes);
    std::memcpy(lanes + begin_, from + begin_, (end_ - begin_) * sizeof(T));
    return hn::LoadU(D(), lanes);
  }

  int64_t begin_ = 0;
  int64_t end_ = 0;
  hn::Mask<D> inside_;
};

// The two kinds of arithmetic take the taps of a filter row in groups: one float, or four bytes.
struct FloatArithmetic {
  using Tag = hn::ScalableTag<float>;
  using Sums = Floats;
  using Operand = Floats;
  using Weights = Floats;
  static constexpr int kGroupTaps = 1;

  static HWY_INLINE Sums Bias(const std::byte* pattern) {
    return hn::Load(kF32, reinterpret_cast<const float*>(pattern));
  }
  static HWY_INLINE Weights LoadWeights(const std::byte* pattern, int64_t group) {
    return hn::Load(kF32, reinterpret_cast<const float*>(pattern) + (1 + group) * kLanes);
  }
  static HWY_INLINE Operand Prepare(const Floats (&taps)[kGroupTaps]) { return taps[0]; }
  static HWY_INLINE void Add(Sums& sums, Operand input, Weights weights) {
    sums = hn::MulAdd(input, weights, sums);
  }

  class Finisher {
   public:
    HWY_INLINE Finisher(const Epilogue& epilogue, const std::byte* /*pattern*/)
        : epilogue_(epilogue) {}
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
template <int kParts>
struct ByteArithmetic {
  using Tag = hn::ScalableTag<uint8_t>;
  struct Sums {
    Ints four[4];
  };
  struct Operand {
    decltype(DotInputs(Bytes())) four[4];
  };
  struct Weights {
    decltype(DotWeights(Ints())) four[4 * kParts];
  };
  static constexpr int kGroupTaps = 4;

  static HWY_INLINE Ints Vector(const std::byte* pattern, int64_t index) {
    return hn::Load(kI32, reinterpret_cast<const int32_t*>(pattern) + index * kLanes);
  }
  static HWY_INLINE Sums Bias(const std::byte* pattern) {
    return {{Vector(pattern, 0), Vector(pattern, 1), Vector(pattern, 2), Vector(pattern, 3)}};
  }
  static HWY_INLINE Weights LoadWeights(const std::byte* pattern, int64_t group) {
    Weights weights;
    NNFERRY_UNROLL for (int i = 0; i < 4 * kParts; ++i) {
      weights.four[i] = DotWeights(Vector(pattern, 8 + group * 4 * kParts + i));
    }
    return weights;
  }
  static HWY_INLINE Operand Prepare(const Bytes (&taps)[kGroupTaps]) {
    const auto low01 = hn::BitCast(kU16, hn::InterleaveLower(kU8, taps[0], taps[1]));
    const auto low23 = hn::BitCast(kU16, hn::InterleaveLower(kU8, taps[2], taps[3]));
    const auto high01 = hn::BitCast(kU16, hn::InterleaveUpper(kU8, taps[0], taps[1]));
    const auto high23 = hn::BitCast(kU16, hn::InterleaveUpper(kU8, taps[2], taps[3]));
    return {{DotInputs(hn::BitCast(kU8, hn::InterleaveLower(kU16, low01, low23))),
             DotInputs(hn::BitCast(kU8, hn::InterleaveUpper(kU16, low01, low23))),
             DotInputs(hn::BitCast(kU8, hn::InterleaveLower(kU16, high01, high23))),
             DotInputs(hn::BitCast(kU8, hn::InterleaveUpper(kU16, high01, high23)))}};
  }
  static HWY_INLINE void Add(Sums& sums, const Operand& input, const Weights& weights) {
    NNFERRY_UNROLL for (int i = 0; i < 4 * kParts; ++i) {
      sums.four[i % 4] = Dot(sums.four[i % 4], input.four[i % 4], weights.four[i]);
    }
  }

  class Finisher {
   public:
    HWY_INLINE Finisher(const Epilogue& epilogue, const std::byte* pattern)
        : epilogue_(epilogue), packer_(epilogue.output), pattern_(pattern) {}
    HWY_INLINE Bytes operator()(Sums sums) const {
      Requantize(epilogue_, sums.four,
                 [&](int i) { return hn::BitCast(kF32, Vector(pattern_, 4 + i)); });
      return packer_.Pack(sums.four);
    }

   private:
    const Epilogue& epilogue_;
    BytePacker packer_;
    const std::byte* pattern_;
  };
};

// A column of the output, one vector wide. Offsets count elements from the start of a row.
struct Strip {
  const std::byte* pattern;
  int64_t input_offset;
  int64_t output_offset;
  int64_t count;
};

// Walks down a strip with its weights in registers. Each input row is loaded once and added to the
// sums of all the output rows that it belongs to.
template <typename Arithmetic, int kSize, int kStride, bool kAtEdge>
class Walker {
 public:
  HWY_INLINE Walker(const DepthwiseArgs& args, const Strip& strip)
      : args_(args),
        strip_(strip),
        finish_(args.epilogue, strip.pattern),
        padding_(hn::Set(Tag(), static_cast<T>(args.padding))),
        input_{args.input.data + strip.input_offset * sizeof(T), args.input.pitch},
        input_rows_(args.input_rows),
        tap_step_(args.tap_step),
        dilation_(args.dilation_y) {
    NNFERRY_UNROLL for (int i = 0; i < kSize * kGroups; ++i) {
      weights_[i] = Arithmetic::LoadWeights(strip.pattern, i);
    }
    NNFERRY_UNROLL for (int tap = 0; tap < (kAtEdge ? kSize : 0); ++tap) {
      edges_[tap] = EdgeLoader<Tag>(strip.input_offset + tap * tap_step_, args.input_length);
    }
  }

  // With dilation, every dilation-th output row from `first` shares its input rows.
  HWY_INLINE void Run(int64_t first) {
    const int64_t rows = dilation_ == 1 ? args_.output_rows
                                        : (args_.output_rows - first + dilation_ - 1) / dilation_;
    const int64_t output_step = args_.output.pitch * dilation_ / static_cast<int64_t>(sizeof(T));
    T* output = Row<T>(args_.output, first) + strip_.output_offset;
    int64_t input_row = args_.first_row + first;
    NNFERRY_UNROLL for (Sums& sums : sums_) sums = Arithmetic::Bias(strip_.pattern);
    // sums_[age] belongs to output row `row - age`.
    for (int64_t row = 0; row < rows + kLive - 1; ++row, input_row += kStride * dilation_) {
      const auto is_wanted = [&](int age) {
        return static_cast<uint64_t>(row - age) < static_cast<uint64_t>(rows);
      };
      NNFERRY_UNROLL for (int phase = 0; phase < kStride; ++phase) {
        AddRow(input_row + phase, phase, is_wanted);
      }
      if (row >= kLive - 1) {
        StoreFirst(finish_(sums_[kLive - 1]), Tag(), output, strip_.count);
        output += output_step;
      }
      NNFERRY_UNROLL for (int age = kLive - 1; age > 0; --age) sums_[age] = sums_[age - 1];
      sums_[0] = Arithmetic::Bias(strip_.pattern);
    }
  }

 private:
  using Tag = typename Arithmetic::Tag;
  using T = hn::TFromD<Tag>;
  using Sums = typename Arithmetic::Sums;
  static constexpr int kGroupTaps = Arithmetic::kGroupTaps;
  static constexpr int kGroups = (kSize + kGroupTaps - 1) / kGroupTaps;
  static constexpr int kLive = (kSize + kStride - 1) / kStride;

  template <typename IsWanted>
  HWY_INLINE void AddRow(int64_t input_row, int phase, const IsWanted& is_wanted) {
    hn::Vec<Tag> taps[kSize];
    if (static_cast<uint64_t>(input_row) < static_cast<uint64_t>(input_rows_)) {
      const T* from = Row<T>(input_, input_row);
      NNFERRY_UNROLL for (int tap = 0; tap < kSize; ++tap, from += tap_step_) {
        taps[tap] = kAtEdge ? edges_[tap].Load(args_, from, padding_) : hn::LoadU(Tag(), from);
      }
    } else {
      NNFERRY_UNROLL for (hn::Vec<Tag>& tap : taps) tap = padding_;
    }
    typename Arithmetic::Operand operands[kGroups];
    NNFERRY_UNROLL for (int group = 0; group < kGroups; ++group) {
      hn::Vec<Tag> members[kGroupTaps];
      NNFERRY_UNROLL for (int i = 0; i < kGroupTaps; ++i) {
        members[i] = taps[Least(group * kGroupTaps + i, kSize - 1)];
      }
      operands[group] = Arithmetic::Prepare(members);
    }
    NNFERRY_UNROLL for (int age = 0; age < kLive; ++age) {
      const int tap_y = age * kStride + phase;
      if (tap_y >= kSize || !is_wanted(age)) continue;
      NNFERRY_UNROLL for (int group = 0; group < kGroups; ++group) {
        Arithmetic::Add(sums_[age], operands[group], weights_[tap_y * kGroups + group]);
      }
    }
  }

  const DepthwiseArgs& args_;
  Strip strip_;
  typename Arithmetic::Finisher finish_;
  hn::Vec<Tag> padding_;
  Source input_;
  int64_t input_rows_;
  int64_t tap_step_;
  int64_t dilation_;
  typename Arithmetic::Weights weights_[kSize * kGroups];
  EdgeLoader<Tag> edges_[kSize];
  Sums sums_[kLive];
};

template <typename Arithmetic, int kSize, int kStride, bool kAtEdge>
HWY_NOINLINE HWY_FLATTEN void WalkStrip(const DepthwiseArgs& args, const Strip& strip) {
  Walker<Arithmetic, kSize, kStride, kAtEdge> walker(args, strip);
  for (int64_t first = 0; first < Least(args.dilation_y, args.output_rows); ++first)
    walker.Run(first);
}

// kRows output rows of a strip, for a filter of any shape.
template <typename Arithmetic, int kRows>
HWY_INLINE void AnyFilterRows(const DepthwiseArgs& args, const Strip& strip, int64_t first) {
  using Tag = typename Arithmetic::Tag;
  using T = hn::TFromD<Tag>;
  constexpr int kGroupTaps = Arithmetic::kGroupTaps;
  const auto padding = hn::Set(Tag(), static_cast<T>(args.padding));
  const int64_t groups = (args.taps_x + kGroupTaps - 1) / kGroupTaps;
  typename Arithmetic::Sums sums[kRows];
  NNFERRY_UNROLL for (auto& row_sums : sums) row_sums = Arithmetic::Bias(strip.pattern);
  for (int64_t group = 0; group < groups; ++group) {
    int64_t offsets[kGroupTaps];
    EdgeLoader<Tag> edges[kGroupTaps];
    NNFERRY_UNROLL for (int i = 0; i < kGroupTaps; ++i) {
      offsets[i] =
          strip.input_offset + Least(group * kGroupTaps + i, args.taps_x - 1) * args.tap_step;
      edges[i] = EdgeLoader<Tag>(offsets[i], args.input_length);
    }
    for (int64_t tap_y = 0; tap_y < args.taps_y; ++tap_y) {
      const auto weights = Arithmetic::LoadWeights(strip.pattern, tap_y * groups + group);
      NNFERRY_UNROLL for (int r = 0; r < kRows; ++r) {
        const int64_t row = args.first_row + (first + r) * args.stride_y + tap_y * args.dilation_y;
        const bool is_inside = row >= 0 && row < args.input_rows;
        hn::Vec<Tag> taps[kGroupTaps];
        NNFERRY_UNROLL for (int i = 0; i < kGroupTaps; ++i) {
          taps[i] = is_inside ? edges[i].Load(args, Row<T>(args.input, row) + offsets[i], padding)
                              : padding;
        }
        Arithmetic::Add(sums[r], Arithmetic::Prepare(taps), weights);
      }
    }
  }
  const typename Arithmetic::Finisher finish(args.epilogue, strip.pattern);
  NNFERRY_UNROLL for (int r = 0; r < kRows; ++r) {
    StoreFirst(finish(sums[r]), Tag(), Row<T>(args.output, first + r) + strip.output_offset,
               strip.count);
  }
}

template <typename Arithmetic>
HWY_NOINLINE HWY_FLATTEN void AnyFilterStrip(const DepthwiseArgs& args, const Strip& strip) {
  // Float sums are one vector each, and need several rows to hide the latency of the multiplier.
  constexpr int kRows = Arithmetic::kGroupTaps == 1 ? 4 : 1;
  int64_t row = 0;
  if constexpr (kRows > 1) {
    for (; row + kRows <= args.output_rows; row += kRows)
      AnyFilterRows<Arithmetic, kRows>(args, strip, row);
  }
  for (; row < args.output_rows; ++row) AnyFilterRows<Arithmetic, 1>(args, strip, row);
}

struct StripKernels {
  void (*inside)(const DepthwiseArgs&, const Strip&);
  void (*at_edge)(const DepthwiseArgs&, const Strip&);
};

template <typename Arithmetic, int kSize>
StripKernels Walkers(int64_t stride) {
  if (stride == 1)
    return {WalkStrip<Arithmetic, kSize, 1, false>, WalkStrip<Arithmetic, kSize, 1, true>};
  return {WalkStrip<Arithmetic, kSize, 2, false>, WalkStrip<Arithmetic, kSize, 2, true>};
}

template <typename Arithmetic>
StripKernels Choose(const DepthwiseArgs& args) {
  if (args.taps_y == args.taps_x &&
      (args.stride_y == 1 || (args.stride_y == 2 && args.dilation_y == 1))) {
    if (args.taps_y == 3) return Walkers<Arithmetic, 3>(args.stride_y);
    // Two parts are found in old models, whose filters are 3 by 3.
    if constexpr (!hwy::IsSame<Arithmetic, ByteArithmetic<2>>()) {
      if (args.taps_y == 5) return Walkers<Arithmetic, 5>(args.stride_y);
    }
  }
  return {AnyFilterStrip<Arithmetic>, AnyFilterStrip<Arithmetic>};
}

}  // namespace

void Depthwise(const DepthwiseArgs& args) {
  const StripKernels by_parts[] = {
      args.quantized ? Choose<ByteArithmetic<1>>(args) : Choose<FloatArithmetic>(args),
      Choose<ByteArithmetic<2>>(args)};
  const int64_t width = args.quantized ? kVectorBytes : kLanes;
  const int64_t last_inside = args.input_length - width - (args.taps_x - 1) * args.tap_step;
  for (int64_t run = 0; run < args.runs; ++run) {
    int64_t pattern = 0;
    for (int64_t at = 0; at < args.run_length; at += width) {
      const Strip strip{args.weights + args.pattern_offsets[pattern],
                        run * args.run_step + at - args.pad_before, run * args.run_length + at,
                        Least(width, args.run_length - at)};
      const StripKernels& kernels = by_parts[args.pattern_parts[pattern] - 1];
      const bool is_inside = strip.input_offset >= 0 && strip.input_offset <= last_inside;
      (is_inside ? kernels.inside : kernels.at_edge)(args, strip);
      if (++pattern == args.period) pattern = 0;
    }
  }
}

}  // namespace nnferry::cpu::NNFERRY_ISA
