#pragma once

#include <span>
#include <string_view>

#include "base/error.h"
#include "devices/cpu/kernels/kernels.h"

namespace nnferry::cpu {

struct Isa {
  std::string_view name;
  const Kernels* kernels;  // Null if this build or this processor lacks it.
};

// Those of this architecture, slowest first.
std::span<const Isa> AllIsas();

// The fastest that has kernels, up to `cap`. An empty cap is none; "baseline" is the slowest.
Result<Isa> ChooseIsa(std::string_view cap);

// Whether these kernels can add vectors here while every multiplier is busy.
bool HasSpareAdders(const Kernels& kernels);

// The size of one core's L2 cache.
int64_t L2CacheBytes();

}  // namespace nnferry::cpu
