#pragma once

#include <memory>
#include <span>

#include "frontends/tflite/source.h"

namespace nnferry::tflite {

struct FileSubgraph {
  std::unique_ptr<Source> source;  // Keeps the file's bytes alive.
  int32_t operator_count;
  std::span<const int32_t> inputs;
  std::span<const int32_t> outputs;
};

// Verifies the structure of a .tflite file. Indices are checked when they are followed.
// Without a signature it opens the first subgraph.
Result<FileSubgraph> OpenSubgraph(const Buffer& file, std::string_view signature);

}  // namespace nnferry::tflite
