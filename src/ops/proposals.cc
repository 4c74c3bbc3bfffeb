#include "ops/proposals.h"

#include <cmath>
#include <tuple>

#include "base/function_ref.h"
#include "ops/box.h"
#include "ops/operands.h"

namespace nnferry {
namespace {

constexpr DataType kReal = DataType::kFloat32;
constexpr DataType kInt = DataType::kInt32;

Box Refine(const Box& box, const float* deltas, const float* image_size) {
  Box refined{};
  for (const int axis : {0, 1}) {
    const float centre = (box.low[axis] + box.high[axis]) / 2 + deltas[axis] * box.length(axis);
    const float half = std::exp(deltas[axis + 2]) * box.length(axis) / 2;
    const auto clip = [&](float x) { return std::min(std::max(x, 0.0F), image_size[1 - axis]); };
    refined.low[axis] = clip(centre - half);
    refined.high[axis] = clip(centre + half);
  }
  return refined;
}

struct Candidate {
  Box box;
  float score;  // Never NaN.
  int32_t label;
  int32_t index;

  // The better comes first.
  bool operator<(const Candidate& other) const {
    return std::tie(other.score, label, index) < std::tie(score, other.label, other.index);
  }
};

// Moves up to `most` candidates to the front, each the best of those that are left, and gives their
// number. `survives` is told each other one's overlap with it, and may lower that one's score.
int64_t Suppress(std::span<Candidate> candidates, int64_t most,
                 FunctionRef<bool(Candidate&, float)> survives) {
  auto end = candidates.end();
  auto best = candidates.begin();
  for (; best != end && best - candidates.begin() < most; ++best) {
    std::iter_swap(best, std::min_element(best, end));
    auto kept = best + 1;
    for (auto other = kept; other != end; ++other) {
      if (survives(*other, IntersectionOverUnion(best->box, other->box))) *kept++ = *other;
    }
    end = kept;
  }
  return best - candidates.begin();
}

// Appends to outputs of scores, boxes, perhaps classes, images, and the count.
class Results {
 public:
  explicit Results(Outputs outputs) : outputs_(outputs) {
    for (const Output& output : outputs)
      std::fill_n(output.as<std::byte>(), output.byte_size(), std::byte{});
  }

  void Append(std::span<const Candidate> candidates, int64_t image) {
    int32_t& row = *outputs_.back().as<int32_t>();
    for (const Candidate& candidate : candidates) {
      outputs_[0].as<float>()[row] = candidate.score;
      candidate.box.WriteTo(outputs_[1], row);
      if (outputs_.size() == 5) outputs_[2].as<int32_t>()[row] = candidate.label;
      outputs_[outputs_.size() - 2].as<int32_t>()[row++] = static_cast<int32_t>(image);
    }
  }

 private:
  Outputs outputs_;
};

int64_t LimitIfPositive(int64_t count, int64_t most) {
  return most > 0 ? std::min(count, most) : count;
}

float DecayOf(const SuppressBoxes::Settings& settings, float overlap) {
  using Decay = SuppressBoxes::Decay;
  if (settings.decay == Decay::kGaussian) return std::exp(-overlap * overlap / settings.sigma);
  if (overlap < settings.iou_threshold) return 1;
  return settings.decay == Decay::kLinear ? 1 - overlap : 0;
}

// For the regions [first, last) of one image. It gives the number of candidates that it keeps.
Result<int64_t> SuppressImage(const SuppressBoxes::Settings& settings, Inputs inputs, int64_t first,
                              int64_t last, Candidate* found) {
  const int64_t classes = inputs[0].shape[1];
  const int64_t most = settings.most < 0 ? kMaxElements : settings.most;
  int64_t count = 0;
  for (int32_t label = 1; label < classes; ++label) {
    size_t passed = 0;
    for (int64_t region = first; region < last; ++region) {
      const Box box = NNF_TRY(Box::Checked(inputs[1], region * classes + label));
      const float score = inputs[0].as<float>()[region * classes + label];
      if (score > settings.score_threshold) {
        found[count + passed++] = {box, score, label, static_cast<int32_t>(region)};
      }
    }
    count += Suppress({found + count, passed}, most, [&](Candidate& other, float overlap) {
      other.score *= DecayOf(settings, overlap);
      return other.score >= settings.lowered_threshold;
    });
  }
  std::sort(found, found + count);
  count = std::min(count, most);
  std::sort(found, found + count, [](const Candidate& a, const Candidate& b) {
    return a.label != b.label ? a.label < b.label : a < b;
  });
  return count;
}

}  // namespace

Status RefineBoxes::Check(Types inputs, Types outputs) const {
  return CheckPlainTypes(inputs, {kReal, kReal, kInt, kReal}, outputs, {kReal});
}

Result<Shapes> RefineBoxes::InferShapes(Inputs inputs) const {
  const Shape& deltas = inputs[1].shape;
  NNF_TRY(CheckShape("the list of deltas", deltas, {kAnyLength, kAnyLength}));
  if (deltas[1] % 4 != 0) return Invalid("the deltas, {}, do not come in fours", deltas);
  NNF_TRY(CheckShape("the list of regions", inputs[0].shape, {deltas[0], 4}));
  NNF_TRY(CheckShape("the list of images", inputs[2].shape, {deltas[0]}));
  NNF_TRY(CheckShape("the list of image sizes", inputs[3].shape, {kAnyLength, 2}));
  return Shapes{deltas};
}

Status RefineBoxes::Evaluate(Inputs inputs, Outputs outputs,
                             std::span<std::byte> /*scratch*/) const {
  const int64_t classes = inputs[1].shape[1] / 4;
  for (int64_t region = 0; region < inputs[0].shape[0]; ++region) {
    const Box box = NNF_TRY(Box::Checked(inputs[0], region));
    const int64_t image = NNF_TRY(ImageOfRegion(inputs[2], region, inputs[3].shape[0]));
    for (int64_t row = region * classes; row < (region + 1) * classes; ++row) {
      Refine(box, inputs[1].as<float>() + 4 * row, inputs[3].as<float>() + 2 * image)
          .WriteTo(outputs[0], row);
    }
  }
  return {};
}

Status ProposeRegions::Check(Types inputs, Types outputs) const {
  return CheckPlainTypes(inputs, {kReal, kReal, kReal, kReal}, outputs, {kReal, kReal, kInt, kInt});
}

Result<Shapes> ProposeRegions::InferShapes(Inputs inputs) const {
  const Shape& scores = inputs[0].shape;
  NNF_TRY(CheckRank("the map of scores", scores, 4));
  NNF_TRY(CheckShape("the map of deltas", inputs[1].shape,
                     {scores[0], scores[1], scores[2], 4 * scores[3]}));
  NNF_TRY(CheckShape("the list of anchors", inputs[2].shape, {scores[3], 4}));
  NNF_TRY(CheckShape("the list of image sizes", inputs[3].shape, {scores[0], 2}));
  const int64_t rows =
      scores[0] * LimitIfPositive(LimitIfPositive(scores.Product(1, 4), settings.most_before),
                                  settings.most_after);
  return Shapes{{rows}, {rows, 4}, {rows}, {1}};
}

size_t ProposeRegions::ScratchBytes(Inputs inputs) const {
  return inputs[0].shape.Product(1, 4) * sizeof(Candidate);
}

Status ProposeRegions::Evaluate(Inputs inputs, Outputs outputs,
                                std::span<std::byte> scratch) const {
  const Shape& map = inputs[0].shape;
  const int64_t anchors = map.Product(1, 4);
  auto* const found = reinterpret_cast<Candidate*>(scratch.data());
  Results results(outputs);
  for (int64_t image = 0; image < map[0]; ++image) {
    const float* size = inputs[3].as<float>() + 2 * image;
    Candidate* end = found;
    for (int32_t index = 0; index < anchors; ++index) {
      const float score = inputs[0].as<float>()[image * anchors + index];
      if (!std::isnan(score)) *end++ = {.score = score, .index = index};
    }
    const int64_t best = LimitIfPositive(end - found, settings.most_before);
    std::nth_element(found, found + best, end);

    end = found;
    for (Candidate candidate : std::span(found, best)) {
      const auto [row, column] = std::div(candidate.index / map[3], map[2]);
      const float x = static_cast<float>(column) * settings.x_stride;
      const float y = static_cast<float>(row) * settings.y_stride;
      const auto [low, high] = NNF_TRY(Box::Checked(inputs[2], candidate.index % map[3]));
      candidate.box = Refine({{low[0] + x, low[1] + y}, {high[0] + x, high[1] + y}},
                             inputs[1].as<float>() + 4 * (image * anchors + candidate.index), size);
      if (candidate.box.length(0) > settings.min_size &&
          candidate.box.length(1) > settings.min_size) {
        *end++ = candidate;
      }
    }
    const int64_t count =
        Suppress({found, end}, LimitIfPositive(anchors, settings.most_after),
                 [&](Candidate&, float overlap) { return overlap < settings.iou_threshold; });
    results.Append({found, found + count}, image);
  }
  return {};
}

Status SuppressBoxes::Check(Types inputs, Types outputs) const {
  if (settings.decay == Decay::kGaussian && !(settings.sigma > 0)) {
    return Invalid("sigma is {}, not positive", settings.sigma);
  }
  return CheckPlainTypes(inputs, {kReal, kReal, kInt}, outputs, {kReal, kReal, kInt, kInt, kInt});
}

Result<Shapes> SuppressBoxes::InferShapes(Inputs inputs) const {
  const Shape& scores = inputs[0].shape;
  NNF_TRY(CheckRank("the list of scores", scores, 2));
  NNF_TRY(CheckSize("the number of classes", scores[1], 2));
  NNF_TRY(CheckShape("the list of boxes", inputs[1].shape, {scores[0], 4 * scores[1]}));
  NNF_TRY(CheckShape("the list of images", inputs[2].shape, {scores[0]}));
  const int64_t rows = scores[0] * (scores[1] - 1);
  return Shapes{{rows}, {rows, 4}, {rows}, {rows}, {1}};
}

size_t SuppressBoxes::ScratchBytes(Inputs inputs) const {
  return inputs[0].shape.elements() * sizeof(Candidate);
}

Status SuppressBoxes::Evaluate(Inputs inputs, Outputs outputs, std::span<std::byte> scratch) const {
  const auto* images = inputs[2].as<int32_t>();
  const int64_t regions = inputs[0].shape[0];
  auto* const found = reinterpret_cast<Candidate*>(scratch.data());
  Results results(outputs);
  for (int64_t first = 0, last = 0; first < regions; first = last) {
    while (last < regions && images[last] == images[first]) ++last;
    const int64_t count = NNF_TRY(SuppressImage(settings, inputs, first, last, found));
    results.Append({found, found + count}, images[first]);
  }
  return {};
}

}  // namespace nnferry
