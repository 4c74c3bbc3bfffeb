#pragma once

#include <memory>

#include "devices/cpu/context.h"
#include "runtime/host_program.h"

namespace nnferry::cpu {

// A MatMul whose second operand is computed, or differs along the batch; null for any other node.
std::unique_ptr<Step> MakeMatMulStep(const Context& context, const Node& node);

}  // namespace nnferry::cpu
