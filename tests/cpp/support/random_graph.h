#pragma once

#include <cstdint>

#include "graph/graph.h"

namespace nnferry::test {

// A small network of images, in float32, uint8 or int8, with branches, joins, shared tensors, nodes
// with several results, and outputs that other nodes read too.
Graph RandomGraph(uint32_t seed);

}  // namespace nnferry::test
