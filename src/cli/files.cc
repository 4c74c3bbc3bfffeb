#include "cli/files.h"

#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "cli/error.h"

namespace nnferry::cli {
namespace {

std::string DraftPath(const NewFile& file) {
  return fmt::format("{}.{}.part", file.path, getpid());
}

[[noreturn]] void CannotWrite(const NewFile& file, int error_number) {
  Fail("cannot write {}: {}", file.path, std::strerror(error_number));
}

void WriteDraft(const NewFile& file) {
  std::error_code error;
  std::filesystem::create_directories(std::filesystem::absolute(file.path).parent_path(), error);
  if (error) CannotWrite(file, error.value());
  if (std::filesystem::is_directory(file.path, error)) CannotWrite(file, EISDIR);
  std::ofstream stream(DraftPath(file), std::ios::binary);
  stream << file.contents;
  stream.close();
  if (!stream) CannotWrite(file, errno);
}

}  // namespace

std::string ReadFile(const std::string& path) {
  std::ifstream stream(path, std::ios::binary);
  std::string contents;
  std::array<char, 1 << 16> chunk{};
  while (stream) {
    stream.read(chunk.data(), chunk.size());
    contents.append(chunk.data(), stream.gcount());
  }
  if (!stream.eof()) Fail("cannot read {}: {}", path, std::strerror(errno));
  return contents;
}

void WriteFiles(std::span<const NewFile> files) {
  try {
    for (const NewFile& file : files) WriteDraft(file);
    for (const NewFile& file : files) {
      if (std::rename(DraftPath(file).c_str(), file.path.c_str()) != 0) CannotWrite(file, errno);
    }
  } catch (...) {
    for (const NewFile& file : files) std::remove(DraftPath(file).c_str());
    throw;
  }
}

void WriteFile(const std::string& path, std::string contents) {
  const NewFile file{path, std::move(contents)};
  std::error_code error;
  // Renaming would replace a device, such as /dev/null, with a file.
  if (!std::filesystem::is_other(path, error)) return WriteFiles({&file, 1});
  if (!(std::ofstream(path, std::ios::binary) << file.contents << std::flush))
    CannotWrite(file, errno);
}

}  // namespace nnferry::cli
