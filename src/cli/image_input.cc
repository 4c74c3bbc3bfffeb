#include "cli/image_input.h"

#include <algorithm>
#include <cmath>

#include "cli/error.h"
#include "cli/resize.h"

namespace nnferry::cli {
namespace {

struct Layout {
  int height_axis;  // The width's is the next.
  size_t channels;
  bool planar;
};

bool IsChannelCount(int64_t dim) { return dim == 1 || dim == 3 || dim == 4; }

Layout LayoutOf(const TensorDescription& input) {
  const Dims& shape = *input.shape;
  const int first = static_cast<int>(shape.size()) - 3;
  if (first == 0 || (first == 1 && shape[0] == 1)) {
    // A dynamic axis states 1 as a placeholder, so a fixed one is likelier to be the channels.
    for (const bool may_be_dynamic : {false, true}) {
      for (const int axis : {first + 2, first}) {
        const bool is_dynamic = std::ranges::count(input.dynamic_axes, axis) > 0;
        if (!IsChannelCount(shape[axis]) || (is_dynamic && !may_be_dynamic)) continue;
        const bool planar = axis == first;
        return {planar ? first + 1 : first, static_cast<size_t>(shape[axis]), planar};
      }
    }
  }
  Fail("the model takes shape {}, which is not that of one image", ToString(shape));
}

// Along a dynamic axis the image keeps its own size.
Dims ShapeFor(const Image& image, const TensorDescription& input, const Layout& layout) {
  Dims shape = *input.shape;
  for (const int axis : input.dynamic_axes) {
    if (axis == layout.height_axis) shape[axis] = image.height;
    if (axis == layout.height_axis + 1) shape[axis] = image.width;
  }
  return shape;
}

std::vector<double> PerChannel(std::string_view flag, const std::vector<double>& values,
                               size_t channels, double absent) {
  for (const double value : values) {
    if (!std::isfinite(value)) Fail("{} cannot be {}", flag, value);
  }
  if (values.size() == channels) return values;
  if (values.size() > 1) {
    Fail("{} has {} values, but the input has {} channel(s)", flag, values.size(), channels);
  }
  std::vector<double> repeated(channels, values.empty() ? absent : values.front());
  return repeated;
}

// A normalisation, with a value for each channel, that gives stored values rather than real ones.
Normalization ToStored(const TensorDescription& input, Normalization given, size_t channels) {
  // Metadata says how to fill a float input. A byte input takes the pixels' own bytes.
  if (const TensorHints& hints = input.hints; !given.is_given() && SizeOf(input.type) > 1) {
    given = {{hints.mean.begin(), hints.mean.end()},
             {hints.deviation.begin(), hints.deviation.end()}};
  }
  const bool is_real = input.type == DataType::kFloat32 || input.type == DataType::kFloat16 ||
                       (!input.scales.empty() && SizeOf(input.type) > 1);
  const bool quantize = !input.scales.empty() && (given.is_given() || is_real);
  if (!given.is_given() && is_real) given = {{127.5}, {127.5}};
  if (!given.is_given() && input.type == DataType::kInt8) given.mean = {128};

  Normalization stored{PerChannel("--mean", given.mean, channels, 0),
                       PerChannel("--std", given.std, channels, 1)};
  for (size_t channel = 0; channel < channels; ++channel) {
    const auto is_fraction = [](double value) { return value > 0 && value < 1; };
    if (is_fraction(stored.mean[channel]) && is_fraction(stored.std[channel])) {
      Fail(
          "--mean and --std apply to pixels from 0 to 255, but these look meant for 0 to 1: "
          "multiply them by 255");
    }
    if (quantize) {
      stored.std[channel] *= input.scales.front();
      stored.mean[channel] -= input.zero_points.front() * stored.std[channel];
    }
    if (!std::isnormal(stored.std[channel])) Fail("--std cannot be {}", stored.std[channel]);
  }
  return stored;
}

// ITU-R BT.601.
int Luma(const Rgba& pixel) {
  return (299 * pixel[0] + 587 * pixel[1] + 114 * pixel[2] + 500) / 1000;
}

}  // namespace

Array ImageToInput(Image image, const TensorDescription& input,
                   const Normalization& normalization) {
  if (!input.shape) Fail("the model states no shape to scale an image to");
  if (input.type == DataType::kBool || input.scales.size() > 1) {
    Fail("an image cannot be converted to this input's type");
  }
  const Layout layout = LayoutOf(input);
  const Normalization stored = ToStored(input, normalization, layout.channels);
  Array array = Array::Zeros(input.type, ShapeFor(image, input, layout));
  const std::vector<Rgba> pixels =
      Resize(std::move(image), static_cast<int>(array.shape[layout.height_axis + 1]),
             static_cast<int>(array.shape[layout.height_axis]))
          .pixels;
  for (size_t i = 0; i < pixels.size(); ++i) {
    for (size_t channel = 0; channel < layout.channels; ++channel) {
      const int sample = layout.channels == 1 ? Luma(pixels[i]) : pixels[i][channel];
      array.Set(layout.planar ? channel * pixels.size() + i : i * layout.channels + channel,
                (sample - stored.mean[channel]) / stored.std[channel]);
    }
  }
  return array;
}

}  // namespace nnferry::cli
