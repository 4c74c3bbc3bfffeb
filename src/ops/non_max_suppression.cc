#include "ops/non_max_suppression.h"

#include "ops/box.h"
#include "ops/operands.h"

namespace nnferry {
namespace {

enum { kBoxes, kScores, kMost, kOverlapThreshold, kScoreThreshold, kSigma };

struct Candidate {
  float score;
  int32_t index;
  int32_t compared;  // The score allows for this many of the chosen boxes.

  bool operator<(const Candidate& other) const {
    return score < other.score || (score == other.score && index > other.index);
  }
};

Box OrderedBox(const Input& boxes, int64_t index) {
  Box box = Box::At(boxes, index);
  for (const int axis : {0, 1}) {
    if (box.low[axis] > box.high[axis]) std::swap(box.low[axis], box.high[axis]);
  }
  return box;
}

// Its score beside the chosen boxes, or one that is not above the threshold if it is dropped.
float Rescore(Inputs inputs, const Candidate& candidate, std::span<const int32_t> chosen) {
  const float floor = *inputs[kScoreThreshold].as<float>();
  const float sigma = *inputs[kSigma].as<float>();
  const Box box = OrderedBox(inputs[kBoxes], candidate.index);
  float score = candidate.score;
  for (int64_t i = std::ssize(chosen) - 1; i >= candidate.compared && score > floor; --i) {
    const float overlap = IntersectionOverUnion(box, OrderedBox(inputs[kBoxes], chosen[i]));
    if (overlap >= *inputs[kOverlapThreshold].as<float>()) return floor;
    if (sigma > 0) score *= std::exp(-0.5F / sigma * overlap * overlap);
  }
  return score;
}

}  // namespace

Status NonMaxSuppression::Check(Types inputs, Types outputs) const {
  constexpr DataType kReal = DataType::kFloat32;
  constexpr DataType kWord = DataType::kInt32;
  return CheckPlainTypes(inputs, {kReal, kReal, kWord, kReal, kReal, kReal}, outputs,
                         {kWord, kReal, kWord});
}

Result<Shapes> NonMaxSuppression::InferShapes(Inputs inputs) const {
  NNF_TRY(CheckShape("the list of boxes", inputs[kBoxes].shape, {kAnyLength, 4}));
  NNF_TRY(CheckShape("the list of scores", inputs[kScores].shape, {inputs[kBoxes].shape[0]}));
  for (const Input& setting : inputs.subspan(kMost)) {
    NNF_TRY(CheckElements("a setting", setting.shape, 1));
  }
  const Shape most{IndexAt(inputs[kMost], 0)};
  return Shapes{most, most, {}};
}

size_t NonMaxSuppression::ScratchBytes(Inputs inputs) const {
  return inputs[kScores].shape[0] * sizeof(Candidate);
}

Status NonMaxSuppression::Evaluate(Inputs inputs, Outputs outputs,
                                   std::span<std::byte> scratch) const {
  const float floor = *inputs[kScoreThreshold].as<float>();
  if (const float sigma = *inputs[kSigma].as<float>(); sigma < 0) {
    return Invalid("sigma is {}, but cannot be negative", sigma);
  }
  auto* const heap = reinterpret_cast<Candidate*>(scratch.data());
  Candidate* end = heap;
  const auto offer = [&](const Candidate& candidate) {
    if (!(candidate.score > floor)) return;
    *end++ = candidate;
    std::push_heap(heap, end);
  };
  for (int32_t i = 0; i < inputs[kScores].shape[0]; ++i) {
    offer({inputs[kScores].as<float>()[i], i, 0});
  }

  const std::span indices(outputs[0].as<int32_t>(), outputs[0].shape[0]);
  const std::span scores(outputs[1].as<float>(), indices.size());
  std::ranges::fill(indices, 0);
  std::ranges::fill(scores, 0);
  int32_t count = 0;
  while (count < std::ssize(indices) && end != heap) {
    std::pop_heap(heap, end--);
    const Candidate best = *end;
    const float score = Rescore(inputs, best, indices.first(count));
    if (score == best.score) {
      indices[count] = best.index;
      scores[count++] = score;
    } else {
      offer({score, best.index, count});
    }
  }
  *outputs[2].as<int32_t>() = count;
  return {};
}

}  // namespace nnferry
