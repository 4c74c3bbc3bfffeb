#include <algorithm>

#include "base/integer_math.h"
#include "devices/cpu/fast_product.h"
#include "devices/cpu/product.h"
#include "devices/cpu/window_layer.h"
#include "ops/mat_mul.h"

namespace nnferry::cpu {
namespace {

// Writes the Bounds of each image of a float32 tensor.
class RangeStep final : public Step {
 public:
  RangeStep(const Context& context, TensorId images, TensorId bounds)
      : kernels_(context.kernels), shape_(context.shape(images)) {
    tensors = {images, bounds};
  }

  Status Run(const Frame& frame) const override {
    const int64_t size = shape_.Product(1, 4);
    kernels_.range({frame.Data(tensors[0]), size * 4}, {shape_[0], size},
                   reinterpret_cast<Bounds*>(frame.Data(tensors[1])));
    return {};
  }

 private:
  const Kernels& kernels_;
  Shape shape_;
};

bool IsSinglePixel(const Sweep& sweep) {
  return sweep.input == 1 && sweep.Span(sweep.output) == 1 && sweep.pad_before == 0;
}

// How many of a filter's taps read one unbroken stretch of the input.
int64_t UnbrokenTaps(const ConvGeometry& geometry) {
  const Sweep& sweep = IsSinglePixel(geometry.x) ? geometry.y : geometry.x;
  return geometry.groups == 1 && sweep.dilation == 1 ? sweep.taps : 1;
}

// A convolution as a matrix product whose rows are output pixels. A row's input is read where it
// lies, as one segment for each filter row or tap. Only padding, and quantising for a dynamic-range
// product, call for a copy of the band's input.
class ConvLayer final : public WindowLayer {
 public:
  ConvLayer(const Context& context, const Node& node, const ConvGeometry& geometry, Clamp clamp,
            const Weights& filter)
      : WindowLayer(context, node, "product", geometry.y, geometry.x, true),
        groups_(geometry.groups),
        input_channels_(geometry.input_channels),
        group_channels_(input_channels_ / groups_),
        group_columns_(channels / groups_),
        taps_per_segment_(UnbrokenTaps(geometry)),
        product_(context, node, group_columns_, y_.taps * x_.taps / taps_per_segment_,
                 group_channels_ * taps_per_segment_),
        is_dynamic_(product_.arithmetic() == Arithmetic::kDynamicRange),
        element_bytes_(context.type(node.inputs[1]).element_size()),
        result_bytes_(context.type(node.outputs[0]).element_size()),
        fill_(ByteInputOf(context.type(node.inputs[0])).zero_point),
        args_{.epilogue = EpilogueOf(context.type(node.outputs[0]), clamp)} {
    if (is_dynamic_ && node.As<Conv>() != nullptr) MeasureImagesFirst(context, geometry.batch);
    ChooseAddressing();
    Pack(context, node, filter);
    if (fast_) operation.kernel.insert(0, fast_->Prefix(packed_.data()));
    if (is_staged_) operation.kernel.insert(0, is_dynamic_ ? "quantise, " : "pad, ");

    cycles = product_.CyclesPerRow() * static_cast<double>(pixels * groups_);
    if (groups_ == 1) channel_block = product_.panel_columns();
    // Small weights stay in L1 beside a small band. Large ones should be read as seldom as can be.
    const int64_t band_bytes =
        std::clamp<int64_t>(4 * weight_bytes, 24 << 10, context.l2_bytes / 2);
    const int64_t written = weight_bytes > context.l2_bytes / 2 ? 0 : output.pixel_bytes;
    band_pixels = std::max<int64_t>(
        48, band_bytes /
                (input.pixel_bytes * std::min(y_.stride, y_.input) * std::min(x_.stride, x_.input) +
                 written));
  }

  bool Absorb(const Context& context, const Node& node) override {
    return AbsorbIntoEpilogue(context, node, true, *this, args_.epilogue);
  }

  int64_t Prepare(int64_t band) override {
    terms_bytes_ = RoundUp(band * 4, kCacheLine);
    staging_offset_ = fast_ ? fast_->ScratchBytes(band) : 2 * terms_bytes_;
    int64_t staged_pixels = band;
    if (!is_pointwise_) {
      staged_pixels = y_.Span(band / x_.output) * source_width_;
      for (int64_t pixel = 0; pixel < band; ++pixel) {
        row_offsets_.push_back(
            Offset(pixel / x_.output * y_.stride, pixel % x_.output * x_.stride));
      }
    }
    args_.row_offsets = is_pointwise_ ? nullptr : row_offsets_.data();
    if (segment_offsets_.size() > 1) args_.segment_offsets = segment_offsets_.data();
    // A segment's last step may read three bytes too far, which meet zero weights.
    return staging_offset_ +
           (is_staged_ ? staged_pixels * input_channels_ * element_bytes_ + 3 : 0);
  }

  void Run(const Job& job) const override {
    auto* terms = reinterpret_cast<int32_t*>(job.scratch);
    GemmArgs args = args_;
    args.extent.rows = job.pixels.size();
    const Source source = is_dynamic_ ? Quantize(job, args) : Locate(job);
    const Interval columns = groups_ == 1 ? job.channels : Interval{0, group_columns_};
    for (int64_t group = 0; group < groups_; ++group) {
      if (groups_ > 1 || columns.size() < channels)
        product_.Describe(panels_ + group * product_.packed_bytes(),
                          columns_.data() + group * product_.column_bytes(), columns, args);
      const int64_t offset = (group * group_columns_ + columns.begin) * result_bytes_;
      args.input = {source.data + group * group_channels_ * element_bytes_, source.pitch};
      args.output = job.output.To(job.pixels.begin, offset);
      if (second.id != kNoTensor)
        args.epilogue.residual = job.second.From(job.pixels.begin, offset);
      if (fast_) return fast_->Multiply(args, packed_.data(), columns.begin, job.scratch);
      product_.AddRowTerms(args, terms);
      kernels_.gemm(args);
    }
  }

 private:
  void MeasureImagesFirst(const Context& context, int64_t images) {
    const TensorId bounds = context.graph.Add({.shape = Shape{images, 2}});
    whole_inputs = {bounds};
    prologue = std::make_unique<RangeStep>(context, input.id, bounds);
    prologue->operations = {operation};
    prologue->operations[0].kernel = "range";
    prologue->operations[0].work = {.bytes =
                                        static_cast<double>(context.graph[input.id].byte_size())};
  }

  void ChooseAddressing() {
    const auto is_padded = [](const Sweep& sweep) {
      return sweep.pad_before > 0 || sweep.PadAfter() > 0;
    };
    const bool padded = is_padded(y_) || is_padded(x_);
    const int64_t segment_bytes = group_channels_ * taps_per_segment_ * element_bytes_;
    is_pointwise_ = !padded && std::max({y_.taps, x_.taps, y_.stride, x_.stride}) == 1 && !prologue;
    is_staged_ = padded || is_dynamic_ || segment_bytes % 4 != 0;
    if (is_pointwise_) {
      image_pixels = 0;
      row_pixels = 1;
    }
    input.takes_pitch = (is_pointwise_ || is_staged_) && !prologue;
    source_width_ = is_staged_ ? x_.Span(x_.output) : x_.input;
    for (int64_t tap = 0; tap < y_.taps * x_.taps; tap += taps_per_segment_) {
      segment_offsets_.push_back(Offset(tap / x_.taps * y_.dilation, tap % x_.taps * x_.dilation));
    }
  }

  int32_t Offset(int64_t y, int64_t x) const {
    return static_cast<int32_t>((y * source_width_ + x) * input_channels_ * element_bytes_);
  }

  void Pack(const Context& context, const Node& node, const Weights& filter) {
    const FastProduct::Size size{pixels, std::ssize(segment_offsets_), product_.steps(), channels};
    Arithmetic arithmetic = product_.arithmetic();
    if (arithmetic == Arithmetic::kFloat && groups_ == 1)
      arithmetic = FastProduct::ChooseForFloats(context, size);
    if (arithmetic != product_.arithmetic()) fast_.emplace(context, arithmetic, size);

    const std::string layout = fmt::format("{} {} {} {}", product_.LayoutName(), groups_,
                                           filter.depth_stride, static_cast<int>(arithmetic));
    const int64_t table_bytes = fast_ ? fast_->table_bytes() : 0;
    packed_ = context.weights.Get(context.graph[node.inputs[1]].data, layout, [&] {
      Storage packed(fast_ ? fast_->packed_bytes() : groups_ * product_.packed_bytes());
      for (int64_t group = 0; group < groups_; ++group) {
        Weights part = filter;
        part.data += group * group_columns_ * filter.column_stride * element_bytes_;
        product_.PackWeights(part, packed.data() + table_bytes + group * product_.packed_bytes());
      }
      if (fast_) fast_->Rewrite(packed.data());
      return Buffer(std::move(packed));
    });
    panels_ = packed_.data() + table_bytes;
    weight_bytes = static_cast<int64_t>(packed_.size());

    const std::byte* bias = BiasOf(context, node);
    Epilogue& epilogue = args_.epilogue;
    epilogue.rounding =
        ChooseRounding(product_.types(), epilogue.output, product_.depth(), channels, bias);
    columns_ = Storage(groups_ * product_.column_bytes());
    for (int64_t group = 0; group < groups_; ++group) {
      product_.PackColumns(panels_ + group * product_.packed_bytes(), bias, group * group_columns_,
                           epilogue.rounding, columns_.data() + group * product_.column_bytes());
    }
    product_.Describe(panels_, columns_.data(), {0, group_columns_}, args_);
  }

  Target Staging(const Job& job) const {
    return {job.scratch + staging_offset_, input_channels_ * element_bytes_};
  }

  Source StageWindow(const Job& job, int fill,
                     FunctionRef<void(Source, Target, int64_t)> copy) const {
    const BandRows rows = RowsOf(job.pixels);
    const Target staged = Staging(job);
    Stage(job, rows, {staged.data, {y_.Span(rows.count), source_width_}, staged.pitch, fill}, copy);
    return {staged.data, staged.pitch};
  }

  // Where the band's first row reads its input.
  Source Locate(const Job& job) const {
    if (!is_staged_) return job.input.From(InputPixels(job.pixels).begin);
    const auto copy = [&](Source from, Target to, int64_t count) {
      CopyPixels(kernels_, from, to, count, input.pixel_bytes);
    };
    if (!is_pointwise_) return StageWindow(job, fill_, copy);
    const Target staged = Staging(job);
    copy(job.input.From(job.pixels.begin), staged, job.pixels.size());
    return {staged.data, staged.pitch};
  }

  // Likewise for a dynamic-range product, where each image, or each row of a MatMul, has its own
  // range.
  Source Quantize(const Job& job, GemmArgs& args) const {
    auto* terms = reinterpret_cast<int32_t*>(job.scratch);
    auto* scales = reinterpret_cast<float*>(job.scratch + terms_bytes_);
    args.row_terms = terms;
    args.row_scales = scales;
    const auto adopt = [&](Bounds bounds, int64_t first, int64_t count) {
      const DynamicRange range(bounds.min, bounds.max);
      std::fill_n(terms + first, count, kernels_.input_offset - range.zero_point);
      std::fill_n(scales + first, count, range.scale);
      return ByteOutput{range.inverse_scale, range.zero_point, 0, 255};
    };
    if (!is_pointwise_) {
      const auto* bounds = reinterpret_cast<const Bounds*>(job.frame.Data(whole_inputs[0]));
      const ByteOutput bytes = adopt(bounds[RowsOf(job.pixels).image], 0, job.pixels.size());
      return StageWindow(job, bytes.zero_point, [&](Source from, Target to, int64_t count) {
        kernels_.quantize(bytes, from, to, {1, count * input_channels_});
      });
    }
    const Target staged = Staging(job);
    // A few rows at a time, so that their reductions and divisions overlap.
    constexpr int64_t kBlock = 8;
    for (int64_t first = 0; first < job.pixels.size(); first += kBlock) {
      const int64_t count = std::min(kBlock, job.pixels.size() - first);
      Bounds bounds[kBlock];
      ByteOutput bytes[kBlock];
      kernels_.range(job.input.From(job.pixels.begin + first), {count, input_channels_}, bounds);
      for (int64_t i = 0; i < count; ++i) bytes[i] = adopt(bounds[i], first + i, 1);
      for (int64_t i = 0; i < count; ++i) {
        kernels_.quantize(bytes[i], job.input.From(job.pixels.begin + first + i),
                          {staged.data + (first + i) * staged.pitch, 0}, {1, input_channels_});
      }
    }
    return {staged.data, staged.pitch};
  }

  int64_t groups_;
  int64_t input_channels_;
  int64_t group_channels_;
  int64_t group_columns_;
  int64_t taps_per_segment_;
  Product product_;
  bool is_dynamic_;
  int64_t element_bytes_;  // Of what the kernel multiplies.
  int64_t result_bytes_;
  int fill_;
  GemmArgs args_;  // What all jobs share.

  bool is_pointwise_ = false;
  bool is_staged_ = false;
  int64_t source_width_ = 0;  // Pixels in a row of the input, or of its staged copy.
  std::vector<int32_t> segment_offsets_;
  std::vector<int32_t> row_offsets_;
  int64_t terms_bytes_ = 0;
  int64_t staging_offset_ = 0;
  std::optional<FastProduct> fast_;
  Buffer packed_;
  const std::byte* panels_ = nullptr;
  Storage columns_;
};

// A product with one constant matrix is a convolution over images of one pixel.
std::unique_ptr<Layer> MakeFullyConnected(const Context& context, const Node& node,
                                          const MatMul& op) {
  const std::optional<Weights> weights = MatrixOf(context, node, op);
  if (!weights) return nullptr;
  const int64_t depth = context.shape(node.inputs[0]).back();
  return std::make_unique<ConvLayer>(context, node, ConvGeometry{.input_channels = depth}, op.clamp,
                                     *weights);
}

}  // namespace

std::unique_ptr<Layer> MakeConvLayer(const Context& context, const Node& node) {
  const auto* mat_mul = node.As<MatMul>();
  std::optional<ConvGeometry> geometry = KernelConvGeometry(context, node);
  if ((mat_mul == nullptr && !geometry) || !ArithmeticOf(context.graph, node)) return nullptr;
  if (mat_mul != nullptr) return MakeFullyConnected(context, node, *mat_mul);
  // A single row, as audio models have, is the same bytes as a column, which bands can divide.
  if (IsSinglePixel(geometry->y)) std::swap(geometry->y, geometry->x);
  const Tensor& filter = context.graph[node.inputs[1]];
  return std::make_unique<ConvLayer>(context, node, *geometry, node.As<Conv>()->clamp,
                                     Weights{filter.data.data(), filter.shape->Product(1, 4), 1});
}

}  // namespace nnferry::cpu
