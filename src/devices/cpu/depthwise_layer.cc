#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

#include "base/integer_math.h"
#include "devices/cpu/product.h"
#include "devices/cpu/window_layer.h"

namespace nnferry::cpu {
namespace {

// Builds the patterns of weights that DepthwiseArgs describes. Element i of the pattern that begins
// at `first` belongs to channel (first + i) % channels.
class PatternPacker {
 public:
  PatternPacker(const Context& context, const Node& node, const ConvGeometry& geometry)
      : kernels_(context.kernels),
        types_(context, node),
        filter_(context.graph[node.inputs[1]]),
        bias_(reinterpret_cast<const int32_t*>(BiasOf(context, node))),
        channels_(geometry.output_channels),
        taps_y_(geometry.y.taps),
        taps_x_(geometry.x.taps) {}

  Rounding RoundingFor(const ByteOutput& output) const {
    const Rounding rounding = ChooseRounding(types_, output, taps_y_ * taps_x_, channels_,
                                             reinterpret_cast<const std::byte*>(bias_));
    for (int64_t channel = 0; rounding == Rounding::kRectified && channel < channels_; ++channel) {
      if (Sign(channel) < 0) return Rounding::kPlain;
    }
    return rounding;
  }

  // Each returns the pattern's second parts, as DepthwiseArgs has them.
  uint8_t AppendFloats(int64_t first, std::vector<int32_t>& words) const {
    const int64_t taps = taps_y_ * taps_x_;
    const int64_t lanes = kernels_.vector_bytes / 4;
    const std::span<int32_t> pattern = Grow(words, (1 + taps) * lanes);
    for (int64_t lane = 0; lane < lanes; ++lane) {
      const int64_t channel = (first + lane) % channels_;
      pattern[lane] = bias_ != nullptr ? bias_[channel] : 0;
      for (int64_t tap = 0; tap < taps; ++tap) {
        pattern[(1 + tap) * lanes + lane] = filter_.data.as<int32_t>()[channel * taps + tap];
      }
    }
    return 0;
  }

  uint8_t AppendBytes(int64_t first, std::vector<int32_t>& words, Rounding rounding) const {
    const int64_t width = kernels_.vector_bytes;
    const int64_t quads = CeilDiv(taps_x_, 4);
    const int64_t parts = FitOnePart(first) ? 1 : 2;
    uint8_t second_parts = 0;
    const std::span<int32_t> pattern = Grow(words, (2 + taps_y_ * quads * parts) * width);
    for (int64_t element = 0; element < width; ++element) {
      const int64_t channel = (first + element) % channels_;
      const int64_t word = element % 16 / 4 * (width / 4) + element / 16 * 4 + element % 4;
      const int32_t sign = Sign(channel);
      int64_t sum = 0;
      for (int64_t y = 0; y < taps_y_; ++y) {
        for (int64_t x = 0; x < taps_x_; ++x) {
          const int32_t weight = sign * Weight(channel, y * taps_x_ + x);
          const int32_t main = std::clamp(weight, -128, 127);
          auto* quad =
              reinterpret_cast<int8_t*>(&pattern[(2 + (y * quads + x / 4) * parts) * width + word]);
          quad[x % 4] = static_cast<int8_t>(main);
          if (weight != main) {
            quad[width * 4 + x % 4] = static_cast<int8_t>(weight - main);
            second_parts |= 1 << (y * quads + x / 4) % 8;
          }
          sum += weight;
        }
      }
      const int32_t bias = bias_ != nullptr ? bias_[channel] : 0;
      pattern[word] =
          static_cast<int32_t>(int64_t{sign} * bias + BiasFor(rounding) +
                               (kernels_.input_offset - types_.input.zero_point()) * sum);
      pattern[width + word] =
          std::bit_cast<int32_t>(static_cast<float>(sign) * types_.Multiplier(channel));
    }
    return second_parts;
  }

 private:
  static std::span<int32_t> Grow(std::vector<int32_t>& words, int64_t count) {
    words.resize(words.size() + count);
    return std::span(words).last(count);
  }

  int32_t Weight(int64_t channel, int64_t tap) const {
    const int64_t index = channel * taps_y_ * taps_x_ + tap;
    const int32_t stored = filter_.type.data_type == DataType::kUint8
                               ? int32_t{filter_.data.as<uint8_t>()[index]}
                               : int32_t{filter_.data.as<int8_t>()[index]};
    return stored - filter_.type.zero_point(channel);
  }

  // Two parts reach from -256 to 254, so a channel with a weight of 255 is negated, and its
  // multiplier with it. Its other weights are not negative.
  int32_t Sign(int64_t channel) const {
    for (int64_t tap = 0; tap < taps_y_ * taps_x_; ++tap) {
      if (Weight(channel, tap) == 255) return -1;
    }
    return 1;
  }

  bool FitOnePart(int64_t first) const {
    for (int64_t element = 0; element < kernels_.vector_bytes; ++element) {
      for (int64_t tap = 0; tap < taps_y_ * taps_x_; ++tap) {
        if (!std::in_range<int8_t>(Weight((first + element) % channels_, tap))) return false;
      }
    }
    return true;
  }

  const Kernels& kernels_;
  ProductTypes types_;
  const Tensor& filter_;
  const int32_t* bias_;  // Or the bits of floats.
  int64_t channels_;
  int64_t taps_y_;
  int64_t taps_x_;
};

class DepthwiseLayer final : public WindowLayer {
 public:
  DepthwiseLayer(const Context& context, const Node& node, const ConvGeometry& geometry)
      : WindowLayer(context, node, fmt::format("depthwise {}x{}", geometry.y.taps, geometry.x.taps),
                    geometry.y, geometry.x, false) {
    const bool quantized = !context.type(node.inputs[0]).is_float32();
    const int64_t width = quantized ? kernels_.vector_bytes : context.lanes();
    // Taking a whole row as one run fills every lane, but needs a pattern for each way in which the
    // channels fall across a vector.
    constexpr int64_t kMostPatterns = 32;
    const int64_t row_period = channels / std::gcd(channels, width);
    // Pixels far narrower than a vector are best all computed, and then picked by the stride.
    picks_pixels_ = x_.stride > 1 && x_.stride <= width / 2 / channels;
    const bool by_row = picks_pixels_ || (x_.stride == 1 && row_period <= kMostPatterns);
    const int64_t run_length = by_row ? ((x_.output - 1) * x_.stride + 1) * channels : channels;
    args_ = {.quantized = quantized,
             .input_length = x_.input * channels,
             .padding = ByteInputOf(context.type(node.inputs[0])).zero_point,
             .taps_y = y_.taps,
             .taps_x = x_.taps,
             .stride_y = y_.stride,
             .dilation_y = y_.dilation,
             .tap_step = x_.dilation * channels,
             .run_step = x_.stride * channels,
             .pad_before = x_.pad_before * channels,
             .runs = by_row ? 1 : x_.output,
             .run_length = run_length,
             .period = std::min(row_period, CeilDiv(run_length, width)),
             .epilogue = EpilogueOf(context.type(node.outputs[0]), node.As<Conv>()->clamp)};

    const PatternPacker packer(context, node, geometry);
    args_.epilogue.rounding = packer.RoundingFor(args_.epilogue.output);
    std::vector<int32_t> words;
    for (int64_t first = 0; first < args_.period * width; first += width) {
      offsets_.push_back(static_cast<int32_t>(words.size() * 4));
      second_parts_.push_back(quantized ? packer.AppendBytes(first, words, args_.epilogue.rounding)
                                        : packer.AppendFloats(first, words));
    }
    patterns_ = Buffer::CopyOf(words);
    args_.weights = patterns_.data();
    args_.pattern_offsets = offsets_.data();
    args_.second_parts = second_parts_.data();

    weight_bytes = static_cast<int64_t>(patterns_.size());
    cycles = static_cast<double>(CeilDiv(pixels * channels, width) * y_.taps * x_.taps) *
             (quantized ? 1.5 : 0.7);
    // A strip's rows must stay in the L1 cache for its neighbour. Rows that are a multiple of 4 KiB
    // apart compete for one set of it.
    constexpr int64_t kSetPeriod = 4096;
    const int64_t sets =
        kSetPeriod / std::gcd(x_.input * input.pixel_bytes * y_.dilation, kSetPeriod);
    block_rows_ = std::clamp<int64_t>(6 * sets / y_.stride, 4, 64) * y_.dilation;
    band_pixels = block_rows_ * x_.output;

    // Patterns that share cache lines take turns along the row, while those are in the L1 cache.
    constexpr int64_t kL1Share = 32 << 10;
    const int64_t strip_bytes =
        y_.Span(std::min(block_rows_, y_.output)) *
        (by_row ? args_.period * kernels_.vector_bytes : x_.stride * input.pixel_bytes);
    const bool shares_lines = args_.period > 1 && input.pixel_bytes % kCacheLine != 0;
    args_.stretch =
        shares_lines ? RoundUp(CeilDiv(kL1Share, strip_bytes), 2) : args_.runs * run_length;
  }

  bool Absorb(const Context& context, const Node& node) override {
    return AbsorbIntoEpilogue(context, node, false, *this, args_.epilogue);
  }

  int64_t Prepare(int64_t /*band_pixels*/) override {
    return picks_pixels_ ? block_rows_ * RunBytes() : 0;
  }

  void Run(const Job& job) const override {
    const BandRows band = RowsOf(job.pixels);
    const int64_t blocks = CeilDiv(band.count, block_rows_);
    DepthwiseArgs args = args_;
    for (int64_t block = 0, done = 0; block < blocks; ++block, done += args.output_rows) {
      args.output_rows = CeilDiv(band.count - done, blocks - block);
      const Interval read = InputRows({band.image, band.first + done, args.output_rows});
      args.input = {job.input.At(InputPixel(band.image, read.begin)), x_.input * input.pixel_bytes};
      args.input_rows = read.size();
      args.first_row = y_.Source(band.first + done, 0) - read.begin;
      const Target rows{job.output.At(job.pixels.begin + done * x_.output),
                        x_.output * output.pixel_bytes};
      args.output = picks_pixels_ ? Target{job.scratch, RunBytes()} : rows;
      kernels_.depthwise(args);
      for (int64_t row = 0; picks_pixels_ && row < args.output_rows; ++row) {
        kernels_.copy({job.scratch + row * RunBytes(), x_.stride * output.pixel_bytes}, nullptr,
                      {rows.data + row * rows.pitch, output.pixel_bytes},
                      {x_.output, output.pixel_bytes});
      }
    }
  }

 private:
  int64_t RunBytes() const { return args_.run_length * (args_.quantized ? 1 : 4); }

  DepthwiseArgs args_{};
  bool picks_pixels_;
  int64_t block_rows_;
  Buffer patterns_;
  std::vector<int32_t> offsets_;
  std::vector<uint8_t> second_parts_;
};

}  // namespace

std::unique_ptr<Layer> MakeDepthwiseLayer(const Context& context, const Node& node) {
  const std::optional<ConvGeometry> geometry = KernelConvGeometry(context, node);
  if (!geometry || geometry->groups != geometry->input_channels ||
      geometry->groups != geometry->output_channels) {
    return nullptr;
  }
  const std::optional<Arithmetic> arithmetic = ArithmeticOf(context.graph, node);
  // The patterns' offsets have 32 bits.
  constexpr int64_t kLargestFilter = int64_t{1} << 20;
  if (!arithmetic || arithmetic == Arithmetic::kDynamicRange ||
      context.shape(node.inputs[1]).elements() > kLargestFilter) {
    return nullptr;
  }
  return std::make_unique<DepthwiseLayer>(context, node, *geometry);
}

}  // namespace nnferry::cpu
