#include "devices/cpu/kernels/entry_points.h"
#include "devices/cpu/kernels/gemm_rows.h"
#include "devices/cpu/kernels/scaling.h"

namespace nnferry::cpu::NNFERRY_ISA {
namespace {

// No scale leaves 2^-50 to 2^50, so that neither their products nor squares leave float32.
constexpr float kWidestScale = 50;

HWY_INLINE Floats PowerOfTwo(Floats exponent) {
  const Ints whole = RoundToInts(Limit(exponent, Splat(-kWidestScale), Splat(kWidestScale)));
  return hn::IfThenElseZero(exponent > Splat(-kInfinity),
                            hn::BitCast(kF32, hn::ShiftLeft<23>(whole + hn::Set(kI32, 127))));
}

// Packed panels, one vector of columns at a time.
class Panels {
 public:
  HWY_INLINE Panels(std::byte* data, Extent extent) : data_(data), extent_(extent) {}

  // Calls body(column, its vector's steps as rows).
  template <typename Body>
  HWY_INLINE void ForEachColumnVector(const Body& body) const {
    for (int64_t column = 0; column < extent_.columns; column += kLanes) {
      const int64_t first = column & -kPanelColumns;
      body(column, Target{data_ + (first * extent_.rows + column - first) * 4,
                          Least(kPanelColumns, extent_.columns - first) * 4});
    }
  }

 private:
  std::byte* data_;
  Extent extent_;
};

// Sums the binary exponents of the weights that are not zero.
struct Exponents {
  Floats sum = hn::Zero(kF32);
  Floats count = hn::Zero(kF32);

  HWY_INLINE void Add(const float* weights, Floats less) {
    const Ints field = hn::ShiftRight<23>(hn::BitCast(kI32, hn::Abs(hn::Load(kF32, weights))));
    const auto is_set = hn::RebindMask(kF32, field > hn::Zero(kI32));
    sum += hn::IfThenElseZero(is_set, hn::ConvertTo(kF32, field) - (less + Splat(127)));
    count += hn::IfThenElseZero(is_set, Splat(1));
  }
};

// Fits each weight's exponent as its column's plus its step's, and turns those into scales. A step
// or column that is all zeros gets the scale 0.
HWY_INLINE void FitScales(const Panels& panels, int64_t steps, const WeightTable& table) {
  panels.ForEachColumnVector([&](int64_t column, Target weights) {
    Exponents exponents;
    for (int64_t step = 0; step < steps; ++step) exponents.Add(Row<float>(weights, step), Splat(0));
    hn::Store(hn::IfThenElse(exponents.count > Splat(0), exponents.sum / exponents.count,
                             Splat(-kInfinity)),
              kF32, table.column_scales + column);
  });

  float top = -kWidestScale;
  for (int64_t step = 0; step < steps; ++step) {
    Exponents exponents;
    panels.ForEachColumnVector([&](int64_t column, Target weights) {
      exponents.Add(Row<float>(weights, step), hn::Load(kF32, table.column_scales + column));
    });
    const float count = hn::GetLane(hn::SumOfLanes(kF32, exponents.count));
    const float mean =
        count > 0 ? hn::GetLane(hn::SumOfLanes(kF32, exponents.sum)) / count : -kInfinity;
    table.step_scales[step] = mean;
    top = mean > top ? mean : top;
  }

  // No step's scale is above 1, so that no input overflows. Every other pair has one negated, so
  // that the products of positive inputs cancel rather than pile up.
  for (int64_t step = 0; step < steps; ++step) {
    float& scale = table.step_scales[step];
    const float sign = step % (2 * kPairingBlock) == 0 ? -1 : 1;
    scale = sign * hn::GetLane(PowerOfTwo(Splat(scale - top)));
  }
  panels.ForEachColumnVector([&](int64_t column, Target /*weights*/) {
    float* scales = table.column_scales + column;
    hn::Store(PowerOfTwo(hn::Load(kF32, scales) + Splat(top)), kF32, scales);
  });
}

// The inverse of a scale of 0 is finite, and meets only zeros.
HWY_INLINE Floats Balanced(Target weights, int64_t step, Floats inverse_column_scale,
                           const WeightTable& table) {
  return hn::Load(kF32, Row<float>(weights, step)) * inverse_column_scale *
         InversePowerOfTwo(Splat(table.step_scales[step]));
}

// Gives each column its final scale, and returns what PrepareWeights does.
HWY_INLINE float MeasureColumns(const Panels& panels, int64_t steps, bool narrows,
                                const WeightTable& table) {
  // A weight is slight if it is less than this share of its column's root mean square.
  const Floats slight_share = Splat(narrows ? 1.0F / 32 : 1.0F / 128);
  Floats most_slight = hn::Zero(kF32);
  Floats fractions = hn::Zero(kF32);
  bool is_in_range = true;
  panels.ForEachColumnVector([&](int64_t column, Target weights) {
    const Floats scale = hn::Load(kF32, table.column_scales + column);
    const Floats inverse = InversePowerOfTwo(scale);
    Floats squares = hn::Zero(kF32);
    for (int64_t step = 0; step < steps; ++step) {
      const Floats weight = Balanced(weights, step, inverse, table);
      squares = MultiplyAdd(weight, weight, squares);
    }
    const Floats mean = squares / Splat(static_cast<float>(steps));
    // Typical weights are now near 1. A mean far above that comes from a few that would drown the
    // rest.
    const auto is_ordinary = hn::And(mean > Splat(0x1p-40F), mean < Splat(256));
    is_in_range = is_in_range && hn::AllTrue(kF32, hn::Or(is_ordinary, scale == hn::Zero(kF32)));

    const Floats bound = hn::Sqrt(mean) * slight_share;
    Floats slight = hn::Zero(kF32);
    for (int64_t step = 0; step < steps; ++step) {
      if (table.step_scales[step] == 0) continue;
      slight +=
          hn::IfThenElseZero(hn::Abs(Balanced(weights, step, inverse, table)) < bound, Splat(1));
      const Floats weight = hn::Load(kF32, Row<float>(weights, step));
      fractions = hn::Max(fractions, hn::Abs(weight - hn::Round(weight)));
    }
    most_slight = hn::Max(most_slight, slight);
    const Floats size =
        narrows ? hn::Sqrt(squares) / Splat(kNarrowedColumnLength) : RoughRoot(mean);
    hn::Store(scale * size, kF32, table.column_scales + column);
  });

  // Any s values of a row hold at most the root of s / spread of its squared length. So at this
  // spread, a tenth of it meets weights that are not slight.
  const float needed = 1.25F * hn::GetLane(hn::MaxOfLanes(kF32, most_slight));
  // Rectified noise is spread over a sixth of its values. Whole numbers may be counted on to give
  // exact results.
  const bool is_of_use =
      needed < static_cast<float>(steps) / 6 && !hn::AllTrue(kF32, fractions == hn::Zero(kF32));
  if (!is_in_range || !is_of_use) return 0;
  return needed > kLeastSpread ? needed : kLeastSpread;
}

HWY_INLINE void Balance(const Panels& panels, int64_t steps, const WeightTable& table) {
  panels.ForEachColumnVector([&](int64_t column, Target weights) {
    const Floats scale = hn::Load(kF32, table.column_scales + column);
    const Floats inverse = hn::IfThenElseZero(scale > hn::Zero(kF32), Splat(1) / scale);
    for (int64_t step = 0; step < steps; ++step) {
      hn::Store(Balanced(weights, step, inverse, table), kF32, Row<float>(weights, step));
    }
  });
}

template <typename V>
HWY_INLINE void FindColumnTerms(const Panels& panels, int64_t steps, void* terms) {
  using T = hn::TFromV<V>;
  const hn::DFromV<V> tag;
  panels.ForEachColumnVector([&](int64_t column, Target weights) {
    V sum = hn::Zero(tag);
    for (int64_t step = 0; step + kPairingBlock <= steps; step += kPairingBlock) {
      sum = AddProducts(sum, hn::Load(tag, Row<T>(weights, step)),
                        hn::Load(tag, Row<T>(weights, step + 1)));
    }
    hn::Store(hn::Neg(sum), tag, static_cast<T*>(terms) + column);
  });
}

// Each two steps become one of int16. No store reaches a weight that is still to be read.
HWY_INLINE void Narrow(std::byte* weights, Extent extent) {
  const auto* from = reinterpret_cast<const float*>(weights);
  auto* to = reinterpret_cast<int32_t*>(weights);
  for (int64_t first = 0; first < extent.columns; first += kPanelColumns) {
    const int64_t width = Least(kPanelColumns, extent.columns - first);
    for (int64_t step = 0; step < extent.rows; step += 2, to += width) {
      const bool has_second = step + 1 < extent.rows;
      for (int64_t at = 0; at < width; at += kLanes) {
        const Ints low = RoundToInts(hn::Load(kF32, from + at)) & hn::Set(kI32, 0xFFFF);
        const Floats high = has_second ? hn::Load(kF32, from + width + at) : hn::Zero(kF32);
        hn::StoreU(hn::BitCast(kU8, low | hn::ShiftLeft<16>(RoundToInts(high))), kU8,
                   reinterpret_cast<uint8_t*>(to + at));
      }
      from += has_second ? 2 * width : width;
    }
  }
}

}  // namespace

HWY_FLATTEN float PrepareWeights(Arithmetic arithmetic, std::byte* weights, Extent extent,
                                 const WeightTable& table) {
  const Panels panels(weights, extent);
  if (arithmetic == Arithmetic::kPairedShort) {
    FindColumnTerms<Ints>(panels, extent.rows, table.column_terms);
    return 1;
  }
  const bool narrows = arithmetic == Arithmetic::kNarrowed;
  FitScales(panels, extent.rows, table);
  const float least_spread = MeasureColumns(panels, extent.rows, narrows, table);
  if (least_spread == 0) return 0;
  Balance(panels, extent.rows, table);
  if (narrows) {
    Narrow(weights, extent);
  } else {
    FindColumnTerms<Floats>(panels, extent.rows, table.column_terms);
  }
  return least_spread;
}

}  // namespace nnferry::cpu::NNFERRY_ISA
