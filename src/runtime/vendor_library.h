#pragma once

#include <string>

#include "base/error.h"

namespace nnferry {

// Lives on the stack around calls into a vendor's library. That library may be nnferry's own, which
// then knows not to call a vendor in its turn.
class VendorCall {
 public:
  VendorCall();
  VendorCall(const VendorCall&) = delete;
  VendorCall& operator=(const VendorCall&) = delete;
  ~VendorCall();

  // On this thread.
  static bool IsActive();
  // Fails in a child of fork() whose parent had opened a vendor's library. The child has none of
  // its threads, and what it freed there would be the parent's.
  static Status CheckProcess();
};

// A vendor's shared library. It is never unloaded: it must outlive all that was made from it, and
// the threads that it has started.
class VendorLibrary {
 public:
  // `path` is as for dlopen, and `entry_point` is a symbol that such a library must have.
  static Result<VendorLibrary> Open(const std::string& path, const char* entry_point);

  // Null if the library lacks it.
  void* Find(const char* symbol) const;

 private:
  explicit VendorLibrary(void* handle) : handle_(handle) {}

  void* handle_;
};

}  // namespace nnferry
