#pragma once

#include "devices/cpu/kernels/vectors.h"

namespace nnferry::cpu::NNFERRY_ISA {

// The three one-dimensional transforms of F(kTile, 3).
template <int kTile>
struct FloatTransforms;

// Interpolates at 0, 1, -1 and infinity.
template <>
struct FloatTransforms<2> {
  using Operands = Floats;
  static constexpr int kTile = 2;

  static HWY_INLINE void Filter(const Floats (&g)[3], Floats (&u)[4]) {
    u[0] = g[0];
    u[1] = (g[0] + g[2] + g[1]) * Splat(0.5F);
    u[2] = (g[0] + g[2] - g[1]) * Splat(0.5F);
    u[3] = g[2];
  }
  static HWY_INLINE void Input(const Floats (&d)[4], Floats (&v)[4]) {
    v[0] = d[0] - d[2];
    v[1] = d[1] + d[2];
    v[2] = d[2] - d[1];
    v[3] = d[3] - d[1];
  }
  static HWY_INLINE void Output(const Floats (&m)[4], Floats (&y)[2]) {
    y[0] = m[0] + m[1] + m[2];
    y[1] = m[1] - m[2] + m[3];
  }
};

// Interpolates at 0, a, -a, b, -b and infinity. Reciprocal points near 1 lose several times less
// precision than the usual 1 and 2.
template <>
struct FloatTransforms<4> {
  using Operands = Floats;
  static constexpr int kTile = 4;
  static constexpr float kA = 0.70710678F;
  static constexpr float kB = 1.41421356F;

  static HWY_INLINE void Filter(const Floats (&g)[3], Floats (&u)[6]) {
    const Floats even_a = hn::MulAdd(g[2], Splat(0.5F), g[0]);
    const Floats even_b = hn::MulAdd(g[2], Splat(2.0F), g[0]);
    u[0] = g[0];
    u[1] = hn::MulAdd(g[1], Splat(kA), even_a) * Splat(-2.0F / 3);
    u[2] = hn::NegMulAdd(g[1], Splat(kA), even_a) * Splat(-2.0F / 3);
    u[3] = hn::MulAdd(g[1], Splat(kB), even_b) * Splat(1.0F / 6);
    u[4] = hn::NegMulAdd(g[1], Splat(kB), even_b) * Splat(1.0F / 6);
    u[5] = g[2];
  }
  static HWY_INLINE void Input(const Floats (&d)[6], Floats (&v)[6]) {
    const Floats even_a = hn::NegMulAdd(d[2], Splat(2.0F), d[4]);
    const Floats odd_a = hn::NegMulAdd(d[1], Splat(2.0F), d[3]);
    const Floats even_b = hn::NegMulAdd(d[2], Splat(0.5F), d[4]);
    const Floats odd_b = hn::NegMulAdd(d[1], Splat(0.5F), d[3]);
    v[0] = hn::NegMulAdd(d[2], Splat(2.5F), d[0] + d[4]);
    v[1] = hn::MulAdd(odd_a, Splat(kA), even_a);
    v[2] = hn::NegMulAdd(odd_a, Splat(kA), even_a);
    v[3] = hn::MulAdd(odd_b, Splat(kB), even_b);
    v[4] = hn::NegMulAdd(odd_b, Splat(kB), even_b);
    v[5] = hn::NegMulAdd(d[3], Splat(2.5F), d[1] + d[5]);
  }
  static HWY_INLINE void Output(const Floats (&m)[6], Floats (&y)[4]) {
    const Floats even_a = m[1] + m[2];
    const Floats odd_a = m[1] - m[2];
    const Floats even_b = m[3] + m[4];
    const Floats odd_b = m[3] - m[4];
    y[0] = m[0] + even_a + even_b;
    y[1] = hn::MulAdd(odd_a, Splat(kA), odd_b * Splat(kB));
    y[2] = hn::MulAdd(even_a, Splat(0.5F), even_b + even_b);
    y[3] = hn::MulAdd(odd_a, Splat(kA / 2), hn::MulAdd(odd_b, Splat(kB * 2), m[5]));
  }
};

// Interpolates at 0, 1, -1, 2, -2 and infinity, and gives 24 times the result. The fractions that
// this clears are shared between the filter and the output so that the filter stays within int16.
struct IntegerTransforms {
  using Operands = Shorts;
  static constexpr int kTile = 4;

  template <int kBits, typename V>
  static HWY_INLINE V Shifted(V value) {
    return hn::ShiftLeft<kBits>(value);
  }

  static HWY_INLINE void Filter(const Shorts (&g)[3], Shorts (&u)[6]) {
    const Shorts six = hn::Set(kI16, 6);
    const Shorts even = g[0] + Shifted<2>(g[2]);
    u[0] = g[0] * six;
    u[1] = hn::Neg(g[0] + g[2] + g[1]);
    u[2] = g[1] - (g[0] + g[2]);
    u[3] = even + Shifted<1>(g[1]);
    u[4] = even - Shifted<1>(g[1]);
    u[5] = g[2] * six;
  }
  static HWY_INLINE void Input(const Shorts (&d)[6], Shorts (&v)[6]) {
    const Shorts even_one = d[4] - Shifted<2>(d[2]);
    const Shorts odd_one = d[3] - Shifted<2>(d[1]);
    const Shorts even_two = d[4] - d[2];
    const Shorts odd_two = Shifted<1>(d[3] - d[1]);
    v[0] = Shifted<2>(d[0] - d[2]) + even_two;
    v[1] = even_one + odd_one;
    v[2] = even_one - odd_one;
    v[3] = even_two + odd_two;
    v[4] = even_two - odd_two;
    v[5] = d[5] - d[3] - Shifted<1>(odd_two);
  }
  static HWY_INLINE void Output(const Ints (&m)[6], Ints (&y)[4]) {
    const Ints even_one = m[1] + m[2];
    const Ints odd_one = m[1] - m[2];
    const Ints even_two = m[3] + m[4];
    const Ints odd_two = Shifted<1>(m[3] - m[4]);
    y[0] = m[0] + Shifted<2>(even_one) + even_two;
    y[1] = Shifted<2>(odd_one) + odd_two;
    y[2] = Shifted<2>(even_one + even_two);
    y[3] = Shifted<2>(odd_one + odd_two + m[5]);
  }

  // Undoes both factors of 24: 9 has an inverse modulo 2^32, and 64 is a shift.
  static HWY_INLINE Ints Unscale(Ints scaled) {
    return hn::ShiftRight<6>(scaled * hn::Set(kI32, 0x38E38E39));
  }
};

}  // namespace nnferry::cpu::NNFERRY_ISA
