#pragma once

#include <exception>
#include <new>
#include <string_view>
#include <type_traits>
#include <utility>

#include <fmt/core.h>

#include "nnferry/result.h"

// Yields the value of a Result, or returns its error from the enclosing function.
#define NNF_TRY(...)                                                            \
  ({                                                                            \
    auto nnf_result = (__VA_ARGS__);                                            \
    if (!nnf_result) return tl::make_unexpected(std::move(nnf_result.error())); \
    ::nnferry::Unwrap(std::move(nnf_result));                                   \
  })

namespace nnferry {

using Failure = tl::unexpected<Error>;

template <typename T, typename E>
T Unwrap(tl::expected<T, E>&& result) {
  if constexpr (!std::is_void_v<T>) return *std::move(result);
}

[[gnu::cold]] Failure Fail(ErrorCode code, fmt::string_view format, fmt::format_args args);

template <typename... Args>
Failure Invalid(fmt::format_string<Args...> format, Args&&... args) {
  return Fail(ErrorCode::kInvalid, format, fmt::make_format_args(args...));
}

template <typename... Args>
Failure Unsupported(fmt::format_string<Args...> format, Args&&... args) {
  return Fail(ErrorCode::kUnsupported, format, fmt::make_format_args(args...));
}

// The same error, as "<where>: <message>".
Failure Within(std::string_view where, const Error& error);

// Runs a function that returns a Result, and keeps exceptions from leaving the library.
template <typename Function>
auto CatchAll(Function&& function) noexcept -> decltype(function()) {
  try {
    return function();
  } catch (const std::bad_alloc&) {
    return Failure(Error{ErrorCode::kOutOfMemory, "out of memory"});
  } catch (const std::exception& exception) {
    return Failure(Error{ErrorCode::kInternal, exception.what()});
  }
}

}  // namespace nnferry
