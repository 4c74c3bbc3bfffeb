#include <algorithm>
#include <cstring>

#include "base/integer_math.h"
#include "devices/cpu/fast_product.h"
#include "devices/cpu/product.h"
#include "devices/cpu/window_layer.h"
#include "devices/cpu/winograd_filter.h"

namespace nnferry::cpu {
namespace {

// Here and below, a tile size of 0 is the direct convolution.
int64_t TilesOf(const ConvGeometry& geometry, int tile_size) {
  const int64_t side = std::max(tile_size, 1);
  return CeilDiv(geometry.y.output, side) * CeilDiv(geometry.x.output, side);
}

FastProduct::Size SizeOfProducts(const ConvGeometry& geometry, bool quantized, int tile_size) {
  const int64_t side = tile_size == 0 ? 3 : 1;
  return {TilesOf(geometry, tile_size), side,
          CeilDiv(side * geometry.input_channels, quantized ? 2 : 1), geometry.output_channels};
}

// The share of its plain time that a FastProduct leaves. Transformed floats have none, as their
// weights are too large for the caches.
double RelativeCost(const Context& context, const ConvGeometry& geometry, bool quantized,
                    int tile_size) {
  if (quantized == (tile_size == 0)) return 1;
  const FastProduct::Size size = SizeOfProducts(geometry, quantized, tile_size);
  return FastProduct::RelativeCost(
      context, quantized ? Arithmetic::kPairedShort : FastProduct::ChooseForFloats(context, size),
      size);
}

// A 3 by 3 convolution as one small matrix product for each position of a transformed tile.
class WinogradLayer final : public WindowLayer {
 public:
  WinogradLayer(const Context& context, const Node& node, const ConvGeometry& geometry,
                int tile_size, double estimate)
      : WindowLayer(context, node, fmt::format("winograd {0}x{0}", tile_size), geometry.y,
                    geometry.x, true),
        args_{.quantized = !context.type(input.id).is_float32(),
              .zero_point = ByteInputOf(context.type(input.id)).zero_point,
              .tile_size = tile_size,
              .channels = geometry.input_channels},
        steps_(WinogradSteps(context.graph[node.inputs[1]])),
        operand_bytes_(RoundUp(steps_ * 4, kernels_.vector_bytes)),
        staged_pixel_bytes_(args_.quantized ? operand_bytes_ / 2 : operand_bytes_),
        sums_bytes_(RoundUp(channels * 4, kernels_.vector_bytes)),
        epilogue_(EpilogueOf(context.type(output.id), node.As<Conv>()->clamp)) {
    const Tensor& filter = context.graph[node.inputs[1]];
    // A transformed byte is at most 68 * 255, and a weight 49 * 255, so their sum fits int16.
    if (RelativeCost(context, geometry, args_.quantized, tile_size) < 1) {
      paired_.emplace(context, Arithmetic::kPairedShort, SizeOfProducts(geometry, true, tile_size));
      operation.kernel.insert(0, "paired ");
    }
    table_bytes_ = paired_ ? paired_->table_bytes() : 0;
    packed_ = context.weights.Get(
        filter.data, fmt::format("{} of {}", operation.kernel, WeightsName(filter)), [&] {
          Storage packed = TransformWinogradFilter(context, filter, tile_size, table_bytes_);
          for (int64_t i = 0; paired_ && i < positions(); ++i)
            paired_->Rewrite(packed.data() + i * PositionBytes());
          return Buffer(std::move(packed));
        });
    PackColumns(context, node);
    weight_bytes = static_cast<int64_t>(packed_.size());
    cycles = estimate;
    channel_block = kernels_.panel_vectors * context.lanes();
    needs_own_bands = true;
    row_pixels = tile_size * x_.output;

    // A band's transformed data should stay in L2, unless the weights cannot, and are read again
    // for each band.
    const int64_t tile_bytes = positions() * (operand_bytes_ + sums_bytes_);
    const int64_t least_tiles = weight_bytes > context.l2_bytes ? 64 : 32;
    const int64_t tiles = std::max<int64_t>(least_tiles, context.l2_bytes / 2 / tile_bytes);
    band_pixels = CeilDiv(tiles, CeilDiv(x_.output, tile_size)) * row_pixels;
  }

  bool Absorb(const Context& context, const Node& node) override {
    return AbsorbIntoEpilogue(context, node, true, *this, epilogue_);
  }

  int64_t Prepare(int64_t band) override {
    const int64_t rows = band / x_.output;
    const Extent staged = StagedPixels(rows);
    // An odd number of cache lines keeps the positions out of each other's cache sets.
    const auto spread = [](int64_t bytes) { return RoundUp(bytes, 2 * kCacheLine) + kCacheLine; };
    operands_pitch_ = spread(Tiles(rows) * operand_bytes_);
    sums_pitch_ = spread(Tiles(rows) * sums_bytes_);
    operands_offset_ = paired_ ? paired_->ScratchBytes(Tiles(rows)) : 0;
    // The sums take the place of the staged input.
    return operands_offset_ + positions() * operands_pitch_ +
           std::max(positions() * sums_pitch_, staged.rows * staged.columns * staged_pixel_bytes_);
  }

  void Run(const Job& job) const override {
    const BandRows rows = RowsOf(job.pixels);
    const Target operands{job.scratch + operands_offset_, operands_pitch_};
    const Target sums{operands.data + positions() * operands_pitch_, sums_pitch_};
    const Extent staged = StagedPixels(rows.count);
    Stage(job, rows, {sums.data, staged, staged_pixel_bytes_, args_.zero_point},
          [&](Source from, Target to, int64_t count) {
            CopyPixels(kernels_, from, to, count, input.pixel_bytes);
          });
    WinogradArgs args = args_;
    args.pixels = {rows.count, x_.output};
    args.transformed = operands;
    kernels_.winograd_input(args, {sums.data, staged.columns * staged_pixel_bytes_});

    Multiply(operands, sums, Tiles(rows.count), job.channels, job.scratch);

    const int64_t first = job.channels.begin;
    const int64_t offset = args_.quantized ? first : first * 4;
    Epilogue epilogue = epilogue_;
    if (second.id != kNoTensor) epilogue.residual = job.second.From(job.pixels.begin, offset);
    args.channels = job.channels.size();
    args.transformed = sums;
    kernels_.winograd_output(args, bias_.as<int32_t>() + first, multipliers_.as<float>() + first,
                             epilogue, job.output.To(job.pixels.begin, offset));
  }

 private:
  int64_t positions() const { return WinogradPositions(args_.tile_size); }
  int64_t PositionBytes() const { return table_bytes_ + sums_bytes_ * steps_; }
  int64_t Tiles(int64_t rows) const {
    return CeilDiv(rows, args_.tile_size) * CeilDiv(x_.output, args_.tile_size);
  }
  Extent StagedPixels(int64_t rows) const {
    return {RoundUp(rows, args_.tile_size) + 2, RoundUp(x_.output, args_.tile_size) + 2};
  }

  void PackColumns(const Context& context, const Node& node) {
    std::memset(bias_.data(), 0, bias_.size());
    std::memset(multipliers_.data(), 0, multipliers_.size());
    const std::byte* bias = BiasOf(context, node);
    if (bias != nullptr) std::memcpy(bias_.data(), bias, channels * 4);
    const ProductTypes types(context, node);
    // The bias is added after the transforms, and never includes kRectifiedBias.
    epilogue_.rounding =
        std::max(Rounding::kPlain,
                 ChooseRounding(types, epilogue_.output, 9 * args_.channels, channels, bias));
    for (int64_t i = 0; args_.quantized && i < channels; ++i)
      multipliers_.as<float>()[i] = types.Multiplier(i);
  }

  void Multiply(Target operands, Target sums, int64_t tiles, Interval columns,
                std::byte* scratch) const {
    const int64_t padded_columns = RoundUp(columns.size(), kernels_.vector_bytes / 4);
    GemmArgs args{.arithmetic = args_.quantized ? Arithmetic::kShort : Arithmetic::kFloat,
                  .extent = {tiles, padded_columns},
                  .steps = steps_,
                  .epilogue = {.clamp = BoundsOf({})}};
    for (int64_t position = 0; position < positions(); ++position) {
      const std::byte* packed = packed_.data() + position * PositionBytes();
      args.weights = packed + table_bytes_ + columns.begin * 4 * steps_;
      args.next_weights = position + 1 < positions() ? args.weights + PositionBytes() : nullptr;
      args.input = {operands.data + position * operands.pitch, operand_bytes_};
      args.output = {sums.data + position * sums.pitch, padded_columns * 4};
      if (paired_) {
        // The kernel fetches the next weights, but not their table.
        for (int64_t at = 0; args.next_weights != nullptr && at < table_bytes_; at += kCacheLine) {
          __builtin_prefetch(packed + PositionBytes() + at);
        }
        paired_->Multiply(args, packed, columns.begin, scratch);
      } else {
        kernels_.gemm(args);
      }
    }
  }

  WinogradArgs args_;
  int64_t steps_;
  // Of one tile at one position, or of one pixel.
  int64_t operand_bytes_;
  int64_t staged_pixel_bytes_;
  int64_t sums_bytes_;
  Storage bias_{static_cast<size_t>(sums_bytes_)};
  Storage multipliers_{static_cast<size_t>(sums_bytes_)};
  Epilogue epilogue_;
  std::optional<FastProduct> paired_;
  int64_t table_bytes_ = 0;
  Buffer packed_;
  int64_t operands_offset_ = 0;
  int64_t operands_pitch_ = 0;
  int64_t sums_pitch_ = 0;
};

// The cycles for one image.
double Cycles(const Context& context, const ConvGeometry& geometry, bool quantized, int tile_size) {
  const Kernels& kernels = context.kernels;
  const bool is_direct = tile_size == 0;
  const auto tiles = static_cast<double>(TilesOf(geometry, tile_size));
  const auto positions = static_cast<double>(WinogradPositions(std::max(tile_size, 1)));
  const int64_t operand_bytes = !quantized ? 4 : is_direct ? 1 : 2;
  const double rate = !quantized  ? kernels.float_rate
                      : is_direct ? kernels.byte_rate
                                  : kernels.short_rate;
  const int64_t columns = RoundUp(geometry.output_channels, context.lanes());
  const double weights = positions * static_cast<double>(geometry.input_channels * columns);

  constexpr double kCyclesPerTransformedVector = 3.5;
  const auto vectors = static_cast<double>(
      CeilDiv(geometry.input_channels * operand_bytes + columns * 4, kernels.vector_bytes));
  const double transforms =
      is_direct ? 0 : tiles * positions * vectors * kCyclesPerTransformedVector;
  // Weights come from memory in every run, mostly while the arithmetic goes on.
  constexpr double kBytesPerCycle = 9;
  const double arithmetic =
      tiles * weights / rate * RelativeCost(context, geometry, quantized, tile_size);
  const double fetching = weights * static_cast<double>(operand_bytes) / kBytesPerCycle;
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
  if (context.low_memory || !geometry || !fits(geometry->y) || !fits(geometry->x) ||
      geometry->groups != 1 || geometry->input_channels < kLeastChannels) {
    return nullptr;
  }
  const std::optional<Arithmetic> arithmetic = ArithmeticOf(context.graph, node);
  const bool quantized = arithmetic == Arithmetic::kQuantized;
  if (!quantized && arithmetic != Arithmetic::kFloat) return nullptr;

  const auto cycles = [&](int size) { return Cycles(context, *geometry, quantized, size); };
  const int tile_size =
      std::min({0, quantized ? 4 : 2, 4}, [&](int a, int b) { return cycles(a) < cycles(b); });
  if (tile_size == 0 || (quantized && !WinogradIsExact(context.graph[node.inputs[1]],
                                                       context.type(node.inputs[0])))) {
    return nullptr;
  }
  return std::make_unique<WinogradLayer>(context, node, *geometry, tile_size,
                                         cycles(tile_size) * static_cast<double>(geometry->batch));
}

}  // namespace nnferry::cpu
