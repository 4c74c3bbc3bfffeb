#pragma once

#include <vector>

#include "nnferry/inspection.h"
#include "runtime/execution.h"

namespace nnferry {

// The stages that have been compiled, as one list of the model's own nodes.
std::vector<NodePlacement> DescribePlacement(const Execution& execution);

}  // namespace nnferry
