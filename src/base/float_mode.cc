#include "base/float_mode.h"

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

namespace nnferry {
namespace {

#if defined(__x86_64__)
// MXCSR: flush to zero (bit 15), every trap masked (7 to 12), denormals are zero (6).
constexpr uint64_t kKernelControl = 0x9FC0;
uint64_t ReadControl() { return _mm_getcsr(); }
void WriteControl(uint64_t value) { _mm_setcsr(static_cast<unsigned>(value)); }
#else
// FPCR: flush to zero (bit 24).
constexpr uint64_t kKernelControl = uint64_t{1} << 24;
uint64_t ReadControl() {
  uint64_t value = 0;
  asm volatile("mrs %0, fpcr" : "=r"(value));
  return value;
}
void WriteControl(uint64_t value) { asm volatile("msr fpcr, %0" : : "r"(value)); }
#endif

}  // namespace

KernelFloatMode::KernelFloatMode() : saved_(ReadControl()) { WriteControl(kKernelControl); }
KernelFloatMode::~KernelFloatMode() { WriteControl(saved_); }

}  // namespace nnferry
