#pragma once

#include "abi/nnrt/functions.h"
#include "nnferry/export.h"

namespace nnferry {

// For NNRT's two libraries, which only forward, and so share all their state.
NNFERRY_API const nnrt::Functions& NnrtFunctions();

}  // namespace nnferry
