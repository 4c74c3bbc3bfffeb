#include "frontends/nnrt/library.h"

#include "abi/nnrt/types.h"
#include "base/log.h"
#include "frontends/nnrt/calls.h"
#include "frontends/nnrt/devices.h"

namespace nnferry::nnrt {
namespace {

OH_NN_ReturnCode CodeOf(ErrorCode code) {
  switch (code) {
    case ErrorCode::kInvalid:
      return OH_NN_INVALID_PARAMETER;
    case ErrorCode::kIo:
      return OH_NN_INVALID_FILE;
    case ErrorCode::kOutOfMemory:
      return OH_NN_MEMORY_ERROR;
    case ErrorCode::kTimedOut:
      return OH_NN_TIMEOUT;
    default:
      // Also what OpenHarmony gives for a model that the device does not support.
      return OH_NN_FAILED;
  }
}

// No call of NNRT's takes a null pointer.
template <typename... Arguments>
Status CheckPointers(Arguments... arguments) {
  [[maybe_unused]] const auto is_null = []<typename T>([[maybe_unused]] T argument) {
    if constexpr (std::is_pointer_v<T>) return argument == nullptr;
    return false;
  };
  int position = 0;
  if (((++position, is_null(arguments)) || ...)) return Invalid("argument {} is null", position);
  return {};
}

template <typename Return, typename Value, typename... Arguments>
Return Call(const char* name, Outcome<Value> (*call)(Arguments...),
            Arguments... arguments) noexcept {
  const Outcome<Value> outcome = CatchAll([&]() -> Outcome<Value> {
    NNF_TRY(CheckPointers(arguments...));
    return call(arguments...);
  });
  if (!outcome) Report(name, outcome.error());
  if constexpr (std::is_pointer_v<Return>) {
    return outcome ? *outcome : nullptr;
  } else if constexpr (!std::is_void_v<Return>) {
    return outcome ? OH_NN_SUCCESS : outcome.error().code;
  }
}

Functions MakeFunctions(const DeviceSource& source) {
  SetDeviceSource(source);
  Functions functions{};
#define NNFERRY_BIND(name, count)                                                                \
  functions.name = [](auto... arguments) {                                                       \
    return Call<decltype(OH_NN##name(arguments...))>("OH_NN" #name, &calls::name, arguments...); \
  };
  NNFERRY_NNRT_FUNCTIONS(NNFERRY_BIND)
#undef NNFERRY_BIND
  return functions;
}

}  // namespace

Refusal::Refusal(const Error& error) : code(CodeOf(error.code)), message(error.message) {}

void Report(const char* call, const Refusal& refusal) noexcept {
  // Clients ask for a count just to learn whether the shape is dynamic.
  const LogLevel level = refusal.code == OH_NN_DYNAMIC_SHAPE ? LogLevel::kInfo : LogLevel::kError;
  const Result<std::string> line = CatchAll([&]() -> Result<std::string> {
    return fmt::format("{}: {} ({})", call, refusal.message, NameOf(refusal.code));
  });
  Log(level, line ? std::string_view(*line) : call);
}

Status CheckUnset(const void* result) {
  if (result == nullptr) return {};
  return Invalid("the pointer for the result must begin as null");
}

const Functions& Library(const DeviceSource& source) {
  static const Functions functions = MakeFunctions(source);
  return functions;
}

}  // namespace nnferry::nnrt
