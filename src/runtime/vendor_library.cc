#include "runtime/vendor_library.h"

#include <dlfcn.h>
#include <pthread.h>

#include <atomic>

namespace nnferry {
namespace {

thread_local int vendor_call_depth = 0;
std::atomic<bool> has_opened = false;
bool is_inherited = false;

[[gnu::constructor]] void WatchForks() {
  pthread_atfork(nullptr, nullptr, [] { is_inherited = has_opened; });
}

}  // namespace

VendorCall::VendorCall() { ++vendor_call_depth; }
VendorCall::~VendorCall() { --vendor_call_depth; }
bool VendorCall::IsActive() { return vendor_call_depth > 0; }

Status VendorCall::CheckProcess() {
  if (!is_inherited) return {};
  return Unsupported("a vendor's library was opened before fork(), and does not work in the child");
}

Result<VendorLibrary> VendorLibrary::Open(const std::string& path, const char* entry_point) {
  NNF_TRY(VendorCall::CheckProcess());
  // In a program that links to our library of the same API, the vendor's calls to its own functions
  // would reach ours. Deep binding also escapes a replaced malloc, so it is kept for that case.
  const int binding = dlsym(RTLD_DEFAULT, entry_point) != nullptr ? RTLD_DEEPBIND : 0;
  const VendorCall call;
  void* handle = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE | binding);
  if (handle == nullptr) {
    return Failure(Error{ErrorCode::kIo, fmt::format("cannot load {}: {}", path, dlerror())});
  }
  has_opened = true;
  const VendorLibrary library(handle);
  if (library.Find(entry_point) == nullptr) return Invalid("{} has no {}", path, entry_point);
  return library;
}

void* VendorLibrary::Find(const char* symbol) const { return dlsym(handle_, symbol); }

}  // namespace nnferry
