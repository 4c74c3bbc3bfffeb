#include "devices/cpu/kernels/entry_points.h"
#include "devices/cpu/kernels/epilogue.h"

namespace nnferry::cpu::NNFERRY_ISA {
namespace {

// The three one-dimensional transforms of F(kTile, 3).
template <int kTile>
struct Transforms;

// Interpolates at 0, 1, -1 and infinity.
template <>
struct Transforms<2> {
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
struct Transforms<4> {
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

// Transforms the rows of load(y, x), then the columns, and passes each to store(x, column).
template <int kIn, int kOut, typename Load, typename Store>
HWY_INLINE void Transform2d(void (*transform)(const Floats (&)[kIn], Floats (&)[kOut]),
                            const Load& load, const Store& store) {
  Floats rows[kIn][kOut];
  NNFERRY_UNROLL for (int y = 0; y < kIn; ++y) {
    Floats row[kIn];
    NNFERRY_UNROLL for (int x = 0; x < kIn; ++x) row[x] = load(y, x);
    transform(row, rows[y]);
  }
  NNFERRY_UNROLL for (int x = 0; x < kOut; ++x) {
    Floats column[kIn];
    Floats result[kOut];
    NNFERRY_UNROLL for (int y = 0; y < kIn; ++y) column[y] = rows[y][x];
    transform(column, result);
    store(x, result);
  }
}

// Positions are numbered in the order in which this stores them.
template <int kSize>
HWY_INLINE auto PositionStore(std::byte*& to, int64_t pitch) {
  return [&to, pitch](int /*x*/, const Floats(&column)[kSize]) {
    NNFERRY_UNROLL for (const Floats& value : column) {
      hn::Store(value, kF32, reinterpret_cast<float*>(to));
      to += pitch;
    }
  };
}

template <int kTile>
HWY_FLATTEN void TransformFilter(Source taps, int64_t count, Target positions) {
  for (int64_t at = 0; at < count; at += kLanes) {
    std::byte* to = positions.data + at * sizeof(float);
    Transform2d(
        Transforms<kTile>::Filter,
        [&](int y, int x) { return hn::Load(kF32, Row<float>(taps, y * 3 + x) + at); },
        PositionStore<kTile + 2>(to, positions.pitch));
  }
}

template <int kTile>
HWY_FLATTEN void TransformInput(const WinogradArgs args, Source image) {
  const int64_t padded = (args.channels + kLanes - 1) / kLanes * kLanes;
  std::byte* next = args.transformed;
  for (int64_t top = 0; top < args.pixels.rows; top += kTile) {
    for (int64_t left = 0; left < args.pixels.columns; left += kTile) {
      for (int64_t channel = 0; channel < padded; channel += kLanes, next += kVectorBytes) {
        const Source corner{image.data + top * image.pitch + (left * padded + channel) * 4,
                            image.pitch};
        std::byte* to = next;
        Transform2d(
            Transforms<kTile>::Input,
            [&](int y, int x) { return hn::Load(kF32, Row<float>(corner, y) + x * padded); },
            PositionStore<kTile + 2>(to, args.position_pitch));
      }
    }
  }
}

template <int kTile>
HWY_FLATTEN void TransformOutput(const WinogradArgs args, const float* bias,
                                 const Epilogue epilogue, Target output) {
  const int64_t width = args.pixels.columns;
  Source tile{args.transformed, args.position_pitch};
  for (int64_t top = 0; top < args.pixels.rows; top += kTile) {
    for (int64_t left = 0; left < width; left += kTile) {
      for (int64_t channel = 0; channel < args.channels;
           channel += kLanes, tile.data += kVectorBytes) {
        const int64_t count = Least(kLanes, args.channels - channel);
        // Reading the positions in order makes the transform's rows the image's columns.
        const auto load = [&](int x, int y) {
          return hn::Load(kF32, Row<float>(tile, x * (kTile + 2) + y));
        };
        const auto store = [&](int y, Floats(&row)[kTile]) {
          if (top + y >= args.pixels.rows) return;
          NNFERRY_UNROLL for (Floats& value : row) value += hn::Load(kF32, bias + channel);
          Activate(epilogue, row);
          NNFERRY_UNROLL for (int x = 0; x < kTile; ++x) {
            if (left + x >= width) break;
            const int64_t pixel = (top + y) * width + left + x;
            if (epilogue.residual.data != nullptr) {
              row[x] = AddResidual(
                  epilogue, row[x],
                  LoadFirst(kF32, Row<float>(epilogue.residual, pixel) + channel, count));
            }
            StoreFirst(row[x], kF32, Row<float>(output, pixel) + channel, count);
          }
        };
        Transform2d(Transforms<kTile>::Output, load, store);
      }
    }
  }
}

}  // namespace

void WinogradFilter(int tile_size, Source taps, int64_t count, Target positions) {
  (tile_size == 2 ? TransformFilter<2> : TransformFilter<4>)(taps, count, positions);
}

void WinogradInput(const WinogradArgs& args, Source image) {
  (args.tile_size == 2 ? TransformInput<2> : TransformInput<4>)(args, image);
}

void WinogradOutput(const WinogradArgs& args, const float* bias, const Epilogue& epilogue,
                    Target output) {
  (args.tile_size == 2 ? TransformOutput<2> : TransformOutput<4>)(args, bias, epilogue, output);
}

}  // namespace nnferry::cpu::NNFERRY_ISA
