#pragma once

#include <cstdint>

namespace nnferry {

// While it lives, this thread rounds to nearest, masks floating-point traps, and flushes denormals
// to zero, since they are a hundred times slower on many cores. It then restores what it found.
class KernelFloatMode {
 public:
  KernelFloatMode();
  ~KernelFloatMode();
  KernelFloatMode(const KernelFloatMode&) = delete;
  KernelFloatMode& operator=(const KernelFloatMode&) = delete;

 private:
  uint64_t saved_;
};

}  // namespace nnferry
