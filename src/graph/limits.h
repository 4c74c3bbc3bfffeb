#pragma once

#include <cstdint>

// What a model may not exceed, as docs/limits.md states. Sizes that have passed these checks can be
// multiplied by an element's size, and added over a whole graph, without overflow.
namespace nnferry {

inline constexpr int kMaxRank = 8;
// Of one tensor, and so of each of its dimensions.
inline constexpr int64_t kMaxElements = (int64_t{1} << 31) - 1;
// Of a graph, and of its subgraphs together. A subgraph counts once for each use, since sharing
// lets a small model describe exponentially many.
inline constexpr int64_t kMaxNodes = int64_t{1} << 20;
inline constexpr int64_t kMaxNesting = 32;
// Of a recurrent layer.
inline constexpr int64_t kMaxTimeSteps = int64_t{1} << 16;
inline constexpr int64_t kMaxFourierLength = int64_t{1} << 24;

}  // namespace nnferry
