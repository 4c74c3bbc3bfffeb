#pragma once

#include <cstddef>
#include <span>

#include "graph/graph.h"
#include "nnferry/signature.h"

namespace nnferry {

// Whether the bytes carry the identifier of a .tflite file.
bool LooksLikeTflite(std::span<const std::byte> bytes);

// Verifies a .tflite file, and translates its first subgraph. Constants share the file's bytes.
Result<Graph> ReadTflite(const Buffer& file);

// The same for the subgraph of a signature, or for the first if `signature` is empty.
Result<Graph> ReadTfliteSignature(const Buffer& file, std::string_view signature);

Result<std::vector<Signature>> ListTfliteSignatures(const Buffer& file);

}  // namespace nnferry
