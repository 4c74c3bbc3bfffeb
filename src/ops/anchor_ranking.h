#pragma once

#include <optional>
#include <span>

#include "graph/op.h"

namespace nnferry {

// Hands out a detector's anchors from the best score down, the lower index first among equals.
//
// Models often let every anchor pass the threshold and then look at a few dozen. So nothing is
// sorted: a heap holds the best score of each block of anchors, and only the top block is searched.
class AnchorRanking {
 public:
  struct Scored {
    float score;
    int32_t anchor;
  };

  static size_t ScratchBytes(const Shape& scores);

  // `scores` is [1, anchors, columns], float32 or quantised bytes. An anchor's score is its
  // greatest in columns [first, last), and counts if it is at least `threshold`.
  AnchorRanking(const Input& scores, int64_t first, int64_t last, float threshold,
                std::byte* scratch);

  std::optional<Scored> Next();

 private:
  static constexpr int32_t kBlockSize = 32;

  struct Block {
    float score;  // The best that is not taken.
    int32_t first;
    uint32_t taken;  // A bit for each anchor.

    bool operator<(const Block& other) const {
      return score < other.score || (score == other.score && first > other.first);
    }
  };

  // The scores of a block's anchors. NaN, which passes no threshold, stands for those it lacks.
  using BlockScores = std::array<float, kBlockSize>;
  BlockScores ScoresOf(int32_t first_anchor) const;
  void AddIfAnyPass(Block block, const BlockScores& scores);
  int64_t AddWholeByteBlocks(uint8_t* mask);

  const Input& scores_;
  int64_t first_;
  int64_t last_;
  float threshold_;
  Block* heap_;
  int64_t size_ = 0;
};

}  // namespace nnferry
