#pragma once

#include <memory>

#include "devices/cpu/context.h"
#include "runtime/device.h"

namespace nnferry::cpu {

// Rewrites a specialised graph, gives each node its kernels, fuses what can be fused, and plans the
// memory. A node that no kernel serves runs through its plain evaluation.
std::unique_ptr<Program> Compile(const Machine& machine, Graph graph, WeightCache& weights);

}  // namespace nnferry::cpu
