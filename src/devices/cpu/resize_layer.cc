#include <algorithm>
#include <utility>

#include "base/integer_math.h"
#include "devices/cpu/window_layer.h"
#include "ops/resize.h"

namespace nnferry::cpu {
namespace {

class ResizeLayer final : public WindowLayer {
 public:
  ResizeLayer(const Context& context, const Node& node, const Resize& op, const Shape& from,
              const Shape& to)
      : WindowLayer(context, node, "resize", {from[1], to[1]}, {from[2], to[2]}, true),
        is_bilinear_(op.kind == Resize::Kind::kBilinear),
        zero_point_(context.type(input.id).is_quantized() ? context.type(input.id).zero_point()
                                                          : -1) {
    input.takes_pitch = false;
    for (int64_t y = 0; y < y_.output; ++y) {
      rows_.push_back(op.SampleAt(y, y_.input, y_.output));
      if (!is_bilinear_) rows_.back().second = rows_.back().first;
      weights_.push_back(rows_.back().weight);
    }
    const auto offset = [&](int64_t x) { return static_cast<int32_t>(x * input.pixel_bytes); };
    for (int64_t x = 0; x < x_.output; ++x) {
      const Resize::Sample sample = op.SampleAt(x, x_.input, x_.output);
      nearest_.push_back(offset(sample.first));
      blends_.push_back({offset(sample.first), offset(sample.second), sample.weight});
    }
    blended_floats_ = RoundUp(x_.output * channels, context.lanes()) + 4 * context.lanes();
    if (is_bilinear_) {
      cycles = static_cast<double>(CeilDiv(pixels * channels, context.lanes())) * 3;
      // Each band blends its first two input rows afresh.
      band_pixels = 4 * CeilDiv(y_.output, y_.input) * x_.output;
    }
  }

  Interval InputPixels(Interval band) const override {
    const BandRows rows = RowsOf(band);
    return {InputPixel(rows.image, rows_[rows.first].first),
            InputPixel(rows.image, rows_[rows.first + rows.count - 1].second + 1)};
  }

  int64_t Prepare(int64_t /*band_pixels*/) override {
    return is_bilinear_ ? 2 * blended_floats_ * 4 : 0;
  }

  void Run(const Job& job) const override {
    const BandRows rows = RowsOf(job.pixels);
    Blended upper{reinterpret_cast<float*>(job.scratch)};
    Blended lower{upper.values + (is_bilinear_ ? blended_floats_ : 0)};
    const bool is_dense = job.output.pitch == output.pixel_bytes;
    for (int64_t row = 0, count = 1; row < rows.count; row += count) {
      const Resize::Sample& sample = rows_[rows.first + row];
      const Target to = job.output.To(job.pixels.begin + row * x_.output);
      if (!is_bilinear_) {
        kernels_.copy(job.input.From(InputPixel(rows.image, sample.first)), nearest_.data(), to,
                      {x_.output, output.pixel_bytes});
        continue;
      }
      if (lower.row == sample.first && upper.row != sample.first) std::swap(upper, lower);
      Blend(job, rows.image, sample.first, upper);
      const bool has_lower = sample.second != sample.first;
      if (has_lower) Blend(job, rows.image, sample.second, lower);
      const auto blends_the_same = [&](const Resize::Sample& other) {
        return other.first == sample.first && other.second == sample.second;
      };
      // More rows at once would compete for the cache's sets.
      constexpr int64_t kMostRows = 8;
      count = 1;
      while (count < std::min(kMostRows, rows.count - row) &&
             blends_the_same(rows_[rows.first + row + count]))
        ++count;
      kernels_.blend_rows({upper.values, has_lower ? lower.values : upper.values,
                           &weights_[rows.first + row], count, x_.output * to.pitch, zero_point_},
                          to,
                          is_dense ? Extent{1, x_.output * channels} : Extent{x_.output, channels});
    }
  }

 private:
  // An input row, resized along x.
  struct Blended {
    float* values;
    int64_t row = -1;
  };

  void Blend(const Job& job, int64_t image, int64_t row, Blended& blended) const {
    if (std::exchange(blended.row, row) == row) return;
    kernels_.blend_columns(job.input.At(InputPixel(image, row)), blends_.data(),
                           {x_.output, channels}, zero_point_, blended.values);
  }

  bool is_bilinear_;
  int32_t zero_point_;
  std::vector<Resize::Sample> rows_;
  std::vector<float> weights_;  // Those of rows_.
  std::vector<int32_t> nearest_;
  std::vector<ColumnBlend> blends_;
  int64_t blended_floats_;
};

}  // namespace

std::unique_ptr<Layer> MakeResizeLayer(const Context& context, const Node& node) {
  const auto* resize = node.As<Resize>();
  if (resize == nullptr || !AreKernelTyped(context.graph, {node.inputs[0], node.outputs[0]}))
    return nullptr;
  const Shape from = context.shape(node.inputs[0]);
  if (!std::in_range<int32_t>(from[2] * PixelBytes(context.graph[node.inputs[0]]))) return nullptr;
  return std::make_unique<ResizeLayer>(context, node, *resize, from,
                                       context.shape(node.outputs[0]));
}

}  // namespace nnferry::cpu
