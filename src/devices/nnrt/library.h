#pragma once

#include <functional>
#include <memory>
#include <string>

#include "abi/nnrt/functions.h"
#include "abi/nnrt/types.h"
#include "runtime/vendor_library.h"

// Calls OH_NN<name> in a vendor's library. It gives a Status, or a Result with the new handle,
// whose error names the function.
#define NNF_NNRT(library, name, ...) \
  ::nnferry::nnrt::CallVendor("OH_NN" #name, (library).name __VA_OPT__(, ) __VA_ARGS__)

namespace nnferry::nnrt {

// A function that the library lacks is null, and calling it is an error.
Result<Functions> LoadLibrary(const std::string& path);

template <typename Return, typename... Parameters, typename... Arguments>
auto CallVendor(const char* name, Return (*function)(Parameters...), Arguments... arguments)
    -> Result<std::conditional_t<std::is_pointer_v<Return>, Return, void>> {
  if (function == nullptr) return Unsupported("the library has no {}", name);
  NNF_TRY(VendorCall::CheckProcess());
  const VendorCall call;
  const Return result = function(arguments...);
  if constexpr (std::is_pointer_v<Return>) {
    if (result == nullptr) return Unsupported("{} gave null", name);
    return result;
  } else {
    if (result != OH_NN_SUCCESS) return Unsupported("{} gave {}", name, NameOf(result));
    return {};
  }
}

template <typename T>
using Handle = std::unique_ptr<T, std::function<void(T*)>>;

// Takes over an object of the vendor's, unless making it failed.
template <typename T, typename Return>
Result<Handle<T>> Own(Result<T*> object, Return (*destroy)(T**)) {
  return Handle<T>(NNF_TRY(std::move(object)), [destroy](T* handle) {
    const VendorCall call;
    if (destroy != nullptr && VendorCall::CheckProcess()) destroy(&handle);
  });
}

}  // namespace nnferry::nnrt
