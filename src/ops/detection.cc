#include "ops/detection.h"

#include <numeric>
#include <tuple>

#include "ops/anchor_ranking.h"
#include "ops/box.h"
#include "ops/elements.h"
#include "ops/operands.h"

namespace nnferry {
namespace {

using Settings = DetectionPostProcess::Settings;

struct Detection {
  Box box;
  float score;
  int32_t anchor;
  int32_t label;

  // The order of the outputs.
  bool operator<(const Detection& other) const {
    return std::tie(other.score, label, anchor) < std::tie(score, other.label, other.anchor);
  }
};

// Regular suppression holds one class's detections beside the best so far.
int64_t MostDetectionsHeld(const Settings& settings, int64_t anchors) {
  const int64_t from_one_pass = std::min(settings.max_detections, anchors);
  if (!settings.regular_nms) return from_one_pass;
  return from_one_pass + std::min(settings.max_detections, anchors * settings.classes);
}

size_t DetectorBytes(const Settings& settings, int64_t anchors) {
  return MostDetectionsHeld(settings, anchors) * sizeof(Detection) +
         settings.classes * (sizeof(float) + sizeof(int32_t));
}

class Detector {
 public:
  Detector(const Settings& settings, Inputs inputs, Outputs outputs, std::byte* scratch)
      : settings_(settings),
        inputs_(inputs),
        outputs_(outputs),
        first_class_(inputs[1].shape[2] - settings.classes),
        found_(reinterpret_cast<Detection*>(scratch)),
        class_scores_(
            reinterpret_cast<float*>(found_ + MostDetectionsHeld(settings, inputs[1].shape[1]))),
        labels_(reinterpret_cast<int32_t*>(class_scores_ + settings.classes)),
        ranking_scratch_(scratch + DetectorBytes(settings, inputs[1].shape[1])) {}

  // Both return the number of detections.
  int64_t RunFast() {
    const int64_t count = Suppress(0, settings_.classes, settings_.max_detections, found_);
    for (int64_t i = 0; i < count; ++i)
      WriteBestClasses(found_[i], i * settings_.max_classes_per_detection);
    return count;
  }

  int64_t RunRegular() {
    const int64_t limit = settings_.max_detections;
    int64_t count = 0;
    for (int64_t label = 0; label < settings_.classes; ++label) {
      count += Suppress(label, label + 1, std::min(settings_.detections_per_class, limit),
                        found_ + count);
      if (count <= limit) continue;
      std::nth_element(found_, found_ + limit, found_ + count);
      count = limit;
    }
    std::sort(found_, found_ + count);
    for (int64_t i = 0; i < count; ++i) Write(found_[i], i);
    return count;
  }

 private:
  // Keeps up to `limit` anchors by their best score in classes [first, last), and returns how many.
  int64_t Suppress(int64_t first, int64_t last, int64_t limit, Detection* kept) const {
    AnchorRanking ranking(inputs_[1], first_class_ + first, first_class_ + last,
                          settings_.score_threshold, ranking_scratch_);
    int64_t count = 0;
    while (count < limit) {
      const std::optional<AnchorRanking::Scored> next = ranking.Next();
      if (!next) break;
      const Box box = Decode(next->anchor);
      const bool overlaps = std::any_of(kept, kept + count, [&](const Detection& better) {
        const float overlap = IntersectionOverUnion(better.box, box);
        return settings_.suppress_at_threshold ? overlap >= settings_.iou_threshold
                                               : overlap > settings_.iou_threshold;
      });
      if (!overlaps) kept[count++] = {box, next->score, next->anchor, static_cast<int32_t>(first)};
    }
    return count;
  }

  // In double, as in LiteRT, so that the same boxes fall on the same side of the threshold.
  Box Decode(int64_t index) const {
    std::array<float, 4> encoding{};
    std::array<float, 4> anchor{};
    Load(inputs_[0], {index * inputs_[0].shape[2]}, encoding);
    Load(inputs_[2], {index * 4}, anchor);
    const auto center = [&](size_t axis, double scale) {
      return static_cast<float>(encoding[axis] / scale * anchor[axis + 2] + anchor[axis]);
    };
    const auto half = [&](size_t axis, double scale) {
      return static_cast<float>(0.5 * std::exp(encoding[axis] / scale) * anchor[axis]);
    };
    const float y = center(0, settings_.y_scale);
    const float x = center(1, settings_.x_scale);
    const float half_height = half(2, settings_.height_scale);
    const float half_width = half(3, settings_.width_scale);
    return {{y - half_height, x - half_width}, {y + half_height, x + half_width}};
  }

  void WriteBestClasses(Detection detection, int64_t first_row) {
    const std::span scores(class_scores_, settings_.classes);
    Load(inputs_[1], {detection.anchor * inputs_[1].shape[2] + first_class_}, scores);
    // Sorting needs a total order.
    std::replace_if(
        scores.begin(), scores.end(), [](float score) { return std::isnan(score); },
        -std::numeric_limits<float>::infinity());
    const int64_t count = std::min(settings_.max_classes_per_detection, settings_.classes);
    std::iota(labels_, labels_ + settings_.classes, 0);
    std::partial_sort(
        labels_, labels_ + count, labels_ + settings_.classes,
        [&](int32_t a, int32_t b) { return std::tie(scores[b], a) < std::tie(scores[a], b); });
    for (int64_t i = 0; i < count; ++i) {
      detection.label = labels_[i];
      detection.score = scores[labels_[i]];
      Write(detection, first_row + i);
    }
  }

  void Write(const Detection& detection, int64_t row) const {
    detection.box.WriteTo(outputs_[0], row);
    outputs_[1].as<float>()[row] = static_cast<float>(settings_.first_label + detection.label);
    outputs_[2].as<float>()[row] = detection.score;
  }

  const Settings& settings_;
  Inputs inputs_;
  Outputs outputs_;
  int64_t first_class_;  // The column after the background's.
  Detection* found_;
  float* class_scores_;
  int32_t* labels_;
  std::byte* ranking_scratch_;
};

}  // namespace

std::string_view DetectionPostProcess::name() const { return "DetectionPostProcess"; }

Status DetectionPostProcess::Check(Types inputs, Types outputs) const {
  NNF_TRY(CheckArity(inputs, outputs, {.required = 3, .outputs = 4}));
  NNF_TRY(CheckSize("the number of classes", settings.classes, 1));
  NNF_TRY(CheckSize("max_detections", settings.max_detections, 0));
  NNF_TRY(CheckSize("max_classes_per_detection", settings.max_classes_per_detection, 1));
  if (settings.regular_nms)
    NNF_TRY(CheckSize("detections_per_class", settings.detections_per_class, 1));
  if (!settings.suppress_at_threshold &&
      !(settings.iou_threshold > 0 && settings.iou_threshold <= 1)) {
    return Invalid("the IoU threshold is {}, outside (0, 1]", settings.iou_threshold);
  }
  for (const TensorType* input : inputs) {
    NNF_TRY(CheckType("an input", *input, types::kFloat32 | types::kQuantizedByte));
  }
  for (const TensorType* output : outputs)
    NNF_TRY(CheckType("an output", *output, types::kFloat32));
  return {};
}

Result<Shapes> DetectionPostProcess::InferShapes(Inputs inputs) const {
  const Shape& boxes = inputs[0].shape;
  const Shape& scores = inputs[1].shape;
  if (boxes.rank() != 3 || boxes[0] != 1 || boxes[2] < 4) {
    return Invalid("the box encodings are {}, not [1, anchors, 4 or more]", boxes);
  }
  const int64_t anchors = boxes[1];
  if (scores != Shape{1, anchors, settings.classes} &&
      scores != Shape{1, anchors, settings.classes + 1}) {
    return Invalid("the scores are {}, for {} anchors and {} classes", scores, anchors,
                   settings.classes);
  }
  if (inputs[2].shape != Shape{anchors, 4}) {
    return Invalid("the anchors are {}, not [{}, 4]", inputs[2].shape, anchors);
  }
  const int64_t rows = settings.max_detections * settings.max_classes_per_detection;
  return Shapes{{1, rows, 4}, {1, rows}, {1, rows}, {1}};
}

size_t DetectionPostProcess::ScratchBytes(Inputs inputs) const {
  const Shape& scores = inputs[1].shape;
  return scores[1] == 0 ? 0
                        : DetectorBytes(settings, scores[1]) + AnchorRanking::ScratchBytes(scores);
}

Status DetectionPostProcess::Evaluate(Inputs inputs, Outputs outputs,
                                      std::span<std::byte> scratch) const {
  for (const Output& output : outputs)
    std::fill_n(output.as<float>(), output.shape.elements(), 0.0F);
  if (inputs[1].shape[1] == 0) return {};
  Detector detector(settings, inputs, outputs, scratch.data());
  *outputs[3].as<float>() =
      static_cast<float>(settings.regular_nms ? detector.RunRegular() : detector.RunFast());
  return {};
}

}  // namespace nnferry
