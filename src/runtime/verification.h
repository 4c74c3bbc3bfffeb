#pragma once

#include <span>

#include "nnferry/inspection.h"
#include "runtime/execution.h"

namespace nnferry {

// Compares an execution's last run, whose buffers must still exist, with the operators' plain
// evaluation. `float_tolerance` is for one layer.
Result<Verification> VerifyLastRun(const Execution& execution, double float_tolerance);

}  // namespace nnferry
