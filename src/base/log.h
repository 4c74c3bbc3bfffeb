#pragma once

#include <string_view>

namespace nnferry {

enum class LogLevel { kOff, kError, kWarning, kInfo };

// NNFERRY_LOG is off, error, warning (the default) or info. It is read once.
bool IsLogged(LogLevel level);

// Writes one line to standard error, whole, even if other threads log too.
void Log(LogLevel level, std::string_view message) noexcept;

}  // namespace nnferry
