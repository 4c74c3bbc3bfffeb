#include "base/log.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>

namespace nnferry {
namespace {

constexpr std::array<std::string_view, 4> kNames = {"off", "error", "warning", "info"};

void Write(LogLevel level, std::string_view message) {
  std::fprintf(stderr, "nnferry: %s: %.*s\n", kNames[static_cast<size_t>(level)].data(),
               static_cast<int>(message.size()), message.data());
}

LogLevel ReadLevel() {
  const char* name = std::getenv("NNFERRY_LOG");
  if (name == nullptr || *name == '\0') return LogLevel::kWarning;
  const auto* found = std::find(kNames.begin(), kNames.end(), name);
  if (found != kNames.end()) return static_cast<LogLevel>(found - kNames.begin());
  Write(LogLevel::kWarning, "NNFERRY_LOG is not off, error, warning or info, so it is ignored");
  return LogLevel::kWarning;
}

}  // namespace

bool IsLogged(LogLevel level) {
  static const LogLevel most = ReadLevel();
  return level <= most;
}

void Log(LogLevel level, std::string_view message) noexcept {
  if (IsLogged(level)) Write(level, message);
}

}  // namespace nnferry
