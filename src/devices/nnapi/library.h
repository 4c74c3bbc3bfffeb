#pragma once

#include <memory>
#include <string>

#include "abi/nnapi/functions.h"
#include "runtime/vendor_library.h"

// Calls ANeuralNetworks<name> in a vendor's library, and gives a Status that names it.
#define NNF_CALL(library, name, ...)                                                       \
  ::nnferry::nnapi::vendor::Call("ANeuralNetworks" #name, (library).ANeuralNetworks##name, \
                                 __VA_ARGS__)

namespace nnferry::nnapi::vendor {

// In both tables, `feature_level` is the library's own, and a function is null if the library lacks
// it or its level does not promise it. Those that every model needs are there.
Result<Functions> LoadRuntimeLibrary(const std::string& path);
Result<Functions> LoadSupportLibrary(const std::string& path);

// The number that Android's documents use: 4 for ANEURALNETWORKS_FEATURE_LEVEL_4, which is 30.
int LevelOf(int64_t feature_level);

Status CheckResult(const char* function, int code);

template <typename... Parameters, typename... Arguments>
Status Call(const char* name, int (*function)(Parameters...), Arguments... arguments) {
  NNF_TRY(VendorCall::CheckProcess());
  const VendorCall call;
  return CheckResult(name, function(arguments...));
}

template <typename T>
struct Free {
  void operator()(T* object) const {
    const VendorCall call;
    if (VendorCall::CheckProcess()) function(object);
  }
  void (*function)(T*) = nullptr;
};

// An object of the vendor's.
template <typename T>
using Owned = std::unique_ptr<T, Free<T>>;

template <typename T>
Owned<T> Own(T* object, void (*free)(T*)) {
  return {object, {free}};
}

}  // namespace nnferry::nnapi::vendor
