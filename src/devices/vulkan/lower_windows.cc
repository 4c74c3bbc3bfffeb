#include <bit>

#include "base/integer_math.h"
#include "devices/vulkan/lowering.h"
#include "ops/conv.h"
#include "ops/pool.h"
#include "ops/resize.h"

namespace nnferry::vulkan {
namespace {

Result<Dispatch> OverWindows(Lowering& lowering, const Node& node, const Shader& shader,
                             const ConvGeometry& geometry, Clamp clamp, int pixels) {
  const TensorType& input = lowering.type(node.inputs[0]);
  const TensorType& output = lowering.type(node.outputs[0]);
  const int64_t channels = geometry.output_channels;
  const int64_t blocks = CeilDiv(geometry.x.output, pixels);
  Dispatch dispatch(shader);
  dispatch.SetOwn(WindowParameters{.y = NNF_TRY(SlideOf(geometry.y)),
                                   .x = NNF_TRY(SlideOf(geometry.x)),
                                   .blocks = AxisOf(blocks),
                                   .quads = AxisOf(CeilDiv(channels, 4)),
                                   .multiplier = AxisOf(channels / geometry.input_channels),
                                   .channels = static_cast<int>(channels),
                                   .input_channels = static_cast<int>(geometry.input_channels),
                                   .zero_point = ZeroPointOf(input),
                                   .input_scale = input.is_quantized() ? input.scale() : 1,
                                   .output_scale = output.is_quantized() ? output.scale() : 1});
  const bool is_wide = channels % 4 == 0;
  dispatch.constants[kWideId] = is_wide;
  dispatch.constants[kAccessId] =
      is_wide && channels == geometry.input_channels ? kQuadAccess : kEachAccess;
  dispatch.constants[kDomainId] = DomainOf(input);
  dispatch.constants[kPixelsId] = pixels;
  dispatch.common.rounding = RoundingOf(output, clamp);
  lowering.Read(dispatch, 0, lowering.BlockOf(node.inputs[0]));
  lowering.Spread(dispatch, geometry.batch * geometry.y.output * blocks * CeilDiv(channels, 4));
  return dispatch;
}

// Neighbouring pixels share loads of both operands, but make fewer threads.
int PixelsForEachThread(const Hardware& hardware, const ConvGeometry& geometry) {
  const Sweep& x = geometry.x;
  constexpr int64_t kMostTaps = 7;
  if (x.dilation != 1 || x.stride > 2 || x.taps > kMostTaps || geometry.output_channels % 4 != 0) {
    return 1;
  }
  const int64_t quads =
      geometry.batch * geometry.y.output * x.output * geometry.output_channels / 4;
  int pixels = hardware.most_sums > 16 || x.Span(4) <= 6 ? 4 : 2;
  while (pixels > 1 && (pixels > x.output || quads < pixels * hardware.threads_to_fill())) {
    pixels /= 2;
  }
  return pixels;
}

}  // namespace

Status LowerDepthwise(Lowering& lowering, const Node& node, const ConvGeometry& geometry,
                      Clamp clamp) {
  const int64_t channels = geometry.output_channels;
  const int64_t taps = geometry.y.taps * geometry.x.taps;
  const BlockId filter = lowering.BlockOf(node.inputs[1]);
  const BlockId by_tap = NNF_TRY(lowering.AddBlock(taps * channels, lowering.FormatOf(filter)));
  Dispatch transpose = lowering.Walking(filter, {0, {taps, channels}, {1, taps}});
  transpose.prepares = true;
  lowering.Write(transpose, by_tap);
  NNF_TRY(lowering.Add(std::move(transpose)));

  const int pixels = PixelsForEachThread(lowering.hardware(), geometry);
  Dispatch dispatch =
      NNF_TRY(OverWindows(lowering, node, kDepthwiseShader, geometry, clamp, pixels));
  dispatch.constants[kTapsId] = pixels > 1 ? static_cast<int>(geometry.x.taps) : 1;
  dispatch.constants[kStrideId] = pixels > 1 ? static_cast<int>(geometry.x.stride) : 1;
  dispatch.constants[kBiasId] = node.inputs[2] != kNoTensor;
  lowering.Read(dispatch, 1, by_tap);
  lowering.Read(dispatch, 2, lowering.BlockOf(node.inputs[2]));
  lowering.Read(dispatch, 3, AddChannelTable(lowering, node, channels));
  dispatch.turns = taps + 2 * geometry.y.taps;
  // Loads, unpacking and addresses take most of a tap's instructions.
  constexpr double kInstructionsForEachTap = 6;
  dispatch.compute_seconds = WorkOf(lowering.graph(), node).multiply_adds *
                             kInstructionsForEachTap /
                             (lowering.hardware().lanes * lowering.hardware().hertz);
  return lowering.Complete(std::move(dispatch));
}

Status Lower(Lowering& lowering, const Node& node, const Pool& op) {
  NNF_TRY(CheckActivations(lowering, node));
  const Shape image = lowering.shape(node.inputs[0]);
  const Sweep y = NNF_TRY(Resolve(op.window.y, image[1], op.height));
  const Sweep x = NNF_TRY(Resolve(op.window.x, image[2], op.width));
  const int fold = op.kind == Pool::Kind::kMax ? kMaxFold : kMeanFold;
  const auto is_whole = [](const Sweep& sweep) {
    return sweep.output == 1 && sweep.taps - sweep.pad_before >= sweep.input;
  };
  if (is_whole(y) && is_whole(x)) return LowerFold(lowering, node, fold, 0b0110, op.clamp);

  const ConvGeometry geometry{image[0], y, x, image[3], image[3], image[3]};
  Dispatch dispatch = NNF_TRY(OverWindows(lowering, node, kPoolShader, geometry, op.clamp, 1));
  dispatch.constants[kKindId] = fold;
  dispatch.turns = std::min(y.taps, y.input) * (std::min(x.taps, x.input) + 2);
  return lowering.Complete(std::move(dispatch));
}

Status Lower(Lowering& lowering, const Node& node, const Resize& op) {
  const TensorType& type = lowering.type(node.inputs[0]);
  const Shape from = lowering.shape(node.inputs[0]);
  const Shape to = lowering.shape(node.outputs[0]);
  constexpr int64_t kSampleBytes = 16;
  if ((to[1] + to[2]) * kSampleBytes > lowering.hardware().most_tensor_bytes) {
    return Unsupported("the output {} has too many rows and columns", to);
  }
  std::vector<int32_t> samples;
  for (const int axis : {1, 2}) {
    for (int64_t i = 0; i < to[axis]; ++i) {
      const Resize::Sample sample = op.SampleAt(i, from[axis], to[axis]);
      samples.insert(samples.end(),
                     {static_cast<int32_t>(sample.first), static_cast<int32_t>(sample.second),
                      std::bit_cast<int32_t>(sample.weight), 0});
    }
  }
  const int64_t channels = from[3] * WordsOf(type);
  Dispatch dispatch(kResizeShader);
  dispatch.SetOwn(ResizeParameters{.quads = AxisOf(CeilDiv(channels, 4)),
                                   .x = AxisOf(to[2], channels),
                                   .y = AxisOf(to[1], from[2] * channels),
                                   .image_stride = static_cast<int>(from.Product(1, 3) * channels),
                                   .channels = static_cast<int>(channels),
                                   .zero_point = ZeroPointOf(type)});
  dispatch.constants[kKindId] = op.kind == Resize::Kind::kBilinear;
  dispatch.constants[kDomainId] = DomainOf(type);
  dispatch.constants[kWideId] = channels % 4 == 0;
  lowering.Read(dispatch, 0, lowering.BlockOf(node.inputs[0]));
  lowering.Read(dispatch, 1, lowering.AddConstant(Buffer::CopyOf(samples)));
  lowering.Spread(dispatch, to.Product(0, 3) * CeilDiv(channels, 4));
  return lowering.Complete(std::move(dispatch));
}

}  // namespace nnferry::vulkan
