#include "devices/cpu/product.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "base/integer_math.h"
#include "ops/binary.h"
#include "ops/unary.h"

namespace nnferry::cpu {

std::optional<Arithmetic> ArithmeticOf(const Graph& graph, const Node& node) {
  if (!AreKernelTyped(graph, {node.inputs[0], node.outputs[0]})) return std::nullopt;
  if (!graph[node.inputs[0]].type.is_float32()) return Arithmetic::kQuantized;
  return graph[node.inputs[1]].type.is_float32() ? Arithmetic::kFloat : Arithmetic::kDynamicRange;
}

Epilogue EpilogueOf(const TensorType& output, Clamp clamp) {
  return {.clamp = BoundsOf(clamp), .output = ByteOutputOf(output, clamp)};
}

const std::byte* BiasOf(const Context& context, const Node& node) {
  return node.inputs[2] == kNoTensor ? nullptr : context.graph[node.inputs[2]].data.data();
}

Rounding ChooseRounding(const ProductTypes& types, const ByteOutput& output, int64_t depth,
                        int64_t channels, const std::byte* bias) {
  if (!types.output.is_quantized()) return Rounding::kPlain;
  bool is_rectified = output.zero_point == 0 && output.min == 0 && output.max == 255;
  const double reach = static_cast<double>(depth) * 255 * 255;
  for (int64_t channel = 0; channel < channels; ++channel) {
    const double start = bias != nullptr ? reinterpret_cast<const int32_t*>(bias)[channel] : 0;
    const float multiplier = types.Multiplier(channel);
    if (!((reach + std::abs(start)) * multiplier < 0x1p30)) return Rounding::kSaturated;
    is_rectified =
        is_rectified && start + reach <= 0x1p23 && start - reach >= -0x1p30 && multiplier < 128;
  }
  return is_rectified ? Rounding::kRectified : Rounding::kPlain;
}

bool AbsorbIntoEpilogue(const Context& context, const Node& node, bool allow_residual, Layer& layer,
                        Epilogue& epilogue) {
  const TensorId result = node.outputs[0];
  if (!context.type(layer.output.id).is_float32() || layer.second.id != kNoTensor) return false;
  const auto* unary = node.As<Unary>();
  const auto* binary = node.As<Binary>();
  if (unary != nullptr && unary->kind == Unary::Kind::kHardSwish && unary->clamp == Clamp{} &&
      !epilogue.hard_swish && context.type(result).is_float32()) {
    epilogue.hard_swish = true;
    layer.operation.kernel += ", hard swish";
  } else if (allow_residual && binary != nullptr && binary->kind == Binary::Kind::kAdd) {
    const TensorId other = node.inputs[node.inputs[0] == layer.output.id ? 1 : 0];
    const int64_t bytes = context.graph[layer.output.id].byte_size();
    if (!AreKernelTyped(context.graph, {layer.output.id, other, result}) ||
        context.graph[other].byte_size() != bytes || context.graph[result].byte_size() != bytes) {
      return false;
    }
    layer.second = {other, layer.output.pixel_bytes, true};
    layer.operation.kernel += ", add";
    epilogue.residual_clamp = BoundsOf(binary->clamp);
  } else {
    return false;
  }
  layer.output.id = result;
  return true;
}

std::optional<Weights> MatrixOf(const Context& context, const Node& node, const MatMul& op) {
  const Tensor& matrix = context.graph[node.inputs[1]];
  const int64_t depth = context.shape(node.inputs[0]).back();
  const int64_t columns = context.shape(node.outputs[0]).back();
  if (op.transpose_a || !matrix.is_constant() || matrix.shape->elements() != depth * columns ||
      (node.inputs[2] != kNoTensor && !context.graph[node.inputs[2]].is_constant())) {
    return std::nullopt;
  }
  return op.transpose_b ? Weights{matrix.data.data(), depth, 1}
                        : Weights{matrix.data.data(), 1, columns};
}

Product::Product(const Context& context, const Node& node, int64_t columns, int64_t segments,
                 int64_t length)
    : kernels_(context.kernels),
      arithmetic_(ArithmeticOf(context.graph, node).value()),
      types_(context, node),
      columns_(columns),
      padded_columns_(RoundUp(columns, context.lanes())),
      segments_(segments),
      length_(length),
      steps_(CeilDiv(length * types_.weights.element_size(), 4)) {
  const std::vector<int32_t>& zero_points = types_.weights.quantization.zero_points;
  zero_points_differ_ =
      std::ranges::adjacent_find(zero_points, std::not_equal_to()) != zero_points.end();
}

double Product::CyclesPerRow() const {
  const double rate =
      arithmetic_ == Arithmetic::kFloat ? kernels_.float_rate : kernels_.byte_rate / 4;
  // The epilogue costs about as much as four steps.
  return static_cast<double>((segments_ * steps_ + 4) * padded_columns_) / rate;
}

std::string Product::LayoutName() const {
  return fmt::format("panels of {} {}x{}x{}", NameOf(types_.weights.data_type), columns_, segments_,
                     length_);
}

int32_t Product::WeightZeroPoint(int64_t channel) const {
  return types_.weights.zero_point(channel) -
         (types_.weights.data_type == DataType::kUint8 ? 128 : 0);
}

void Product::PackWeights(const Weights& weights, std::byte* packed) const {
  auto* sums = reinterpret_cast<int32_t*>(packed + panel_bytes());
  for (int64_t first = 0; first < columns_; first += panel_columns()) {
    const int64_t columns = std::min(panel_columns(), columns_ - first);
    const int64_t pitch = std::min(panel_columns(), padded_columns_ - first) * 4;
    const int64_t bytes = segments_ * steps_ * pitch;
    // uint8 weights are about to lose 128, and the padding with them.
    const int padding = types_.weights.data_type == DataType::kUint8 ? 128 : 0;
    if (columns * 4 != pitch || length_ * types_.weights.element_size() % 4 != 0) {
      std::memset(packed, padding, bytes);
    }
    PackPanel({weights.data + first * weights.column_stride * types_.weights.element_size(),
               weights.column_stride, weights.depth_stride},
              columns, packed, pitch);
    if (arithmetic_ != Arithmetic::kFloat) FinishBytePanel(columns, packed, pitch, sums + first);
    packed += bytes;
  }
}

void Product::PackPanel(const Weights& weights, int64_t columns, std::byte* panel,
                        int64_t pitch) const {
  const int64_t size = types_.weights.element_size();
  const auto [data, column_stride, depth_stride] = weights;
  if (depth_stride == 1 && length_ * size % 4 == 0) {
    kernels_.transpose(4, {data, column_stride * size}, {panel, pitch},
                       {columns, segments_ * steps_});
  } else if (size == 4) {
    kernels_.copy({data, depth_stride * size}, nullptr, {panel, pitch},
                  {segments_ * steps_, columns * 4});
  } else {
    for (int64_t segment = 0; segment < segments_; ++segment) {
      for (int64_t i = 0; i < length_; ++i) {
        const std::byte* from = data + (segment * length_ + i) * depth_stride;
        std::byte* to = panel + (segment * steps_ + i / 4) * pitch + i % 4;
        for (int64_t column = 0; column < columns; ++column)
          to[column * 4] = from[column * column_stride];
      }
    }
  }
}

// Makes the weights signed, and sums each column.
void Product::FinishBytePanel(int64_t columns, std::byte* panel, int64_t pitch,
                              int32_t* sums) const {
  const int64_t steps = segments_ * steps_;
  if (types_.weights.data_type == DataType::kUint8) {
    kernels_.lookup(nullptr, {panel, 0}, {panel, 0}, {1, steps * pitch});
  }
  constexpr int64_t kWidestPanel = 256;
  uint32_t by_byte[kWidestPanel] = {};
  for (int64_t step = 0; step < steps; ++step) {
    const auto* weights = reinterpret_cast<const int8_t*>(panel + step * pitch);
    for (int64_t i = 0; i < pitch; ++i) by_byte[i] += weights[i];
  }
  for (int64_t column = 0; column < columns; ++column) {
    const uint32_t* four = by_byte + column * 4;
    sums[column] = static_cast<int32_t>(four[0] + four[1] + four[2] + four[3]);
  }
}

// With inputs a and weights w, the kernels give D = sum((a - offset) * w), and
//   sum((a - za) * (w - zw)) = D + (offset - za) * sum(w) + depth * za * zw - zw * sum(a).
// The last term varies by row. So does za in a dynamic-range product, where zw is zero.
void Product::PackColumns(const std::byte* packed, const std::byte* bias, int64_t first_channel,
                          Rounding rounding, std::byte* columns) const {
  std::memset(columns, 0, column_bytes());
  if (bias != nullptr) std::memcpy(columns, bias + first_channel * 4, columns_ * 4);
  if (arithmetic_ == Arithmetic::kFloat) return;

  const auto* sums = reinterpret_cast<const int32_t*>(packed + panel_bytes());
  auto* biases = reinterpret_cast<int32_t*>(columns);
  auto* scales = reinterpret_cast<float*>(columns) + padded_columns_;
  int32_t* terms = biases + 2 * padded_columns_;
  for (int64_t i = 0; i < columns_; ++i) {
    if (arithmetic_ == Arithmetic::kDynamicRange) {
      scales[i] = types_.weights.scale(first_channel + i);
      terms[i] = sums[i];
      continue;
    }
    const int64_t input_zero = types_.input.zero_point();
    const int32_t weight_zero = WeightZeroPoint(first_channel + i);
    scales[i] = types_.Multiplier(first_channel + i);
    terms[i] = -weight_zero;
    biases[i] = static_cast<int32_t>(biases[i] + (kernels_.input_offset - input_zero) * sums[i] +
                                     depth() * input_zero * weight_zero + BiasFor(rounding));
  }
}

void Product::Describe(const std::byte* packed, const std::byte* columns, Interval range,
                       GemmArgs& args) const {
  const auto* arrays = reinterpret_cast<const int32_t*>(columns) + range.begin;
  const bool has_terms = arithmetic_ == Arithmetic::kDynamicRange || zero_points_differ_;
  args.arithmetic = arithmetic_;
  args.extent.columns = range.size();
  args.segments = segments_;
  args.steps = steps_;
  args.weights = packed + range.begin * segments_ * steps_ * 4;
  args.bias = arrays;
  args.column_scales = reinterpret_cast<const float*>(arrays + padded_columns_);
  args.column_terms = has_terms ? arrays + 2 * padded_columns_ : nullptr;
}

void Product::AddRowTerms(GemmArgs& args, int32_t* terms) const {
  if (arithmetic_ != Arithmetic::kQuantized) return;
  const int32_t factor = zero_points_differ_ ? 1 : -WeightZeroPoint(0);
  if (factor == 0) return;
  kernels_.row_sums(args, length_, factor, terms);
  args.row_terms = terms;
}

}  // namespace nnferry::cpu
