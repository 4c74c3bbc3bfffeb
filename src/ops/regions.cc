#include "ops/regions.h"

#include <cmath>

#include "ops/box.h"
#include "ops/operands.h"

namespace nnferry {
namespace {

constexpr DataType kReal = DataType::kFloat32;

// One axis of a region, in pixels of the map.
struct Bins {
  static Result<Bins> Of(RegionPool::Kind kind, const RegionPool::Axis& axis, float low, float high,
                         int64_t pixels) {
    const float scale = 1 / axis.stride;
    if (low < 0 || high * scale > static_cast<float>(pixels)) {
      return Invalid("a region from {} to {} leaves a map of {} pixels", low * scale, high * scale,
                     pixels);
    }
    const bool rounds = kind == RegionPool::Kind::kMax;
    const float start = rounds ? std::round(low * scale) : low * scale;
    const float length = rounds ? std::round(high * scale) - start + 1 : high * scale - start;
    const float step = std::max(length, 1.0F) / static_cast<float>(axis.bins);
    return Bins{start, step, pixels,
                axis.samples > 0 ? axis.samples : static_cast<int64_t>(std::ceil(step))};
  }

  float Edge(int64_t bin) const { return step * static_cast<float>(bin) + start; }

  // The pixels [first, last) that a bin touches.
  std::pair<int64_t, int64_t> Pixels(int64_t bin) const {
    return {std::min(static_cast<int64_t>(Edge(bin)), pixels),
            std::min(static_cast<int64_t>(std::ceil(Edge(bin + 1))), pixels)};
  }

  // The two pixels around a sample, with their weights.
  std::array<std::pair<int64_t, float>, 2> Neighbours(int64_t bin, int64_t sample) const {
    const float spacing = step / static_cast<float>(samples);
    const float at = Edge(bin) + spacing / 2 + spacing * static_cast<float>(sample);
    const auto pixel = static_cast<int64_t>(at);
    if (pixel >= pixels - 1) return {{{pixels - 1, 1.0F}, {pixels - 1, 0.0F}}};
    const float beyond = at - static_cast<float>(pixel);
    return {{{pixel, 1 - beyond}, {pixel + 1, beyond}}};
  }

  float start;
  float step;
  int64_t pixels;
  int64_t samples;
};

struct Region {
  const float* Pixel(int64_t row, int64_t column) const {
    return map + (row * x.pixels + column) * channels;
  }

  void Align(int64_t row, int64_t column, float* result) const {
    std::fill_n(result, channels, 0.0F);
    for (int64_t sample = 0; sample < y.samples * x.samples; ++sample) {
      const auto [top, bottom] = y.Neighbours(row, sample / x.samples);
      const auto [left, right] = x.Neighbours(column, sample % x.samples);
      const float* corners[] = {Pixel(top.first, left.first), Pixel(top.first, right.first),
                                Pixel(bottom.first, left.first), Pixel(bottom.first, right.first)};
      const float weights[] = {top.second * left.second, top.second * right.second,
                               bottom.second * left.second, bottom.second * right.second};
      for (int64_t c = 0; c < channels; ++c) {
        result[c] += weights[0] * corners[0][c] + weights[1] * corners[1][c] +
                     weights[2] * corners[2][c] + weights[3] * corners[3][c];
      }
    }
    for (int64_t c = 0; c < channels; ++c) result[c] /= static_cast<float>(y.samples * x.samples);
  }

  // An empty bin gives zero.
  void Max(int64_t row, int64_t column, float* result) const {
    const auto [top, bottom] = y.Pixels(row);
    const auto [left, right] = x.Pixels(column);
    std::fill_n(result, channels, top < bottom && left < right ? -INFINITY : 0.0F);
    for (int64_t i = top; i < bottom; ++i) {
      for (int64_t j = left; j < right; ++j) {
        const float* pixel = Pixel(i, j);
        for (int64_t c = 0; c < channels; ++c) result[c] = std::max(result[c], pixel[c]);
      }
    }
  }

  const float* map;
  int64_t channels;
  Bins y;
  Bins x;
};

struct Peak {
  float score;
  float place[2];  // (x, y), in pixels from the map's corner.
};

// `map` is square, and its values lie `step` apart.
Peak FindPeak(const float* map, int64_t size, int64_t step, float tolerance) {
  int64_t best = 0;
  for (int64_t i = 1; i < size * size; ++i) {
    if (map[i * step] > map[best * step]) best = i;
  }
  const auto [row, column] = std::div(best, size);
  const auto mirror = [=](int64_t i) { return i < 0 ? 1 : i == size ? size - 2 : i; };
  const auto near = [&, row = row, column = column](int dy, int dx) {
    return map[(mirror(row + dy) * size + mirror(column + dx)) * step];
  };
  const float gx = (near(0, 1) - near(0, -1)) / 2;
  const float gy = (near(1, 0) - near(-1, 0)) / 2;
  const float xx = near(0, -1) - 2 * near(0, 0) + near(0, 1);
  const float yy = near(-1, 0) - 2 * near(0, 0) + near(1, 0);
  const float xy = (near(1, 1) - near(1, -1) - near(-1, 1) + near(-1, -1)) / 4;

  // One Newton step, no longer than the neighbourhood that it was fitted to.
  float dx = 0;
  float dy = 0;
  const float determinant = xx * yy - xy * xy;
  if (std::abs(determinant) >= tolerance + tolerance * xx * yy) {
    constexpr float kReach = 1.5F;
    dx = (xy * gy - yy * gx) / determinant;
    dy = (xy * gx - xx * gy) / determinant;
    const float shrink = kReach / std::max({std::abs(dx), std::abs(dy), kReach});
    dx *= shrink;
    dy *= shrink;
  }
  return {
      near(0, 0) + gx * dx + gy * dy + ((xx * dx + xy * dy) * dx + (xy * dx + yy * dy) * dy) / 2,
      {static_cast<float>(column) + dx + 0.5F, static_cast<float>(row) + dy + 0.5F}};
}

}  // namespace

Status RegionPool::Check(Types inputs, Types outputs) const {
  constexpr int64_t kMostSamples = 1024;
  for (const Axis& axis : {y, x}) {
    NNF_TRY(CheckSize("the output's size", axis.bins, 1));
    if (axis.samples < 0 || axis.samples > kMostSamples) {
      return Invalid("a bin has {} samples, not 0 to {}", axis.samples, kMostSamples);
    }
    if (!std::isnormal(axis.stride) || axis.stride < 0) {
      return Invalid("a stride is {}, not a positive number", axis.stride);
    }
  }
  return CheckPlainTypes(inputs, {kReal, kReal, DataType::kInt32}, outputs, {kReal});
}

Result<Shapes> RegionPool::InferShapes(Inputs inputs) const {
  const Shape& map = inputs[0].shape;
  NNF_TRY(CheckRank("the map", map, 4));
  NNF_TRY(CheckSize("the map's area", map[1] * map[2], 1));
  NNF_TRY(CheckShape("the list of regions", inputs[1].shape, {kAnyLength, 4}));
  NNF_TRY(CheckShape("the list of images", inputs[2].shape, {inputs[1].shape[0]}));
  return Shapes{{inputs[1].shape[0], y.bins, x.bins, map[3]}};
}

Status RegionPool::Evaluate(Inputs inputs, Outputs outputs,
                            std::span<std::byte> /*scratch*/) const {
  const Shape& map = inputs[0].shape;
  auto* result = outputs[0].as<float>();
  for (int64_t index = 0; index < inputs[1].shape[0]; ++index) {
    const Box box = NNF_TRY(Box::Checked(inputs[1], index));
    const int64_t image = NNF_TRY(ImageOfRegion(inputs[2], index, map[0]));
    const Bins rows = NNF_TRY(Bins::Of(kind, y, box.low[1], box.high[1], map[1]));
    const Bins columns = NNF_TRY(Bins::Of(kind, x, box.low[0], box.high[0], map[2]));
    const Region region{inputs[0].as<float>() + image * map.Product(1, 4), map[3], rows, columns};
    const auto pool = kind == Kind::kAlign ? &Region::Align : &Region::Max;
    for (int64_t bin = 0; bin < y.bins * x.bins; ++bin, result += map[3]) {
      (region.*pool)(bin / x.bins, bin % x.bins, result);
    }
  }
  return {};
}

Status HeatmapPeaks::Check(Types inputs, Types outputs) const {
  return CheckPlainTypes(inputs, {kReal, kReal}, outputs, {kReal, kReal});
}

Result<Shapes> HeatmapPeaks::InferShapes(Inputs inputs) const {
  const Shape& maps = inputs[0].shape;
  if (maps.rank() != 4 || maps[1] != maps[2] || maps[1] < 2) {
    return Invalid("the heatmaps are {}, not squares of at least 2 by 2", maps);
  }
  NNF_TRY(CheckShape("the list of regions", inputs[1].shape, {maps[0], 4}));
  return Shapes{{maps[0], maps[3]}, {maps[0], maps[3], 2}};
}

Status HeatmapPeaks::Evaluate(Inputs inputs, Outputs outputs,
                              std::span<std::byte> /*scratch*/) const {
  const Shape& maps = inputs[0].shape;
  auto* score = outputs[0].as<float>();
  auto* point = outputs[1].as<float>();
  for (int64_t index = 0; index < maps[0]; ++index) {
    const Box box = NNF_TRY(Box::Checked(inputs[1], index));
    const float* first = inputs[0].as<float>() + index * maps.Product(1, 4);
    for (int64_t channel = 0; channel < maps[3]; ++channel) {
      const Peak peak = FindPeak(first + channel, maps[1], maps[3], tolerance);
      *score++ = peak.score;
      for (const int axis : {0, 1}) {
        *point++ =
            peak.place[axis] / static_cast<float>(maps[1]) * box.length(axis) + box.low[axis];
      }
    }
  }
  return {};
}

}  // namespace nnferry
