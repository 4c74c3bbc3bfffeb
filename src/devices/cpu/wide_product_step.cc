#include "base/integer_math.h"
#include "base/thread_pool.h"
#include "devices/cpu/integer_steps.h"
#include "devices/cpu/short_matrix.h"
#include "devices/cpu/window_layer.h"
#include "ops/mat_mul.h"
#include "ops/product.h"

namespace nnferry::cpu {
namespace {

// This many products of an int16 and an int8 cannot overflow int32.
constexpr int64_t kSafeDepth = 510;
constexpr int64_t kBandPixels = 48;

// Each task copies the windows of a band of pixels into rows, and multiplies those.
class WideProductStep final : public Step {
 public:
  WideProductStep(const Context& context, const Node& node, const ConvGeometry& geometry,
                  Clamp clamp, const Weights& layout)
      : kernels_(context.kernels),
        geometry_(geometry),
        pixels_(geometry.batch * geometry.y.output * geometry.x.output),
        taps_(geometry.y.taps * geometry.x.taps),
        columns_(geometry.output_channels),
        padded_columns_(RoundUp(columns_, context.lanes())),
        row_bytes_(RoundUp(taps_ * geometry.input_channels * 2, 4)) {
    tensors = {node.inputs[0], node.outputs[0]};
    operations = {
        {context.graph, node, geometry.groups == 1 ? "int16 product" : "int16 depthwise"}};
    const Tensor& filter = context.graph[node.inputs[1]];
    if (geometry.groups == 1) {
      matrix_.emplace(context, filter, layout, columns_, taps_ * geometry.input_channels);
      parts_ = CeilDiv(matrix_->steps(), kSafeDepth / 2);
    } else {
      PackDepthwise(context, filter);
    }
    DescribeColumns(context, node, clamp);
    workers = context.ThreadsFor(operations[0].work.multiply_adds / kernels_.short_rate);
    band_ = std::min(kBandPixels, CeilDiv(pixels_, workers));
    sums_at_ = RoundUp(band_ * row_bytes_, kCacheLine);
    scratch_bytes = sums_at_ + 4 * (matrix_ ? band_ * parts_ * matrix_->panel_columns()
                                            : band_ * padded_columns_);
  }

  Status Run(const Frame& frame) const override {
    ParallelFor(workers, CeilDiv(pixels_, band_), [&](int64_t task, int worker) {
      const Interval band{task * band_, std::min(pixels_, (task + 1) * band_)};
      std::byte* scratch = frame.Scratch(worker);
      const Source rows = Windows(frame.Data(tensors[0]), band, scratch);
      const Target output{frame.Data(tensors[1]) + band.begin * columns_ * 2, columns_ * 2};
      matrix_ ? Multiply(rows, band.size(), scratch + sums_at_, output)
              : Filter(rows, band.size(), scratch + sums_at_, output);
    });
    return {};
  }

 private:
  void PackDepthwise(const Context& context, const Tensor& filter) {
    const std::string name = fmt::format("wide taps {}x{}", taps_, columns_);
    taps_by_column_ = context.weights.Get(filter.data, name, [&] {
      std::vector<int32_t> packed(taps_ * padded_columns_);
      for (int64_t i = 0; i < taps_ * columns_; ++i) {
        packed[i % taps_ * padded_columns_ + i / taps_] = int32_t{filter.data.as<int8_t>()[i]};
      }
      return Buffer::CopyOf(packed);
    });
  }

  void DescribeColumns(const Context& context, const Node& node, Clamp clamp) {
    const std::vector<Input> inputs = context.graph.InputsOf(node);
    const TensorType& output = context.type(node.outputs[0]);
    bias_.resize(padded_columns_);
    multipliers_.resize(padded_columns_);
    for (int64_t i = 0; i < columns_; ++i) {
      bias_[i] = static_cast<double>(IntegerBias(inputs[2], i));
      multipliers_[i] =
          ProductMultiplier(inputs[0].type->scale(), inputs[1].type->scale(i), output.scale());
    }
    const Quantizer quantizer(output, clamp);
    limits_ = {quantizer.inverse_scale, quantizer.zero_point, quantizer.min, quantizer.max};
  }

  Source Windows(const std::byte* image, Interval band, std::byte* rows) const {
    const Sweep& y = geometry_.y;
    const Sweep& x = geometry_.x;
    const int64_t bytes = geometry_.input_channels * 2;
    const auto is_plain = [](const Sweep& s) { return s.stride == 1 && s.input == s.output; };
    if (row_bytes_ == bytes && taps_ == 1 && is_plain(y) && is_plain(x)) {
      return {image + band.begin * bytes, bytes};
    }
    for (int64_t pixel = band.begin; pixel < band.end; ++pixel) {
      std::byte* to = rows + (pixel - band.begin) * row_bytes_;
      const int64_t line = pixel / x.output;
      const int64_t column = pixel % x.output;
      const Sweep::Taps down = y.Inside(line % y.output);
      const Sweep::Taps across = x.Inside(column);
      const int64_t inside = across.last - across.first;
      if (inside <= 0 || (down.last - down.first) * inside * bytes != row_bytes_) {
        std::memset(to, 0, row_bytes_);
      }
      const int64_t run = x.dilation == 1 ? inside : 1;
      for (int64_t i = down.first; i < down.last; ++i) {
        const int64_t row = line / y.output * y.input + y.Source(line % y.output, i);
        for (int64_t j = across.first; j < across.last; j += run) {
          std::memcpy(to + (i * x.taps + j) * bytes,
                      image + (row * x.input + x.Source(column, j)) * bytes, run * bytes);
        }
      }
    }
    return {rows, row_bytes_};
  }

  void Multiply(Source rows, int64_t count, std::byte* sums, Target output) const {
    const int64_t panel = matrix_->panel_columns();
    for (int64_t column = 0; column < columns_; column += panel) {
      for (int64_t part = 0; part < parts_; ++part) {
        const Interval steps{matrix_->steps() * part / parts_,
                             matrix_->steps() * (part + 1) / parts_};
        matrix_->Multiply(rows, count, column, steps,
                          {sums + part * panel * 4, parts_ * panel * 4});
      }
      kernels_.requantize_wide(
          {{sums, panel * 4}, parts_, &bias_[column], &multipliers_[column], limits_},
          {output.data + column * 2, output.pitch}, {count, std::min(panel, columns_ - column)});
    }
  }

  void Filter(Source rows, int64_t count, std::byte* sums, Target output) const {
    const int64_t pitch = padded_columns_ * 4;
    for (int64_t row = 0; row < count; ++row) {
      kernels_.wide_depthwise({rows.data + row * rows.pitch, columns_ * 2},
                              {taps_by_column_.data(), pitch}, {taps_, columns_},
                              reinterpret_cast<int32_t*>(sums + row * pitch));
    }
    kernels_.requantize_wide({{sums, pitch}, 1, bias_.data(), multipliers_.data(), limits_}, output,
                             {count, columns_});
  }

  const Kernels& kernels_;
  ConvGeometry geometry_;
  int64_t pixels_;
  int64_t taps_;
  int64_t columns_;
  int64_t padded_columns_;
  int64_t row_bytes_;
  std::optional<ShortMatrix> matrix_;
  Buffer taps_by_column_;  // In its place, for a depthwise filter.
  int64_t parts_ = 1;
  int64_t band_ = 1;
  int64_t sums_at_ = 0;
  std::vector<double> bias_;
  std::vector<float> multipliers_;
  ByteOutput limits_{};
};

// LiteRT's form, with biases so small that doubles hold each sum exactly.
bool HasKernelTypes(const Graph& graph, const Node& node) {
  const auto is_symmetric = [&](TensorId id, DataType type) {
    return graph[id].type.data_type == type &&
           std::ranges::all_of(graph[id].type.quantization.zero_points, std::logical_not());
  };
  if (!is_symmetric(node.inputs[0], DataType::kInt16) ||
      !is_symmetric(node.inputs[1], DataType::kInt8) || !graph[node.inputs[1]].is_constant() ||
      graph[node.outputs[0]].type.data_type != DataType::kInt16) {
    return false;
  }
  const Input bias = graph.InputsOf(node)[2];
  if (!bias.present()) return true;
  if (bias.data == nullptr) return false;
  constexpr int64_t kLargest = int64_t{1} << 50;
  for (int64_t i = 0; i < bias.shape.elements(); ++i) {
    if (IntegerBias(bias, i) > kLargest || IntegerBias(bias, i) < -kLargest) return false;
  }
  return true;
}

}  // namespace

std::unique_ptr<Step> MakeWideProductStep(const Context& context, const Node& node) {
  const auto* conv = node.As<Conv>();
  const auto* mat_mul = node.As<MatMul>();
  if ((conv == nullptr && mat_mul == nullptr) || !HasKernelTypes(context.graph, node))
    return nullptr;
  const Tensor& filter = context.graph[node.inputs[1]];
  if (mat_mul != nullptr) {
    const std::optional<Weights> layout = MatrixOf(context, node, *mat_mul);
    if (!layout) return nullptr;
    const Shape result = context.shape(node.outputs[0]);
    const ConvGeometry rows{.batch = PixelsOf(result),
                            .input_channels = context.shape(node.inputs[0]).back(),
                            .output_channels = result.back()};
    return std::make_unique<WideProductStep>(context, node, rows, mat_mul->clamp, *layout);
  }
  const std::optional<ConvGeometry> geometry = KernelConvGeometry(context, node);
  if (!geometry) return nullptr;
  const int64_t depth = filter.shape->Product(1, 4);
  const bool is_depthwise = geometry->groups == geometry->input_channels &&
                            geometry->groups == geometry->output_channels && depth <= kSafeDepth;
  if (geometry->groups != 1 && !is_depthwise) return nullptr;
  return std::make_unique<WideProductStep>(context, node, *geometry, conv->clamp,
                                           Weights{filter.data.data(), depth, 1});
}

}  // namespace nnferry::cpu
