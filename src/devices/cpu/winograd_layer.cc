#include <algorithm>
#include <cstring>

#include "base/integer_math.h"
#include "devices/cpu/product.h"
#include "devices/cpu/window_layer.h"

namespace nnferry::cpu {
namespace {

constexpr int64_t kTaps = 9;

constexpr int64_t Positions(int64_t tile_size) { return (tile_size + 2) * (tile_size + 2); }

// A float32 3 by 3 convolution as one small matrix product for each position of a transformed tile.
class WinogradLayer final : public WindowLayer {
 public:
  WinogradLayer(const Context& context, const Node& node, const ConvGeometry& geometry,
                int tile_size, double estimate)
      : WindowLayer(context, node, fmt::format("winograd {0}x{0}", tile_size), geometry.y,
                    geometry.x, true),
        tile_size_(tile_size),
        input_channels_(geometry.input_channels),
        padded_bytes_(RoundUp(input_channels_, context.lanes()) * 4),
        product_(context, node, channels, 1, input_channels_),
        position_bytes_(input_channels_ * product_.padded_columns() * 4),
        bias_(product_.column_bytes()),
        epilogue_(EpilogueOf(context.type(node.outputs[0]), node.As<Conv>()->clamp)) {
    const TensorId bias = node.inputs[2];
    product_.PackColumns(nullptr, bias == kNoTensor ? nullptr : context.graph[bias].data.data(), 0,
                         bias_.data());
    packed_ = context.weights.Get(context.graph[node.inputs[1]].data,
                                  fmt::format("winograd {} {}", tile_size, product_.LayoutName()),
                                  [&] { return TransformFilter(context, node); });
    weight_bytes = static_cast<int64_t>(packed_.size());
    cycles = estimate;
    channel_block = product_.panel_columns();
    needs_own_bands = true;
    row_pixels = tile_size * x_.output;

    // A band's transformed data should stay in L2, unless the weights cannot, and are read again
    // for each band.
    const int64_t tile_bytes =
        Positions(tile_size) * (padded_bytes_ + product_.padded_columns() * 4);
    const int64_t least_tiles = weight_bytes > context.l2_bytes ? 64 : 24;
    const int64_t tiles = std::max(least_tiles, context.l2_bytes / 4 / tile_bytes);
    band_pixels = CeilDiv(tiles, CeilDiv(x_.output, tile_size)) * row_pixels;
  }

  bool Absorb(const Context& context, const Node& node) override {
    return AbsorbIntoEpilogue(context, node, true, *this, epilogue_);
  }

  int64_t Prepare(int64_t band) override {
    const int64_t rows = band / x_.output;
    const Extent staged = StagedPixels(rows);
    staged_bytes_ = staged.rows * staged.columns * padded_bytes_;
    // An odd number of cache lines keeps the positions out of each other's cache sets.
    const auto spread = [](int64_t bytes) { return RoundUp(bytes, 2 * kCacheLine) + kCacheLine; };
    input_pitch_ = spread(Tiles(rows) * padded_bytes_);
    output_pitch_ = spread(Tiles(rows) * product_.padded_columns() * 4);
    return staged_bytes_ + Positions(tile_size_) * (input_pitch_ + output_pitch_);
  }

  void Run(const Job& job) const override {
    const BandRows rows = RowsOf(job.pixels);
    const Extent staged = StagedPixels(rows.count);
    Stage(job, rows, {job.scratch, staged, padded_bytes_, 0},
          [&](Source from, Target to, int64_t count) {
            CopyPixels(kernels_, from, to, count, input.pixel_bytes);
          });
    const Extent extent{rows.count, x_.output};
    std::byte* inputs = job.scratch + staged_bytes_;
    std::byte* outputs = inputs + Positions(tile_size_) * input_pitch_;
    kernels_.winograd_input({tile_size_, extent, input_channels_, inputs, input_pitch_},
                            {job.scratch, staged.columns * padded_bytes_});

    static constexpr int32_t kOneSegment = 0;
    GemmArgs args{.extent = {.rows = Tiles(rows.count)}, .segment_offsets = &kOneSegment};
    args.epilogue.clamp = BoundsOf({});
    const Interval columns{job.channels.begin,
                           RoundUp(job.channels.end, kernels_.vector_bytes / 4)};
    for (int64_t position = 0; position < Positions(tile_size_); ++position) {
      product_.Describe(packed_.data() + position * position_bytes_, bias_.data(), columns, args);
      args.bias = nullptr;
      args.input = {inputs + position * input_pitch_, padded_bytes_};
      args.output = {outputs + position * output_pitch_, columns.size() * 4};
      kernels_.gemm(args);
    }

    const int64_t offset = columns.begin * 4;
    Epilogue epilogue = epilogue_;
    if (second.id != kNoTensor) epilogue.residual = job.second.From(job.pixels.begin, offset);
    kernels_.winograd_output({tile_size_, extent, job.channels.size(), outputs, output_pitch_},
                             bias_.as<float>() + columns.begin, epilogue,
                             job.output.To(job.pixels.begin, offset));
  }

 private:
  int64_t Tiles(int64_t rows) const {
    return CeilDiv(rows, tile_size_) * CeilDiv(x_.output, tile_size_);
  }
  Extent StagedPixels(int64_t rows) const {
    return {RoundUp(rows, tile_size_) + 2, RoundUp(x_.output, tile_size_) + 2};
  }

  // The transform mixes taps and leaves the rest alone, so it can work on packed panels.
  Buffer TransformFilter(const Context& context, const Node& node) const {
    const std::byte* filter = context.graph[node.inputs[1]].data.data();
    const int64_t depth = kTaps * input_channels_;
    Storage transformed(Positions(tile_size_) * position_bytes_);
    const Storage panel((depth + 1) * product_.panel_columns() * 4);
    for (int64_t first = 0; first < channels; first += product_.panel_columns()) {
      const Product taps(context, node, std::min(product_.panel_columns(), channels - first), 1,
                         depth);
      taps.PackWeights({filter + first * depth * 4, depth, 1}, panel.data());
      const int64_t count = input_channels_ * taps.padded_columns();
      kernels_.winograd_filter(tile_size_, {panel.data(), count * 4}, count,
                               {transformed.data() + first * input_channels_ * 4, position_bytes_});
    }
    return Buffer(std::move(transformed));
  }

  int tile_size_;
  int64_t input_channels_;
  int64_t padded_bytes_;  // Of an input pixel.
  Product product_;       // At one position.
  int64_t position_bytes_;
  Storage bias_;
  Epilogue epilogue_;
  Buffer packed_;
  int64_t staged_bytes_ = 0;
  int64_t input_pitch_ = 0;
  int64_t output_pitch_ = 0;
};

// The cycles for one image; a tile size of 0 is the direct convolution.
double Cycles(const Context& context, const ConvGeometry& geometry, int tile_size) {
  const int64_t side = std::max(tile_size, 1);
  const auto tiles =
      static_cast<double>(CeilDiv(geometry.y.output, side) * CeilDiv(geometry.x.output, side));
  const auto positions = static_cast<double>(tile_size == 0 ? kTaps : Positions(tile_size));
  const int64_t columns = RoundUp(geometry.output_channels, context.lanes());
  const double weights = positions * static_cast<double>(geometry.input_channels * columns);
  const auto vectors =
      static_cast<double>(CeilDiv(geometry.input_channels + columns, context.lanes()));
  constexpr double kCyclesPerTransformedVector = 3.5;
  const double transforms =
      tile_size == 0 ? 0 : tiles * positions * vectors * kCyclesPerTransformedVector;
  // Weights come from memory in every run, mostly while the arithmetic goes on.
  constexpr double kBytesPerCycle = 10;
  const double arithmetic = tiles * weights / context.kernels.float_rate;
  const double fetching = weights * 4 / kBytesPerCycle;
  return transforms + std::max(arithmetic, fetching) + std::min(arithmetic, fetching) / 4;
}

}  // namespace

std::unique_ptr<Layer> MakeWinogradLayer(const Context& context, const Node& node) {
  const std::optional<ConvGeometry> geometry = KernelConvGeometry(context, node);
  const auto fits = [](const Sweep& sweep) {
    return sweep.taps == 3 && sweep.stride == 1 && sweep.dilation == 1;
  };
  // With few channels there is little to gain, and no long sum to dwarf the transforms' rounding.
  constexpr int64_t kLeastChannels = 16;
  if (context.low_memory || !geometry || !fits(geometry->y) || !fits(geometry->x) || geometry->groups != 1 ||
      geometry->input_channels < kLeastChannels ||
      ArithmeticOf(context.graph, node) != Arithmetic::kFloat) {
    return nullptr;
  }
  const int tile_size =
      std::ranges::min({0, 2, 4}, {}, [&](int size) { return Cycles(context, *geometry, size); });
  if (tile_size == 0) return nullptr;
  return std::make_unique<WinogradLayer>(
      context, node, *geometry, tile_size,
      Cycles(context, *geometry, tile_size) * static_cast<double>(geometry->batch));
}

}  // namespace nnferry::cpu
