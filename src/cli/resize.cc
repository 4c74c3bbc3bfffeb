#include "cli/resize.h"

#include <algorithm>
#include <cmath>

namespace nnferry::cli {
namespace {

using Blend = std::array<double, 4>;

// The source pixels along one axis that make one pixel of the result. The weights sum to 1.
struct Footprint {
  size_t first;
  std::vector<double> weights;
};

std::vector<Footprint> Footprints(int from, int to) {
  std::vector<Footprint> footprints(to);
  for (int i = 0; i < to; ++i) {
    const double step = static_cast<double>(from) / to;
    const double radius = std::max(step, 1.0);
    const double centre = (i + 0.5) * step - 0.5;
    const auto first = static_cast<int>(std::max(std::ceil(centre - radius), 0.0));
    double total = 0;
    footprints[i].first = first;
    for (int source = first; source < from && source < centre + radius; ++source) {
      total += footprints[i].weights.emplace_back(radius - std::abs(source - centre));
    }
    for (double& weight : footprints[i].weights) weight /= total;
  }
  return footprints;
}

template <typename Pixel>
Blend Mix(const Footprint& footprint, const Pixel* line, size_t stride) {
  Blend sum{};
  size_t source = footprint.first;
  for (const double weight : footprint.weights) {
    const Pixel& pixel = line[stride * source++];
    for (size_t channel = 0; channel < sum.size(); ++channel)
      sum[channel] += weight * pixel[channel];
  }
  return sum;
}

Rgba Round(const Blend& blend) {
  Rgba pixel{};
  std::transform(blend.begin(), blend.end(), pixel.begin(),
                 [](double value) { return static_cast<uint8_t>(std::lround(value)); });
  return pixel;
}

}  // namespace

Image Resize(Image image, int width, int height) {
  if (image.width == width && image.height == height) return image;
  Image resized{width, height};
  const std::vector<Footprint> columns = Footprints(image.width, width);
  std::vector<Blend> line(image.width);
  for (const Footprint& row : Footprints(image.height, height)) {
    for (size_t x = 0; x < line.size(); ++x) line[x] = Mix(row, &image.pixels[x], line.size());
    for (const Footprint& column : columns) {
      resized.pixels.push_back(Round(Mix(column, line.data(), 1)));
    }
  }
  return resized;
}

}  // namespace nnferry::cli
