#pragma once

#include <string>

#include <tl/expected.hpp>

namespace nnferry {

enum class ErrorCode {
  kInvalid,      // The model, an input or an option is wrong.
  kUnsupported,  // It is valid, but nnferry or the device cannot run it.
  kIo,
  kOutOfMemory,
  kInternal,
  kTimedOut,
};

struct Error {
  ErrorCode code;
  std::string message;  // One line that names the cause.
};

template <typename T>
using Result = tl::expected<T, Error>;
using Status = Result<void>;

}  // namespace nnferry
