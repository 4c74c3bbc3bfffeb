#pragma once

#include <string>
#include <utility>

#include "abi/nnrt/functions.h"
#include "base/error.h"

namespace nnferry::nnrt {

// Why a call failed, with NNRT's code for it.
struct Refusal {
  Refusal(OH_NN_ReturnCode code, std::string message) : code(code), message(std::move(message)) {}
  Refusal(const Error& error);  // NOLINT(google-explicit-constructor): NNF_TRY relies on it.

  OH_NN_ReturnCode code;
  std::string message;
};

template <typename T = void>
using Outcome = tl::expected<T, Refusal>;

inline tl::unexpected<Refusal> Refuse(OH_NN_ReturnCode code, std::string message) {
  return tl::unexpected(Refusal(code, std::move(message)));
}

// Logs the reason.
void Report(const char* call, const Refusal& refusal) noexcept;

// A pointer that a call gives through an argument has to begin as null.
Status CheckUnset(const void* result);

// Deletes the object behind a handle, and clears the handle.
template <typename T>
Outcome<> Destroy(T** handle) {
  if (*handle == nullptr) return Invalid("the handle is null");
  delete std::exchange(*handle, nullptr);
  return {};
}

template <typename Function>
struct Implementation;
template <typename Return, typename... Arguments>
struct Implementation<Return(Arguments...)> {
  using Type = Outcome<std::conditional_t<std::is_pointer_v<Return>, Return, void>>(Arguments...);
};

// Each OH_NN<name> is implemented by calls::<name>, which has the same parameters. No argument that
// reaches it is a null pointer.
namespace calls {
// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares the name.
#define NNFERRY_DECLARE(name, arguments) Implementation<decltype(OH_NN##name)>::Type name;
NNFERRY_NNRT_FUNCTIONS(NNFERRY_DECLARE)
#undef NNFERRY_DECLARE
}  // namespace calls

}  // namespace nnferry::nnrt
