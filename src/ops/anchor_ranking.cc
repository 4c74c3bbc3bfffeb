#include "ops/anchor_ranking.h"

#include <limits>

#include "base/integer_math.h"
#include "ops/arithmetic.h"

namespace nnferry {
namespace {

template <typename T, typename ToReal>
void ScoreAnchors(const T* row, int64_t columns, int64_t count, std::span<float> scores,
                  ToReal to_real) {
  for (size_t i = 0; i < scores.size(); ++i) {
    const T* first = row + i * columns;
    T best = first[0];
    for (int64_t column = 1; column < count; ++column) best = std::max(best, first[column]);
    scores[i] = to_real(best);
  }
}

// The greatest of (bytes ^ flip) & mask. The count is a multiple of 16, so this is all vector code.
uint8_t MaskedMax(const uint8_t* bytes, uint8_t flip, const uint8_t* mask, int64_t count) {
  constexpr int64_t kLanes = 16;
  uint8_t lanes[kLanes] = {};
  for (int64_t i = 0; i < count; i += kLanes) {
    for (int64_t lane = 0; lane < kLanes; ++lane) {
      const uint8_t value = (bytes[i + lane] ^ flip) & mask[i + lane];
      lanes[lane] = lanes[lane] > value ? lanes[lane] : value;
    }
  }
  uint8_t greatest = 0;
  for (const uint8_t value : lanes) greatest = greatest > value ? greatest : value;
  return greatest;
}

}  // namespace

size_t AnchorRanking::ScratchBytes(const Shape& scores) {
  const int64_t mask = scores[1] >= kBlockSize ? kBlockSize * scores[2] : 0;
  return CeilDiv(scores[1], kBlockSize) * sizeof(Block) + mask;
}

AnchorRanking::AnchorRanking(const Input& scores, int64_t first, int64_t last, float threshold,
                             std::byte* scratch)
    : scores_(scores),
      first_(first),
      last_(last),
      threshold_(threshold),
      heap_(reinterpret_cast<Block*>(scratch)) {
  const int64_t anchors = scores.shape[1];
  int64_t anchor = 0;
  // Reading every column pays only if most of them count.
  if (scores.type->is_byte() && anchors >= kBlockSize && 2 * (last - first) >= scores.shape[2]) {
    anchor = AddWholeByteBlocks(reinterpret_cast<uint8_t*>(heap_ + CeilDiv(anchors, kBlockSize)));
  }
  for (; anchor < anchors; anchor += kBlockSize) {
    const auto first_anchor = static_cast<int32_t>(anchor);
    AddIfAnyPass({.first = first_anchor}, ScoresOf(first_anchor));
  }
  std::make_heap(heap_, heap_ + size_);
}

std::optional<AnchorRanking::Scored> AnchorRanking::Next() {
  if (size_ == 0) return std::nullopt;
  std::pop_heap(heap_, heap_ + size_);
  Block block = heap_[--size_];
  const BlockScores scores = ScoresOf(block.first);
  int32_t index = 0;
  while (index < kBlockSize - 1 &&
         ((block.taken >> index & 1) != 0 || scores[index] != block.score))
    ++index;
  block.taken |= uint32_t{1} << index;
  const int64_t others = size_;
  AddIfAnyPass(block, scores);
  if (size_ > others) std::push_heap(heap_, heap_ + size_);
  return Scored{block.score, block.first + index};
}

AnchorRanking::BlockScores AnchorRanking::ScoresOf(int32_t first_anchor) const {
  BlockScores scores;
  scores.fill(std::numeric_limits<float>::quiet_NaN());
  const TensorType& type = *scores_.type;
  const int64_t columns = scores_.shape[2];
  const auto score = [&](const auto* values, auto to_real) {
    const int64_t anchors = std::min<int64_t>(kBlockSize, scores_.shape[1] - first_anchor);
    ScoreAnchors(values + first_anchor * columns + first_, columns, last_ - first_,
                 std::span(scores).first(anchors), to_real);
  };
  if (type.is_float32()) {
    score(scores_.as<float>(), [](float real) { return real; });
    return scores;
  }
  const auto dequantize = [scale = type.scale(), zero_point = type.zero_point()](int32_t stored) {
    return Dequantize(stored, scale, zero_point);
  };
  type.data_type == DataType::kInt8 ? score(scores_.as<int8_t>(), dequantize)
                                    : score(scores_.as<uint8_t>(), dequantize);
  return scores;
}

void AnchorRanking::AddIfAnyPass(Block block, const BlockScores& scores) {
  bool any = false;
  block.score = threshold_;
  for (int32_t i = 0; i < kBlockSize; ++i) {
    if ((block.taken >> i & 1) != 0) continue;
    any |= scores[i] >= threshold_;
    block.score = std::max(block.score, scores[i]);
  }
  if (any) heap_[size_++] = block;
}

// Returns the number of anchors that it covered.
int64_t AnchorRanking::AddWholeByteBlocks(uint8_t* mask) {
  const TensorType& type = *scores_.type;
  const int64_t columns = scores_.shape[2];
  std::fill_n(mask, kBlockSize * columns, 0);
  for (int64_t i = 0; i < kBlockSize; ++i)
    std::fill_n(mask + i * columns + first_, last_ - first_, 0xFF);
  const uint8_t flip = type.data_type == DataType::kInt8 ? 0x80 : 0;
  int64_t anchor = 0;
  for (; anchor + kBlockSize <= scores_.shape[1]; anchor += kBlockSize) {
    const uint8_t best =
        MaskedMax(scores_.as<uint8_t>() + anchor * columns, flip, mask, kBlockSize * columns);
    const float score = Dequantize(best - flip, type.scale(), type.zero_point());
    if (score >= threshold_) heap_[size_++] = {score, static_cast<int32_t>(anchor), 0};
  }
  return anchor;
}

}  // namespace nnferry
