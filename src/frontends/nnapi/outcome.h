#pragma once

#include <string>

#include "android/NeuralNetworksTypes.h"
#include "base/error.h"

namespace nnferry::nnapi {

// A ResultCode with its reason.
struct Refusal {
  Refusal(int code, std::string reason) : code(code), reason(std::move(reason)) {}
  // NOLINTNEXTLINE(google-explicit-constructor): it lets NNF_TRY pass an Error on.
  Refusal(Error error) : Refusal(std::move(error), ANEURALNETWORKS_BAD_DATA) {}
  // `otherwise` is for errors that NNAPI has no code of its own for.
  Refusal(Error error, int otherwise)
      : Refusal(error.code == ErrorCode::kOutOfMemory ? ANEURALNETWORKS_OUT_OF_MEMORY
                : error.code == ErrorCode::kTimedOut  ? ANEURALNETWORKS_MISSED_DEADLINE_TRANSIENT
                : error.code == ErrorCode::kInternal  ? ANEURALNETWORKS_OP_FAILED
                                                      : otherwise,
                std::move(error.message)) {}

  int code;
  std::string reason;
};

using Outcome = tl::expected<void, Refusal>;

template <typename... Args>
tl::unexpected<Refusal> Refuse(int code, Args&&... args) {
  return tl::unexpected<Refusal>(Refusal(code, std::forward<Args>(args)...));
}

inline tl::unexpected<Refusal> BadState(std::string reason) {
  return Refuse(ANEURALNETWORKS_BAD_STATE, std::move(reason));
}

inline int CodeOf(const Outcome& outcome) {
  return outcome ? ANEURALNETWORKS_NO_ERROR : outcome.error().code;
}

// For a buffer that may be left out, as null with a length of zero.
inline Outcome CheckBuffer(const void* buffer, size_t length) {
  if (buffer == nullptr && length != 0) {
    return Refuse(ANEURALNETWORKS_UNEXPECTED_NULL, "the buffer is null, but its length is not 0");
  }
  if (buffer != nullptr && length == 0)
    return Invalid("the length is 0, but the buffer is not null");
  return {};
}

}  // namespace nnferry::nnapi
