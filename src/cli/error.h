#pragma once

#include <stdexcept>
#include <utility>

#include <fmt/core.h>

#include "nnferry/result.h"

// Every error ends the command, so errors are exceptions, which main prints.
namespace nnferry::cli {

// The command line itself is wrong.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

template <typename... Args>
[[noreturn]] void Fail(fmt::format_string<Args...> format, Args&&... args) {
  throw std::runtime_error(fmt::vformat(format, fmt::make_format_args(args...)));
}

template <typename T>
T Check(Result<T> result) {
  if (!result) throw std::runtime_error(result.error().message);
  if constexpr (!std::is_void_v<T>) return *std::move(result);
}

}  // namespace nnferry::cli
