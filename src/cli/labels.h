#pragma once

#include <optional>
#include <string>
#include <vector>

namespace nnferry::cli {

// One label a line.
std::vector<std::string> ReadLabels(const std::string& path);

// Likewise from the zip archive that ends a model's file, if that has such a file.
std::optional<std::vector<std::string>> ReadPackedLabels(const std::string& model,
                                                         const std::string& name);

}  // namespace nnferry::cli
