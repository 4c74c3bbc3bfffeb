#pragma once

#include <span>
#include <string>

namespace nnferry::cli {

// Reads pipes too.
std::string ReadFile(const std::string& path);

struct NewFile {
  std::string path;
  std::string contents;
};

// Makes missing folders. No file gets its name until all are written whole.
void WriteFiles(std::span<const NewFile> files);
void WriteFile(const std::string& path, std::string contents);

}  // namespace nnferry::cli
