#pragma once

#include <cstddef>
#include <span>

#include "graph/graph.h"

namespace nnferry {

// Whether the bytes carry the identifier of a MindSpore Lite .ms file.
bool LooksLikeMindSpore(std::span<const std::byte> bytes);

// Verifies a .ms file, and translates it.
Result<Graph> ReadMindSpore(const Buffer& file);

}  // namespace nnferry
