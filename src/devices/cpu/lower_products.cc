#include <algorithm>
#include <cstring>

#include "base/integer_math.h"
#include "devices/cpu/context.h"
#include "devices/cpu/lowering.h"
#include "ops/mat_mul.h"
#include "ops/strided.h"
#include "ops/transpose_conv.h"
#include "passes/rewriter.h"

namespace nnferry::cpu {
namespace {

// Emits a walk over `source`, and gives the result `shape`, which has as many elements.
TensorId EmitWalk(Rewriter& rewriter, TensorId source, const StridedRead& read,
                  const Shape& shape) {
  const TensorType type = rewriter.tensor(source).type;
  const TensorId walked = rewriter.Emit(std::make_shared<Walk>(read), {source}, type, read.shape);
  const TensorId result = rewriter.graph().Add({.type = type, .shape = shape});
  rewriter.Emit(ReshapeNode(rewriter.graph(), walked, result, "a reshape"));
  return result;
}

void TransposeLeftOperand(Rewriter& rewriter, Node& node, const MatMul& op) {
  const Shape shape = rewriter.shape(node.inputs[0]);
  StridedRead read{0, shape, shape.Strides()};
  std::swap(read.shape.back(), read.shape[shape.rank() - 2]);
  std::swap(read.strides.back(), read.strides[shape.rank() - 2]);
  node.inputs[0] = EmitWalk(rewriter, node.inputs[0], read, read.shape);
  node.op = std::make_shared<MatMul>(false, op.transpose_b, op.clamp);
}

// With each input channel repeated, the convolution is plain depthwise.
void RepeatChannels(Rewriter& rewriter, Node& node) {
  Shape image = rewriter.shape(node.inputs[0]);
  const Shape filter = rewriter.shape(node.inputs[1]);
  if (filter[3] != 1 || image[3] <= 1 || filter[0] == image[3]) return;
  const StridedRead read{0, {image.elements(), filter[0] / image[3]}, {1, 0}};
  image[3] = filter[0];
  if (image.Validate()) node.inputs[0] = EmitWalk(rewriter, node.inputs[0], read, image);
}

// Along one axis of a transposed convolution, output o = q * stride + phase - pad_before takes
// filter tap phase + j * stride from input q - j. So each phase is an ordinary convolution over q.
struct Phases {
  explicit Phases(const Sweep& sweep)
      : count(sweep.stride), taps(CeilDiv(sweep.taps, sweep.stride)) {
    const int64_t first = std::min(sweep.pad_before / count, taps - 1);
    const int64_t needed = (sweep.input - 1 + sweep.pad_before) / count + 1 - first;
    window.pad_before = taps - 1 - first;
    window.pad_after = std::max<int64_t>(0, needed - (sweep.output - first));
    length = sweep.output - first + window.pad_after;
    crop = sweep.pad_before - first * count;
  }

  // The filter's tap for one of a phase's, which may lie past the filter's end.
  int64_t FilterTap(int64_t phase, int64_t tap) const { return phase + (taps - 1 - tap) * count; }

  int64_t count;
  int64_t taps;
  WindowAxis window;
  int64_t length;  // Of each phase.
  int64_t crop;    // What the interleaved phases have before the output begins.
};

// [phase y, phase x, output channel] by [tap y, tap x, input channel].
Buffer PhaseFilter(const Tensor& filter, const Phases& y, const Phases& x) {
  const Shape& shape = filter.shape.value();
  const int64_t pixel_bytes = shape[3] * filter.type.element_size();
  Storage result(y.count * x.count * shape[0] * y.taps * x.taps * pixel_bytes);
  std::byte* to = result.data();
  for (int64_t column = 0; column < y.count * x.count * shape[0]; ++column) {
    const int64_t channel = column % shape[0];
    const int64_t phase = column / shape[0];
    for (int64_t tap = 0; tap < y.taps * x.taps; ++tap, to += pixel_bytes) {
      const int64_t row = y.FilterTap(phase / x.count, tap / x.taps);
      const int64_t col = x.FilterTap(phase % x.count, tap % x.taps);
      if (row < shape[1] && col < shape[2]) {
        std::memcpy(
            to, filter.data.data() + ((channel * shape[1] + row) * shape[2] + col) * pixel_bytes,
            pixel_bytes);
      } else {
        std::memset(to, filter.type.is_quantized() ? filter.type.zero_point(channel) : 0,
                    pixel_bytes);
      }
    }
  }
  return Buffer(std::move(result));
}

template <typename T>
std::vector<T> Repeated(std::span<const T> values, int64_t times) {
  std::vector<T> result;
  for (int64_t i = 0; i < times; ++i) result.insert(result.end(), values.begin(), values.end());
  return result;
}

TensorId AddPhaseFilter(Graph& graph, TensorId id, const Phases& y, const Phases& x,
                        WeightCache& weights) {
  const Tensor filter = graph[id];
  const Shape& shape = filter.shape.value();
  TensorType type = filter.type;
  Quantization& quantization = type.quantization;
  const std::string layout =
      fmt::format("phases {}x{} of {}", y.count, x.count, WeightsName(filter));
  if (type.is_per_channel()) {
    quantization.scales = Repeated<float>(quantization.scales, y.count * x.count);
    quantization.zero_points = Repeated<int32_t>(quantization.zero_points, y.count * x.count);
  }
  return graph.AddConstant(
      type, {y.count * x.count * shape[0], y.taps, x.taps, shape[3]},
      weights.Get(filter.data, layout, [&] { return PhaseFilter(filter, y, x); }));
}

// One convolution computes every phase as channels, and walks interleave and crop them.
void SplitIntoPhases(Rewriter& rewriter, Node& node, const TransposeConv& op,
                     WeightCache& weights) {
  Graph& graph = rewriter.graph();
  const TensorId bias = node.inputs[2];
  if (!graph[node.inputs[1]].is_constant() || (bias != kNoTensor && !graph[bias].is_constant()) ||
      graph[node.inputs[0]].byte_size() == 0 ||
      // PhaseFilter pads with one byte of a zero point.
      graph[node.inputs[1]].type.element_size() == 2) {
    return;
  }
  const ConvGeometry geometry = op.Geometry(graph.InputsOf(node)).value();
  const Phases y(geometry.y);
  const Phases x(geometry.x);
  const Shape result = rewriter.shape(node.outputs[0]);
  const Shape whole{result[0], y.length * y.count, x.length * x.count, result[3]};
  // Strides far longer than the filter would make it mostly zeros.
  constexpr int64_t kMostGrowth = 4;
  if (y.count * y.taps > kMostGrowth * geometry.y.taps ||
      x.count * x.taps > kMostGrowth * geometry.x.taps || !whole.Validate())
    return;

  const int64_t phases = y.count * x.count;
  std::vector<TensorId> inputs = {node.inputs[0],
                                  AddPhaseFilter(graph, node.inputs[1], y, x, weights), kNoTensor};
  if (bias != kNoTensor) {
    inputs[2] = graph.AddConstant({graph[bias].type.data_type}, {phases * result[3]},
                                  Buffer::CopyOf(Repeated(graph[bias].data.bytes(), phases)));
  }
  const int64_t run = x.count * result[3];
  const TensorId by_phase =
      rewriter.Emit(std::make_shared<Conv>(Window{y.window, x.window}, op.clamp), inputs,
                    graph[node.outputs[0]].type, {result[0], y.length, x.length, y.count * run});
  const StridedRead interleave{0,
                               {result[0] * y.length, y.count, x.length, run},
                               {x.length * y.count * run, run, y.count * run, 1}};
  const Shape strides = whole.Strides();
  node.inputs = {EmitWalk(rewriter, by_phase, interleave, whole)};
  node.op = std::make_shared<Walk>(
      StridedRead{y.crop * strides[1] + x.crop * strides[2], result, strides});
}

}  // namespace

void LowerProducts(Graph& graph, WeightCache& weights) {
  Rewriter::Run(graph, [&](Rewriter& rewriter, Node& node) {
    if (const auto* mat_mul = node.As<MatMul>(); mat_mul != nullptr && mat_mul->transpose_a) {
      TransposeLeftOperand(rewriter, node, *mat_mul);
    } else if (node.As<Conv>() != nullptr) {
      RepeatChannels(rewriter, node);
    } else if (const auto* transposed = node.As<TransposeConv>()) {
      SplitIntoPhases(rewriter, node, *transposed, weights);
    }
  });
}

}  // namespace nnferry::cpu
