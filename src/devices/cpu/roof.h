#pragma once

#include "devices/cpu/kernels/kernels.h"
#include "runtime/work.h"

namespace nnferry::cpu {

// Times the matrix kernels on data in the L1 cache, and a copy within the L2 cache.
Roof MeasureRoof(const Kernels& kernels, int64_t l2_bytes);

}  // namespace nnferry::cpu
