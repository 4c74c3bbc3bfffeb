#include "devices/cpu/window_layer.h"

#include <algorithm>
#include <cstring>

namespace nnferry::cpu {

WindowLayer::WindowLayer(const Context& context, const Node& node, std::string kernel,
                         const Sweep& y, const Sweep& x, bool takes_pitch)
    : Layer(context, node, std::move(kernel), takes_pitch),
      kernels_(context.kernels),
      y_(y),
      x_(x) {
  image_pixels = y.output * x.output;
  row_pixels = x.output;
  input_image = {y.input, x.input};
}

BandRows WindowLayer::RowsOf(Interval band) const {
  return {band.begin / image_pixels, band.begin % image_pixels / x_.output,
          band.size() / x_.output};
}

Interval WindowLayer::InputRows(const BandRows& rows) const {
  const int64_t top = y_.Source(rows.first, 0);
  return {std::clamp<int64_t>(top, 0, y_.input),
          std::clamp<int64_t>(top + y_.Span(rows.count), 0, y_.input)};
}

Interval WindowLayer::InputPixels(Interval band) const {
  if (image_pixels == 0) return band;
  const BandRows rows = RowsOf(band);
  const Interval read = InputRows(rows);
  return {InputPixel(rows.image, read.begin), InputPixel(rows.image, read.end)};
}

void WindowLayer::Stage(const Job& job, const BandRows& rows, const Padded& padded,
                        FunctionRef<void(Source, Target, int64_t)> copy) const {
  const Interval read = InputRows(rows);
  const int64_t top = y_.Source(rows.first, 0);
  const int64_t row_bytes = padded.pixels.columns * padded.pixel_bytes;
  const int64_t width = std::clamp<int64_t>(padded.pixels.columns - x_.pad_before, 0, x_.input);
  std::byte* written = padded.data;
  // Rows with no padding between them are copied as one.
  const int64_t step = width == x_.input && width == padded.pixels.columns ? read.size() : 1;
  for (int64_t row = read.begin; row < read.end && width > 0; row += step) {
    std::byte* to = padded.data + (row - top) * row_bytes + x_.pad_before * padded.pixel_bytes;
    std::memset(written, padded.fill, to - written);
    copy(job.input.From(InputPixel(rows.image, row)), {to, padded.pixel_bytes}, step * width);
    written = to + step * width * padded.pixel_bytes;
  }
  std::memset(written, padded.fill, padded.data + padded.pixels.rows * row_bytes - written);
}

std::optional<ConvGeometry> KernelConvGeometry(const Context& context, const Node& node) {
  const auto* conv = node.As<Conv>();
  if (conv == nullptr) return std::nullopt;
  const Graph& graph = context.graph;
  if (!graph[node.inputs[1]].is_constant() ||
      (node.inputs[2] != kNoTensor && !graph[node.inputs[2]].is_constant())) {
    return std::nullopt;
  }
  const ConvGeometry geometry =
      conv->Geometry(context.shape(node.inputs[0]), context.shape(node.inputs[1])).value();

  const auto& [batch, y, x, groups, input_channels, output_channels] = geometry;
  const double padded_bytes = static_cast<double>(y.Span(y.output)) *
                              static_cast<double>(std::max(x.Span(x.output), x.input)) *
                              static_cast<double>(PixelBytes(graph[node.inputs[0]]));
  const auto real_bytes =
      static_cast<double>(graph[node.inputs[0]].byte_size() + graph[node.outputs[0]].byte_size());
  if (padded_bytes > std::min(0x1p31 - 1, 64 * real_bytes + 0x1p20)) return std::nullopt;
  return geometry;
}

void CopyPixels(const Kernels& kernels, Source from, Target to, int64_t pixels, int64_t bytes) {
  const bool dense = from.pitch == bytes && to.pitch == bytes;
  kernels.copy(from, nullptr, to, dense ? Extent{1, pixels * bytes} : Extent{pixels, bytes});
}

}  // namespace nnferry::cpu
