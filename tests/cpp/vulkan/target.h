#pragma once

#include "devices/suite.h"
#include "vulkan/driver.h"

namespace nnferry::test {

// The one GPU, planned for as three kinds, so that small tensors meet every tile and path.
enum class GpuKind {
  kAsItIs,
  kWide,   // Never full, so it splits all that it can. It stages, and has no dot product.
  kNarrow  // Always full, so each thread takes all that it can.
};

const std::shared_ptr<const Device>& Gpu(GpuKind kind = GpuKind::kAsItIs);

// Expects that the device accepts every node, compiles the problem and solves it.
void ExpectSolves(const Device& device, const Problem& problem, const Options& options = {},
                  Profile* profile = nullptr);

}  // namespace nnferry::test
