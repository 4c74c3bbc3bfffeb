// The operations of object detectors. They compute in float32, whatever their operands' types.

#include <cmath>

#include "frontends/nnapi/rules.h"
#include "ops/composite.h"
#include "ops/concat.h"
#include "ops/convert.h"
#include "ops/detection.h"
#include "ops/operands.h"
#include "ops/pad.h"
#include "ops/proposals.h"
#include "ops/regions.h"
#include "ops/split.h"

namespace nnferry::nnapi {
namespace {

// Gives the operator float32 in place of each quantised operand and output.
template <typename T>
Status FinishInFloat(const Builder& b, T op, std::vector<TensorId> operands) {
  const auto is_real = [&](TensorId id) { return b.type(id).data_type != DataType::kInt32; };
  for (TensorId& id : operands) id = is_real(id) ? b.Converted(id) : id;
  std::vector<TensorId> results;
  for (const TensorId id : b.outputs)
    results.push_back(b.graph.Add({.type = is_real(id) ? TensorType{} : b.type(id)}));
  b.AddNode(std::make_shared<T>(std::move(op)), operands, results);
  for (size_t i = 0; i < results.size(); ++i) b.Yield(results[i], i);
  return {};
}

Status LowerBoxTransform(Builder& b) { return FinishInFloat(b, RefineBoxes(), b.inputs); }

Status LowerBoxNms(Builder& b) {
  const std::vector<TensorId> operands = {b.Tensor(), b.Tensor(), b.Tensor()};
  const SuppressBoxes::Settings settings{
      b.Real(), b.Int(), static_cast<SuppressBoxes::Decay>(b.Int()), b.Real(), b.Real(), b.Real()};
  if (const auto kernel = static_cast<int>(settings.decay); kernel < 0 || kernel > 2) {
    return Invalid("the kernel is {}, not 0, 1 or 2", kernel);
  }
  return FinishInFloat(b, SuppressBoxes(settings), operands);
}

Status LowerProposals(Builder& b) {
  std::vector<TensorId> operands = {b.Tensor(), b.Tensor(), b.Tensor(), b.Tensor()};
  const ProposeRegions::Settings settings{b.Real(), b.Real(), b.Int(), b.Int(), b.Real(), b.Real()};
  const bool nchw = b.Bool();
  for (const int map : {0, 1}) operands[map] = b.FromLayout(operands[map], nchw);
  return FinishInFloat(b, ProposeRegions(settings), operands);
}

template <RegionPool::Kind kind>
Status LowerRegionPool(Builder& b) {
  const TensorId map = b.Converted(b.Tensor());
  const TensorId regions = b.Converted(b.Tensor());
  const TensorId images = b.Tensor();
  RegionPool op(kind, {}, {});
  for (RegionPool::Axis* axis : {&op.y, &op.x}) axis->bins = b.Int();
  for (RegionPool::Axis* axis : {&op.y, &op.x}) axis->stride = b.Real();
  if (kind == RegionPool::Kind::kAlign) {
    for (RegionPool::Axis* axis : {&op.y, &op.x}) axis->samples = b.Int();
  } else {
    NNF_TRY(b.CheckKeepsScale());
  }
  const bool nchw = b.Bool();
  const TensorId bins = b.Apply(op, {b.FromLayout(map, nchw), regions, images}, {});
  b.Yield(b.ToLayout(b.Converted(bins, b.output_type()), nchw));
  return {};
}

Status LowerHeatmap(Builder& b) {
  const TensorId maps = b.Tensor();
  const TensorId regions = b.Tensor();
  const float tolerance = b.declared(0).code() == ANEURALNETWORKS_TENSOR_FLOAT16 ? 1e-3F : 1e-5F;
  return FinishInFloat(b, HeatmapPeaks(tolerance), {b.FromLayout(maps, b.Bool()), regions});
}

// The operator takes one image at a time. It gives scores, boxes, classes and the count in rows.
std::array<TensorId, 4> DetectInImage(const Emitter& e, DetectionPostProcess::Settings settings,
                                      TensorId scores, TensorId encodings) {
  // Android leaves no gaps where a box has fewer classes than were asked for.
  const int64_t asked = settings.max_classes_per_detection;
  settings.max_classes_per_detection = std::min(asked, settings.classes);
  const int64_t unused = settings.max_detections * (asked - settings.max_classes_per_detection);
  std::vector<TensorId> found(4);
  for (TensorId& id : found) id = e.graph.Add({});
  e.AddNode(std::make_shared<DetectionPostProcess>(settings), {encodings, scores, e.inputs[2]},
            found);
  const auto padded = [&](TensorId rows, const Shape& amounts) {
    return e.Apply(Pad(), {rows, e.Reshaped(e.Dims(amounts), {-1, 2}), kNoTensor}, {});
  };
  const TensorId count = e.Zip(BinaryKind::kMultiply, found[3],
                               e.Float(static_cast<float>(settings.max_classes_per_detection)));
  return {padded(found[2], {0, 0, 0, unused}), padded(found[0], {0, 0, 0, unused, 0, 0}),
          padded(found[1], {0, 0, 0, unused}), count};
}

Status ExpandDetection(const Emitter& e, DetectionPostProcess::Settings settings) {
  const Shape scores = e.shape(e.inputs[0]);
  NNF_TRY(CheckRank("the list of scores", scores, 3));
  NNF_TRY(CheckSize("the batch", scores[0], 1));
  settings.classes = scores[2] - 1;
  std::array<std::vector<TensorId>, 2> images;
  for (const int input : {0, 1}) {
    images[input] = e.ApplyToParts(Split(scores[0]), {e.inputs[input], e.Ints({0})}, {});
  }
  std::array<std::vector<TensorId>, 4> results;
  for (int64_t image = 0; image < scores[0]; ++image) {
    const auto found = DetectInImage(e, settings, images[0][image], images[1][image]);
    for (size_t i = 0; i < found.size(); ++i) results[i].push_back(found[i]);
  }
  for (size_t i = 0; i < results.size(); ++i) {
    e.Yield(e.Apply(Cast(), {e.Apply(Concat(0), results[i], {})}, e.type(e.outputs[i])), i);
  }
  return {};
}

Status LowerDetection(Builder& b) {
  const std::vector<TensorId> operands = {b.Tensor(), b.Tensor(), b.Tensor()};
  DetectionPostProcess::Settings settings{.suppress_at_threshold = true};
  for (float* scale :
       {&settings.y_scale, &settings.x_scale, &settings.height_scale, &settings.width_scale}) {
    *scale = b.Real();
    if (!(*scale > 0)) return Invalid("a scale is {}, not positive", *scale);
  }
  settings.regular_nms = b.Bool();
  settings.max_detections = b.Int();
  NNF_TRY(CheckSize("the number of detections", settings.max_detections, 1));
  const int32_t classes_per_detection = b.Int();
  settings.max_classes_per_detection = settings.regular_nms ? 1 : classes_per_detection;
  settings.detections_per_class = b.Int();
  // A score must exceed the threshold.
  settings.score_threshold =
      std::max(std::nextafter(b.Real(), INFINITY), std::numeric_limits<float>::min());
  settings.iou_threshold = b.Real();
  settings.first_label = b.Bool() ? 1 : 0;
  const TensorType whole{DataType::kInt32};
  return b.Finish(
      Composite([=](Emitter& e) { return ExpandDetection(e, settings); }, {{}, {}, whole, whole}),
      operands);
}

constexpr Rule kRules[] = {
    {NNFERRY_OPERATION(AXIS_ALIGNED_BBOX_TRANSFORM), {"R T i R > R", kReals}, LowerBoxTransform},
    {NNFERRY_OPERATION(BOX_WITH_NMS_LIMIT),
     {"T R i F II FFF > T R ii", kReals},
     LowerBoxNms,
     nullptr,
     true},
    {NNFERRY_OPERATION(GENERATE_PROPOSALS),
     {"TT A R FF II FF B > T R i", kReals},
     LowerProposals,
     nullptr,
     true},
    {NNFERRY_OPERATION(ROI_ALIGN),
     {"T R i II FF II B > T", kReals},
     LowerRegionPool<RegionPool::Kind::kAlign>},
    {NNFERRY_OPERATION(ROI_POOLING),
     {"T R i II FF B > T", kReals},
     LowerRegionPool<RegionPool::Kind::kMax>},
    {NNFERRY_OPERATION(HEATMAP_MAX_KEYPOINT), {"T R B > T R", kReals}, LowerHeatmap},
    {NNFERRY_OPERATION(DETECTION_POSTPROCESSING),
     {"TTT FFFF B III FF B > TT ii", kFloats},
     LowerDetection},
};

}  // namespace

std::span<const Rule> DetectionRules() { return kRules; }

}  // namespace nnferry::nnapi
