#include "devices/cpu/kernels/entry_points.h"
#include "devices/cpu/kernels/epilogue.h"
#include "devices/cpu/kernels/winograd_transforms.h"

namespace nnferry::cpu::NNFERRY_ISA {
namespace {

template <typename V>
HWY_INLINE V LoadVector(const std::byte* from) {
  return hn::Load(hn::DFromV<V>(), reinterpret_cast<const hn::TFromV<V>*>(from));
}

// Transforms the rows of load(y, x), then the columns, and passes each to store(x, column).
template <typename V, int kIn, int kOut, auto kTransform, typename Load, typename Store>
HWY_INLINE void Transform2d(const Load& load, const Store& store) {
  V rows[kIn][kOut];
  NNFERRY_UNROLL
  for (int y = 0; y < kIn; ++y) {
    V row[kIn];
    NNFERRY_UNROLL
    for (int x = 0; x < kIn; ++x) row[x] = load(y, x);
    kTransform(row, rows[y]);
  }
  NNFERRY_UNROLL
  for (int x = 0; x < kOut; ++x) {
    V column[kIn];
    V result[kOut];
    NNFERRY_UNROLL
    for (int y = 0; y < kIn; ++y) column[y] = rows[y][x];
    kTransform(column, result);
    store(x, result);
  }
}

// Positions are numbered in the order in which this stores them.
template <typename V, int kIn, int kOut, auto kTransform, typename Load>
HWY_INLINE void TransformToPositions(const Load& load, Target to) {
  Transform2d<V, kIn, kOut, kTransform>(load, [&](int /*x*/, const V(&column)[kOut]) {
    NNFERRY_UNROLL
    for (const V& value : column) {
      hn::Store(value, hn::DFromV<V>(), Row<hn::TFromV<V>>(to, 0));
      to.data += to.pitch;
    }
  });
}

template <typename Transforms>
HWY_FLATTEN void TransformFilter(Source taps, int64_t bytes, Target positions) {
  for (int64_t at = 0; at < bytes; at += kVectorBytes) {
    const auto load = [&](int y, int x) {
      return LoadVector<typename Transforms::Operands>(Row<std::byte>(taps, y * 3 + x) + at);
    };
    TransformToPositions<typename Transforms::Operands, 3, Transforms::kTile + 2,
                         Transforms::Filter>(load, {positions.data + at, positions.pitch});
  }
}

template <typename Transforms>
HWY_FLATTEN void TransformInput(const WinogradArgs args, Source image) {
  constexpr bool kIsFloat = std::is_same_v<typename Transforms::Operands, Floats>;
  constexpr int kSize = Transforms::kTile + 2;
  // Bytes are widened as they are loaded.
  constexpr int64_t kLoadBytes = kIsFloat ? kVectorBytes : kVectorBytes / 2;
  const int64_t pixel_bytes = (args.channels * (kIsFloat ? 4 : 1) + kLoadBytes - 1) & -kLoadBytes;
  const Shorts zero_point = hn::Set(kI16, static_cast<int16_t>(args.zero_point));
  Target next = args.transformed;
  for (int64_t top = 0; top < args.pixels.rows; top += Transforms::kTile) {
    for (int64_t left = 0; left < args.pixels.columns; left += Transforms::kTile) {
      for (int64_t at = 0; at < pixel_bytes; at += kLoadBytes, next.data += kVectorBytes) {
        const Source corner{Row<std::byte>(image, top) + left * pixel_bytes + at, image.pitch};
        const auto load = [&](int y, int x) {
          if constexpr (kIsFloat) {
            return LoadVector<Floats>(Row<std::byte>(corner, y) + x * pixel_bytes);
          } else {
            const auto bytes = hn::LoadU(hn::Half<hn::ScalableTag<uint8_t>>(),
                                         Row<uint8_t>(corner, y) + x * pixel_bytes);
            return hn::PromoteTo(kI16, bytes) - zero_point;
          }
        };
        TransformToPositions<typename Transforms::Operands, kSize, kSize, Transforms::Input>(load,
                                                                                             next);
      }
    }
  }
}

// Where one row of a tile goes: `pixels` of them lie inside the image.
struct TileRow {
  int64_t pixel;
  int64_t pixels;
  int64_t channel;
  int64_t channels;
};

template <typename Transforms, typename Sums, typename StoreRow>
HWY_INLINE void TransformOutput(const WinogradArgs args, const StoreRow& store_row) {
  constexpr int kTile = Transforms::kTile;
  const auto [height, width] = args.pixels;
  Source tile{args.transformed.data, args.transformed.pitch};
  for (int64_t top = 0; top < height; top += kTile) {
    for (int64_t left = 0; left < width; left += kTile) {
      for (int64_t channel = 0; channel < args.channels;
           channel += kLanes, tile.data += kVectorBytes) {
        // Reading the positions in order makes the transform's rows the image's columns.
        const auto load = [&](int x, int y) {
          return LoadVector<Sums>(Row<std::byte>(tile, x * (kTile + 2) + y));
        };
        TileRow place{top * width + left, args.pixels.columns - left, channel,
                      Least(kLanes, args.channels - channel)};
        Transform2d<Sums, kTile + 2, kTile, Transforms::Output>(
            load, [&](int y, Sums(&row)[kTile]) {
              if (top + y < args.pixels.rows) store_row(place, row);
              place.pixel += args.pixels.columns;
            });
      }
    }
  }
}

template <int kTile>
HWY_FLATTEN void OutputFloats(const WinogradArgs& args, const float* bias, const Epilogue epilogue,
                              Target output) {
  TransformOutput<FloatTransforms<kTile>, Floats>(
      args, [&](const TileRow& at, Floats(&row)[kTile]) {
        NNFERRY_UNROLL
        for (Floats& value : row) value += hn::Load(kF32, bias + at.channel);
        Activate(epilogue, row);
        NNFERRY_UNROLL
        for (int x = 0; x < kTile; ++x) {
          if (x >= at.pixels) break;
          if (epilogue.residual.data != nullptr) {
            const float* residual = Row<float>(epilogue.residual, at.pixel + x) + at.channel;
            row[x] = Limit(row[x] + LoadFirst(kF32, residual, at.channels),
                           Splat(epilogue.residual_clamp.min), Splat(epilogue.residual_clamp.max));
          }
          StoreFirst(row[x], kF32, Row<float>(output, at.pixel + x) + at.channel, at.channels);
        }
      });
}

HWY_FLATTEN void OutputBytes(const WinogradArgs& args, const int32_t* bias,
                             const float* multipliers, const Epilogue epilogue, Target output) {
  const BytePacker packer(epilogue.output);
  TransformOutput<IntegerTransforms, Ints>(args, [&](const TileRow& at, Ints(&row)[4]) {
    NNFERRY_UNROLL
    for (Ints& sum : row) sum = IntegerTransforms::Unscale(sum) + hn::Load(kI32, bias + at.channel);
    const Bytes bytes = InOrder(RequantizeFour(epilogue.rounding, packer, row, [&](int /*x*/) {
      return hn::Load(kF32, multipliers + at.channel);
    }));
    NNFERRY_UNROLL
    for (int x = 0; x < 4; ++x) {
      if (x >= at.pixels) break;
      StoreFirst(Piece<4>(bytes, x), kNarrow, Row<uint8_t>(output, at.pixel + x) + at.channel,
                 at.channels);
    }
  });
}

template <typename Body>
void WithTransforms(const WinogradArgs& args, const Body& body) {
  if (args.quantized) return body(IntegerTransforms());
  return args.tile_size == 2 ? body(FloatTransforms<2>()) : body(FloatTransforms<4>());
}

}  // namespace

void WinogradFilter(const WinogradArgs& args, Source taps, int64_t bytes, Target positions) {
  WithTransforms(args, [&](auto transforms) {
    TransformFilter<decltype(transforms)>(taps, bytes, positions);
  });
}

void WinogradInput(const WinogradArgs& args, Source image) {
  WithTransforms(args, [&](auto transforms) { TransformInput<decltype(transforms)>(args, image); });
}

void WinogradOutput(const WinogradArgs& args, const void* bias, const float* multipliers,
                    const Epilogue& epilogue, Target output) {
  if (args.quantized)
    return OutputBytes(args, static_cast<const int32_t*>(bias), multipliers, epilogue, output);
  (args.tile_size == 2 ? OutputFloats<2> : OutputFloats<4>)(args, static_cast<const float*>(bias),
                                                            epilogue, output);
}

}  // namespace nnferry::cpu::NNFERRY_ISA
