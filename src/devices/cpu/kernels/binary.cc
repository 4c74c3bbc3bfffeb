#include "devices/cpu/kernels/bytes.h"
#include "devices/cpu/kernels/entry_points.h"
#include "devices/cpu/kernels/math.h"

namespace nnferry::cpu::NNFERRY_ISA {
namespace {

// In float32, a quotient just below an integer could round up to it.
HWY_INLINE Floats FloorDivide(Floats a, Floats b) {
  HWY_ALIGN float x[hn::MaxLanes(kF32)];
  HWY_ALIGN float y[hn::MaxLanes(kF32)];
  hn::Store(a, kF32, x);
  hn::Store(b, kF32, y);
  for (size_t i = 0; i < hn::Lanes(kF32); ++i) {
    x[i] = static_cast<float>(__builtin_floor(static_cast<double>(x[i]) / y[i]));
  }
  return hn::Load(kF32, x);
}

// The real values of one row of an operand.
template <typename T, bool kRepeats>
class OperandRow {
 public:
  HWY_INLINE OperandRow(const BinaryArgs::Operand& operand, int64_t row)
      : row_(Row<T>(operand.rows, row)), read_(operand.bytes) {
    if constexpr (kRepeats && hwy::IsFloat<T>()) {
      repeated_ = Splat(*row_);
    } else if constexpr (kRepeats) {
      repeated_ = read_(hn::Set(kI32, *row_));
    }
  }

  template <typename Count>
  HWY_INLINE Floats operator()(int64_t at, Count count) const {
    if constexpr (kRepeats) {
      return repeated_;
    } else if constexpr (hwy::IsFloat<T>()) {
      return LoadFirst(kF32, row_ + at, count);
    } else {
      return read_(row_ + at, count);
    }
  }

 private:
  const T* row_;
  ByteReader read_;
  Floats repeated_ = hn::Zero(kF32);
};

template <typename T, bool kRepeatsB, typename Function>
HWY_NOINLINE HWY_FLATTEN void Zip(const BinaryArgs args, Target output, Extent extent,
                                  Function function) {
  const BytePacker packer(args.output);
  for (int64_t row = 0; row < extent.rows; ++row) {
    const OperandRow<T, false> a(args.a, row);
    const OperandRow<T, kRepeatsB> b(args.b, row);
    T* to = Row<T>(output, row);
    if constexpr (hwy::IsFloat<T>()) {
      ForEachVector(extent.columns, [&](int64_t at, auto count) {
        const Floats value = function(a(at, count), b(at, count));
        StoreFirst(Limit(value, Splat(args.clamp.min), Splat(args.clamp.max)), kF32, to + at,
                   count);
      });
    } else {
      packer.StoreRow(to, extent.columns, [&](int64_t at, auto count) {
        return function(a(at, count), b(at, count)) * Splat(args.output.inverse_scale);
      });
    }
  }
}

HWY_INLINE Floats OrNan(Floats suspect, Floats value) {
  return hn::IfThenElse(hn::IsNaN(suspect), suspect, value);
}

template <bool kCommutes, typename T, typename Function>
void Dispatch(const BinaryArgs& args, Target output, Extent extent, Function function) {
  if (args.b.repeats) return Zip<T, true>(args, output, extent, function);
  if (!args.a.repeats) return Zip<T, false>(args, output, extent, function);
  BinaryArgs swapped = args;
  swapped.a = args.b;
  swapped.b = args.a;
  if constexpr (kCommutes) {
    Zip<T, true>(swapped, output, extent, function);
  } else {
    Zip<T, true>(swapped, output, extent, [=](Floats b, Floats a) { return function(a, b); });
  }
}

template <typename T>
void Run(const BinaryArgs& args, Target output, Extent extent) {
  using Kind = BinaryKind;
  const auto either_way = [&](auto function) { Dispatch<true, T>(args, output, extent, function); };
  const auto in_order = [&](auto function) { Dispatch<false, T>(args, output, extent, function); };
  switch (args.kind) {
    case Kind::kAdd:
      return either_way([](Floats a, Floats b) { return a + b; });
    case Kind::kSubtract:
      return in_order([](Floats a, Floats b) { return a - b; });
    case Kind::kMultiply:
      return either_way([](Floats a, Floats b) { return a * b; });
    case Kind::kDivide:
      return in_order([](Floats a, Floats b) { return a / b; });
    case Kind::kFloorDivide:
      return in_order([](Floats a, Floats b) { return FloorDivide(a, b); });
    case Kind::kMaximum:
      return either_way([](Floats a, Floats b) { return OrNan(b, Greater(b, a)); });
    case Kind::kMinimum:
      return either_way([](Floats a, Floats b) { return OrNan(b, Lesser(b, a)); });
    case Kind::kSquaredDifference:
      return either_way([](Floats a, Floats b) { return (a - b) * (a - b); });
    case Kind::kPrelu:
      return in_order(
          [](Floats a, Floats b) { return hn::IfThenElse(a >= hn::Zero(kF32), a, a * b); });
    default:  // HasKernel is false.
      return;
  }
}

}  // namespace

void Binary(const BinaryArgs& args, Target output, Extent extent) {
  (args.quantized ? Run<uint8_t> : Run<float>)(args, output, extent);
}

}  // namespace nnferry::cpu::NNFERRY_ISA
