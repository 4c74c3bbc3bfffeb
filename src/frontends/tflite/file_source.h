#pragma once

#include <memory>
#include <span>

#include "frontends/tflite/source.h"
#include "nnferry/signature.h"

namespace nnferry::tflite {

// Verifies the structure of a .tflite file. Indices are checked when they are followed.
// Without a signature it opens the first subgraph.
Result<SourceSubgraph> OpenSubgraph(const Buffer& file, std::string_view signature);

Result<std::vector<Signature>> SignaturesOf(const Buffer& file);

}  // namespace nnferry::tflite
