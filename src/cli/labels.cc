#include "cli/labels.h"

#include <zip.h>

#include <memory>
#include <sstream>

#include "cli/error.h"
#include "cli/files.h"

namespace nnferry::cli {
namespace {

constexpr size_t kLongestPackedFile = 64 << 20;

std::vector<std::string> ParseLabels(std::string text, std::string_view path) {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  if (text.find('\0') != std::string::npos) Fail("{} is not UTF-8 text", path);
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());

  // Lines may end in a carriage return alone.
  const char end = text.find('\n') == std::string::npos ? '\r' : '\n';
  std::vector<std::string> labels;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line, end);) {
    labels.push_back(line.substr(0, line.find_last_not_of(" \t\r") + 1));
  }
  while (!labels.empty() && labels.back().empty()) labels.pop_back();
  if (labels.empty()) Fail("{} holds no labels", path);
  return labels;
}

}  // namespace

std::vector<std::string> ReadLabels(const std::string& path) {
  return ParseLabels(ReadFile(path), path);
}

std::optional<std::vector<std::string>> ReadPackedLabels(const std::string& model,
                                                         const std::string& name) {
  const std::unique_ptr<zip_t, void (*)(zip_t*)> archive(
      zip_open(model.c_str(), ZIP_RDONLY, nullptr), &zip_discard);
  if (!archive) return std::nullopt;
  const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file(
      zip_fopen(archive.get(), name.c_str(), 0), &zip_fclose);
  if (!file) return std::nullopt;
  std::string text;
  char piece[1 << 14];
  while (const zip_int64_t count = zip_fread(file.get(), piece, sizeof(piece))) {
    if (count < 0) Fail("{}: cannot read its {}: {}", model, name, zip_file_strerror(file.get()));
    if (text.append(piece, count).size() > kLongestPackedFile) {
      Fail("{}: its {} is above the limit of {} bytes", model, name, kLongestPackedFile);
    }
  }
  return ParseLabels(std::move(text), fmt::format("{}: its {}", model, name));
}

}  // namespace nnferry::cli
