#pragma once

#include "devices/cpu/context.h"
#include "runtime/host_program.h"

namespace nnferry::cpu {

// An If or a While whose subgraphs are compiled too. Null for any other node, and where a shape
// inside depends on values.
std::unique_ptr<Step> MakeControlFlowStep(const Context& context, const Node& node);

}  // namespace nnferry::cpu
