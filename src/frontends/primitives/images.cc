// Pools, resizing, rearrangements of pixels, and detection.

#include <cmath>

#include "base/integer_math.h"
#include "frontends/primitives/rules.h"
#include "frontends/primitives/windows.h"
#include "ops/detection.h"
#include "ops/gather.h"
#include "ops/operands.h"
#include "ops/pool.h"
#include "ops/rearrange.h"
#include "ops/transpose.h"

namespace nnferry::primitives {
namespace {

// Adds the padding that lets one more window hang over the edge. There is always at least one.
void CoverTheRest(WindowAxis& axis, int64_t input, int64_t taps, bool round_up) {
  if (axis.pad_same) return;
  const int64_t room = axis.pad_before + input + axis.pad_after - taps;
  if (room < 0) {
    axis.pad_after -= room;
  } else if (round_up) {
    axis.pad_after += CeilDiv(room, axis.stride) * axis.stride - room;
  }
}

template <Pool::Kind kind>
Status LowerPool(const Builder& b) {
  const Shape image = b.input_shape(0);
  NNF_TRY(CheckRank("the image", image, 4));
  std::array size{image[1], image[2]};
  Window window;
  if (!b.given.Flag(Role::kGlobal)) {
    size = NNF_TRY(ReadPair(b, Role::kKernel, 0));
    for (const int64_t taps : size) NNF_TRY(CheckSize("the kernel's size", taps, 1));
    window = NNF_TRY(ReadWindow(b));
    CoverTheRest(window.y, image[1], size[0], b.given.Flag(Role::kRoundUp));
    CoverTheRest(window.x, image[2], size[1], b.given.Flag(Role::kRoundUp));
  }
  const Pool op(kind, size[0], size[1], window, NNF_TRY(b.Activation()));
  const TensorType type = b.type(b.inputs[0]);
  if (type.is_quantized_byte() &&
      (kind == Pool::Kind::kMax ? b.output_type() == type : b.output_type().is_quantized_byte())) {
    return b.Finish(op, b.inputs);
  }
  return b.Give(op, {b.Real(b.inputs[0])}, {});
}

int64_t Scaled(int64_t length, double factor) {
  const double scaled = std::round(static_cast<double>(length) * factor);
  return scaled >= 0 && scaled <= kMaxElements ? static_cast<int64_t>(scaled) : -1;
}

// MindSpore's second input holds sizes or factors, for height and width or for all four axes. One
// integer alone is Caffe's zoom, which keeps the corners.
Result<Shape> SizeFromInput(const Builder& b, const Shape& image) {
  const Tensor& list = b[b.inputs[1]];
  const int64_t count = b.input_shape(1).elements();
  if (count == 1 && !list.type.is_float32()) {
    const int64_t zoom = NNF_TRY(b.ValuesOf(b.inputs[1]))[0];
    NNF_TRY(CheckSize("the zoom", zoom, 1));
    return Shape{(image[1] - 1) * zoom + 1, (image[2] - 1) * zoom + 1};
  }
  if (count != 2 && count != 4) return Invalid("the new size has {} values, not 2 or 4", count);
  const int first = count == 4 ? 1 : 0;
  if (list.type.is_float32()) {
    const std::span<const float> factors = list.data.as<float>();
    return Shape{Scaled(image[1], factors[first]), Scaled(image[2], factors[first + 1])};
  }
  const std::vector<int64_t> sizes = NNF_TRY(b.ValuesOf(b.inputs[1]));
  return Shape{sizes[first], sizes[first + 1]};
}

Result<Shape> NewSize(const Builder& b) {
  const Shape image = b.input_shape(0);
  NNF_TRY(CheckRank("the image", image, 4));
  Shape size{b.given.Int(Role::kHeight), b.given.Int(Role::kWidth)};
  if (b.input(1) != kNoTensor) size = NNF_TRY(SizeFromInput(b, image));
  if (b.given.Flag(Role::kPreserveAspectRatio)) {
    const double factor = std::min(static_cast<double>(size[0]) / static_cast<double>(image[1]),
                                   static_cast<double>(size[1]) / static_cast<double>(image[2]));
    size = {Scaled(image[1], factor), Scaled(image[2], factor)};
  }
  NNF_TRY(CheckSize("the new height", size[0], 1));
  NNF_TRY(CheckSize("the new width", size[1], 1));
  NNF_TRY(Shape{image[0], size[0], size[1], image[3]}.Validate());
  return size;
}

// With half-pixel centres MindSpore takes the pixel before the position, not the nearest one.
TensorId PixelsBefore(const Builder& b, TensorId image, int axis, int64_t length) {
  const Resize bilinear(Resize::Kind::kBilinear, false, true);
  std::vector<int64_t> sources(length);
  for (int64_t i = 0; i < length; ++i) {
    sources[i] = bilinear.SampleAt(i, b.input_shape(0)[axis], length).first;
  }
  return b.Apply(Gather(axis, 0), {image, b.Longs(sources)}, b.type(image));
}

Status ResizeKnownImage(const Builder& b, Resize::Kind kind) {
  const Shape size = NNF_TRY(NewSize(b));
  const int64_t mode = b.given.Int(Role::kCoordinates);
  if (mode < 0 || mode > nnrt::kHalfPixel) return Invalid("{} is not a coordinate mode", mode);
  const Resize op(kind, mode == nnrt::kAlignCorners, mode == nnrt::kHalfPixel);
  const TensorId image = b.inputs[0];
  if (kind == Resize::Kind::kNearest && op.half_pixel_centers) {
    return b.Give(PixelsBefore(b, PixelsBefore(b, image, 1, size[0]), 2, size[1]));
  }
  const bool stays = kind == Resize::Kind::kNearest ||
                     (b.type(image).is_quantized() && b.type(image) == b.output_type());
  return b.Move(op, {stays ? image : b.Real(image), b.Dims(size)});
}

Status LowerBilinear(const Builder& b) { return LowerResize(b, Resize::Kind::kBilinear); }

Status LowerDepthToSpace(const Builder& b) {
  const int64_t block = b.given.Int(Role::kBlock);
  NNF_TRY(CheckSize("the block's size", block, 1));
  const Shape image = b.input_shape(0);
  NNF_TRY(CheckRank("the image", image, 4));
  TensorId x = b.inputs[0];
  // In the mode CRD the place within a block varies fastest along the channels, not slowest.
  if (b.given.Flag(Role::kMode)) x = ChannelShuffle(b, x, image[3] / (block * block), 3);
  return b.Move(DepthToSpace(block), {x});
}

Status LowerSpaceToDepth(const Builder& b) {
  return b.Move(SpaceToDepth(b.given.Int(Role::kBlock)), b.inputs);
}

// MindSpore may give the blocks and margins as inputs.
template <TensorId (*rearrange)(const Emitter&, TensorId, TensorId, TensorId)>
Status LowerBatchBlocks(const Builder& b) {
  if (b.input(2) != kNoTensor) {
    return b.Give(rearrange(b, b.inputs[0], b.Indices(b.inputs[1]), b.Indices(b.inputs[2])));
  }
  const auto blocks = NNF_TRY(ReadPair(b, Role::kBlock, 0));
  constexpr std::array<int64_t, 4> kNone{};
  const TensorId margins =
      b.Longs(b.given.Has(Role::kPadList) ? b.given.Ints(Role::kPadList) : kNone);
  return b.Give(rearrange(b, b.inputs[0], b.Longs(blocks), b.Reshaped(margins, {2, 2})));
}

Status LowerDetection(const Builder& b) {
  const std::span<const float> scales = b.given.Floats(Role::kScale);
  if (scales.size() != 4) return Invalid("it has {} scales, not 4", scales.size());
  const DetectionPostProcess::Settings settings{
      .classes = b.given.Int(Role::kClasses),
      .max_detections = b.given.Int(Role::kDetections),
      .max_classes_per_detection = b.given.Int(Role::kClassesPerDetection),
      .regular_nms = b.given.Flag(Role::kRegularNms),
      .detections_per_class =
          b.given.Flag(Role::kRegularNms) ? b.given.Int(Role::kDetectionsPerClass) : 1,
      .score_threshold = b.given.Float(Role::kScoreThreshold),
      .iou_threshold = b.given.Float(Role::kIouThreshold),
      .y_scale = scales[3],
      .x_scale = scales[2],
      .height_scale = scales[0],
      .width_scale = scales[1]};
  std::vector<TensorId> results(b.outputs.size());
  for (TensorId& id : results) id = b.graph.Add({});
  b.AddNode(std::make_shared<DetectionPostProcess>(settings), b.inputs, results);
  for (size_t i = 0; i < results.size(); ++i) NNF_TRY(b.Give(results[i], i));
  return {};
}

}  // namespace

Status LowerResize(const Builder& b, Resize::Kind kind) {
  return b.WithShapes([kind](const Builder& known) { return ResizeKnownImage(known, kind); }, {1});
}

std::span<const Rule> ImageRules() {
  static constexpr Rule kRules[] = {
      {OH_NN_OPS_AVG_POOL, &WithShapes<LowerPool<Pool::Kind::kAverage>>},
      {OH_NN_OPS_BATCH_TO_SPACE_ND, &LowerBatchBlocks<BatchToSpace>},
      {OH_NN_OPS_DEPTH_TO_SPACE, &WithShapes<LowerDepthToSpace>},
      {OH_NN_OPS_DETECTION_POST_PROCESS, &LowerDetection},
      {OH_NN_OPS_MAX_POOL, &WithShapes<LowerPool<Pool::Kind::kMax>>},
      {OH_NN_OPS_RESIZE_BILINEAR, &LowerBilinear},
      {OH_NN_OPS_SPACE_TO_BATCH_ND, &LowerBatchBlocks<SpaceToBatch>},
      {OH_NN_OPS_SPACE_TO_DEPTH, &LowerSpaceToDepth},
  };
  return kRules;
}

}  // namespace nnferry::primitives
