#include "devices/cpu/kernels/entry_points.h"
#include "devices/cpu/kernels/epilogue.h"

namespace nnferry::cpu::NNFERRY_ISA {
namespace {

template <typename Function>
HWY_NOINLINE HWY_FLATTEN void Map(Source input, Target output, Extent extent, Function function) {
  for (int64_t row = 0; row < extent.rows; ++row) {
    MapFloats(Row<float>(input, row), Row<float>(output, row), extent.columns,
              [&](Floats x, auto /*count*/) { return function(x); });
  }
}

template <typename Function>
HWY_INLINE void MapBytes(Source input, Target output, Extent extent, const Function& function) {
  for (int64_t row = 0; row < extent.rows; ++row) {
    const auto* from = Row<uint8_t>(input, row);
    auto* to = Row<uint8_t>(output, row);
    ForEachVector<kVectorBytes>(extent.columns, [&](int64_t at, auto count) {
      StoreFirst(function(LoadFirst(kU8, from + at, count)), kU8, to + at, count);
    });
  }
}

#if defined(__AVX512VNNI__)
// Every processor with VNNI but the first has byte permutes too.
__attribute__((target("avx512vbmi"))) HWY_FLATTEN void LookUpByPermutes(const uint8_t* table,
                                                                        Source input, Target output,
                                                                        Extent extent) {
  __m512i quarters[4];
  NNFERRY_UNROLL
  for (int i = 0; i < 4; ++i) quarters[i] = _mm512_loadu_si512(table + i * 64);
  MapBytes(
      input, output, extent, [&](Bytes bytes) __attribute__((target("avx512vbmi"))) {
        return Bytes{
            _mm512_mask_blend_epi8(_mm512_movepi8_mask(bytes.raw),
                                   _mm512_permutex2var_epi8(quarters[0], bytes.raw, quarters[1]),
                                   _mm512_permutex2var_epi8(quarters[2], bytes.raw, quarters[3]))};
      });
}
#endif

HWY_FLATTEN void LookUp(const uint8_t* table, Source input, Target output, Extent extent) {
#if HWY_ARCH_ARM_A64
  uint8x16x4_t quarters[4];
  NNFERRY_UNROLL
  for (int i = 0; i < 4; ++i) quarters[i] = vld1q_u8_x4(table + i * 64);
  MapBytes(input, output, extent, [&](Bytes bytes) {
    uint8x16_t found = vqtbl4q_u8(quarters[0], bytes.raw);
    NNFERRY_UNROLL
    for (int i = 1; i < 4; ++i) {
      found = vqtbx4q_u8(found, quarters[i], vsubq_u8(bytes.raw, vdupq_n_u8(i * 64)));
    }
    return Bytes(found);
  });
#elif defined(__SSSE3__)
  // Sixteen entries at a time. The addition sets the top bit, which gives zero, of any other index.
  MapBytes(input, output, extent, [&](Bytes bytes) {
    Bytes found = hn::Zero(kU8);
    NNFERRY_UNROLL
    for (int64_t first = 0; first < 256; first += 16) {
      found |= hn::TableLookupBytesOr0(hn::LoadDup128(kU8, table + first),
                                       hn::SaturatedAdd(bytes, hn::Set(kU8, 0x70)));
      bytes -= hn::Set(kU8, 16);
    }
    return found;
  });
#else
  for (int64_t row = 0; row < extent.rows; ++row) {
    for (int64_t at = 0; at < extent.columns; ++at) {
      Row<uint8_t>(output, row)[at] = table[Row<uint8_t>(input, row)[at]];
    }
  }
#endif
}

void ApplyFunction(const UnaryArgs& args, Source input, Target output, Extent extent) {
  using Kind = UnaryKind;
  const auto map = [&](auto function) { Map(input, output, extent, function); };
  switch (args.kind) {
    case Kind::kIdentity:
      return map(
          [clamp = args.clamp](Floats x) { return Limit(x, Splat(clamp.min), Splat(clamp.max)); });
    case Kind::kAbs:
      return map([](Floats x) { return hn::Abs(x); });
    case Kind::kNegate:
      return map([](Floats x) { return hn::Neg(x); });
    case Kind::kSqrt:
      return map([](Floats x) { return hn::Sqrt(x); });
    case Kind::kRsqrt:
      return map([](Floats x) { return Splat(1.0F) / hn::Sqrt(x); });
    case Kind::kExp:
      return map([](Floats x) { return Exp(x); });
    case Kind::kLogistic:
      return map([](Floats x) { return Gated(Splat(1.0F), x); });
    case Kind::kTanh:
      return map([](Floats x) { return Tanh(x); });
    case Kind::kGelu:
      return map([](Floats x) { return Gelu(x); });
    case Kind::kGeluTanh:
      return map([](Floats x) { return GeluTanh(x); });
    case Kind::kHardSwish:
      return map([](Floats x) { return HardSwish(x); });
    case Kind::kSilu:
      return map([](Floats x) { return Gated(x, x); });
    case Kind::kLeakyRelu:
      return map([alpha = args.alpha](Floats x) {
        return hn::IfThenElse(x > hn::Zero(kF32), x, x * Splat(alpha));
      });
    case Kind::kElu:
      return map([alpha = args.alpha](Floats x) {
        const Floats below = ExpOfModerate(Lesser(hn::Zero(kF32), x)) - Splat(1.0F);
        return hn::IfThenElse(x < hn::Zero(kF32), below * Splat(alpha), x);
      });
    default:  // HasKernel is false.
      return;
  }
}

}  // namespace

void Unary(const UnaryArgs& args, Source input, Target output, Extent extent) {
  ApplyFunction(args, input, output, extent);
  if (args.kind != UnaryKind::kIdentity &&
      (args.clamp.min > -kInfinity || args.clamp.max < kInfinity)) {
    ApplyFunction({.kind = UnaryKind::kIdentity, .clamp = args.clamp}, {output.data, output.pitch},
                  output, extent);
  }
}

void Lookup(const uint8_t* table, Source input, Target output, Extent extent) {
  if (table == nullptr) {
    return MapBytes(input, output, extent, [](Bytes bytes) { return bytes ^ hn::Set(kU8, 0x80); });
  }
#if defined(__AVX512VNNI__)
  if (__builtin_cpu_supports("avx512vbmi")) return LookUpByPermutes(table, input, output, extent);
#endif
  LookUp(table, input, output, extent);
}

HWY_FLATTEN void Quantize(const ByteOutput& bytes, Source input, Target output, Extent extent) {
  const BytePacker packer(bytes);
  const Floats inverse_scale = Splat(bytes.inverse_scale);
  for (int64_t row = 0; row < extent.rows; ++row) {
    const auto* from = Row<float>(input, row);
    packer.StoreRow(Row<uint8_t>(output, row), extent.columns, [&](int64_t at, auto count) {
      return LoadFirst(kF32, from + at, count) * inverse_scale;
    });
  }
}

HWY_FLATTEN void Dequantize(const ByteInput& bytes, Source input, Target output, Extent extent) {
  const ByteReader read(bytes);
  for (int64_t row = 0; row < extent.rows; ++row) {
    const auto* from = Row<uint8_t>(input, row);
    auto* to = Row<float>(output, row);
    ForEachVector(extent.columns, [&](int64_t at, auto count) {
      StoreFirst(read(from + at, count), kF32, to + at, count);
    });
  }
}

}  // namespace nnferry::cpu::NNFERRY_ISA
